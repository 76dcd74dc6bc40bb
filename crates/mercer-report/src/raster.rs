//! Colour scales, and embedded images for what has too many parts to draw one by one.

use std::io::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use colorous::{Color, Gradient};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use maud::{Markup, html};

use crate::path::{Point, px};
use crate::plot::{MARGIN, WIDTH};
use crate::text;
use crate::theme::{DARK, Label, SMALL};

pub fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

/// A PNG stretched over a rectangle. `pixels` are rows of `columns` indices into an RGBA `palette`.
pub fn image(pixels: &[u8], columns: usize, palette: &[[u8; 4]], at: Point, size: Point) -> Markup {
    let png = png(pixels, columns, palette).expect("writing to memory cannot fail");
    html! {
        image x=(px(at.0)) y=(px(at.1)) width=(px(size.0)) height=(px(size.1))
            preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated"
            xlink:href=(data_url("image/png", &png)) {}
    }
}

/// A PNG file of 8-bit indexed colour, with no filter and no interlacing.
fn png(pixels: &[u8], columns: usize, palette: &[[u8; 4]]) -> io::Result<Vec<u8>> {
    let [width, height] = [columns, pixels.len() / columns].map(|n| (n as u32).to_be_bytes());
    let mut rows = ZlibEncoder::new(Vec::new(), Compression::default());
    for row in pixels.chunks_exact(columns) {
        rows.write_all(&[0]).and_then(|()| rows.write_all(row))?;
    }
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in [
        (b"IHDR", [&width[..], &height, &[8, 3, 0, 0, 0]].concat()),
        (b"PLTE", palette.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect()),
        (b"tRNS", palette.iter().map(|colour| colour[3]).collect()),
        (b"IDAT", rows.finish()?),
        (b"IEND", Vec::new()),
    ] {
        let chunk = [kind, &data[..]].concat();
        let [length, crc] = [data.len() as u32, crc32fast::hash(&chunk)].map(u32::to_be_bytes);
        file.extend([&length[..], &chunk, &crc].concat());
    }
    Ok(file)
}

/// Colours for the values between two ends. Those beyond take the end's colour.
pub struct Ramp {
    pub gradient: Gradient,
    pub low: f64,
    pub high: f64,
}

impl Ramp {
    pub const LEVELS: u8 = 64;
    /// The height that [`Ramp::key`] takes.
    pub const HEIGHT: f64 = 26.0;

    pub fn level(&self, value: f64) -> u8 {
        let share =
            if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.5 };
        (share.clamp(0.0, 1.0) * f64::from(Self::LEVELS - 1)).round() as u8
    }

    pub fn colour(&self, level: u8) -> Color {
        self.gradient.eval_rational(level.into(), Self::LEVELS.into())
    }

    pub fn palette(&self) -> Vec<[u8; 4]> {
        (0..Self::LEVELS).map(|level| self.colour(level)).map(|c| [c.r, c.g, c.b, 255]).collect()
    }

    /// A line of the name, the low end, the colours and the high end. An end that the values from
    /// `least` to `most` pass gets `≤` or `≥`.
    pub fn key(&self, name: &str, (least, most): Point, write: impl Fn(f64) -> String) -> Markup {
        let low = if self.low > least { "≤ " } else { "" }.to_owned() + &write(self.low);
        let high = if self.high < most { "≥ " } else { "" }.to_owned() + &write(self.high);
        let y = 12.0;
        let name_width = text::widest([name], SMALL, 160.0);
        let bar = MARGIN + name_width + 18.0 + text::width(&low, SMALL);
        let length = (WIDTH - MARGIN - bar - 6.0 - text::width(&high, SMALL)).clamp(20.0, 130.0);
        let levels: Vec<u8> = (0..Self::LEVELS).collect();
        html! {
            (Label::START.fill(DARK).within(name_width).draw((MARGIN, y), name))
            (Label::END.draw((bar - 6.0, y), &low))
            (image(&levels, levels.len(), &self.palette(), (bar, y - 4.0), (length, 8.0)))
            (Label::START.draw((bar + length + 6.0, y), &high))
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_image_is_the_file_that_the_png_crate_writes() {
        let pixels = Vec::from_iter((0..300 * 200_u32).map(|i| (i * (i / 700) / 90 % 2) as u8));
        let mut expected = Vec::new();
        let mut encoder = png::Encoder::new(&mut expected, 300, 200);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_palette(vec![1, 2, 3, 5, 6, 7]);
        encoder.set_trns(vec![4, 8]);
        encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
        assert_eq!(super::png(&pixels, 300, &[[1, 2, 3, 4], [5, 6, 7, 8]]).unwrap(), expected);
    }
}
