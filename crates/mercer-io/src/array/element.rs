//! The types of an array's values.

/// A type, in NumPy's terms.
#[derive(Clone, Copy, Debug)]
pub(super) struct Element {
    /// `f`, `i`, `u` or `b` for numbers, `S` for bytes of text, and `U` for UTF-32.
    kind: u8,
    /// In bytes.
    pub size: usize,
    is_big_endian: bool,
}

impl Element {
    /// From a description such as `<f8`: byte order, kind, length.
    pub fn parse(description: &str) -> Option<Self> {
        let [order @ (b'<' | b'>' | b'|'), kind, ref length @ ..] = *description.as_bytes() else {
            return None;
        };
        let size = match (kind, str::from_utf8(length).ok()?.parse().ok()?) {
            (b'f', size @ (2 | 4 | 8))
            | (b'i' | b'u', size @ (1 | 2 | 4 | 8))
            | (b'b', size @ 1)
            | (b'S', size @ 1..=0xffff) => size,
            (b'U', length @ 1..=0xffff) => 4 * length,
            _ => return None,
        };
        Some(Self { kind, size, is_big_endian: order == b'>' })
    }

    pub fn is_text(self) -> bool {
        matches!(self.kind, b'S' | b'U')
    }

    pub fn is_byte(self) -> bool {
        (self.kind, self.size) == (b'u', 1)
    }

    /// Appends the numbers in `bytes`.
    pub fn decode(self, bytes: &[u8], out: &mut Vec<f64>) {
        match (self.kind, self.size) {
            (b'f', 8) => out.extend(self.words(bytes).map(f64::from_le_bytes)),
            (b'f', 4) => out.extend(self.words(bytes).map(f32::from_le_bytes).map(f64::from)),
            (b'f', _) => out.extend(self.words(bytes).map(u16::from_le_bytes).map(half)),
            (b'i', 8) => out.extend(self.words(bytes).map(|word| i64::from_le_bytes(word) as f64)),
            (b'i', 4) => out.extend(self.words(bytes).map(i32::from_le_bytes).map(f64::from)),
            (b'i', 2) => out.extend(self.words(bytes).map(i16::from_le_bytes).map(f64::from)),
            (b'i', _) => out.extend(self.words(bytes).map(i8::from_le_bytes).map(f64::from)),
            (_, 8) => out.extend(self.words(bytes).map(|word| u64::from_le_bytes(word) as f64)),
            (_, 4) => out.extend(self.words(bytes).map(u32::from_le_bytes).map(f64::from)),
            (_, 2) => out.extend(self.words(bytes).map(u16::from_le_bytes).map(f64::from)),
            _ => out.extend(bytes.iter().copied().map(f64::from)),
        }
    }

    /// One value as text, unless it is infinite or not valid. NaN is empty.
    pub fn text(self, bytes: &[u8]) -> Option<String> {
        let text: String = match (self.kind, self.size) {
            (b'S', _) => str::from_utf8(bytes).ok()?.into(),
            (b'U', _) => {
                let letters = self.words(bytes).map(u32::from_le_bytes).map(char::from_u32);
                letters.collect::<Option<_>>()?
            }
            (b'i', 8) => i64::from_le_bytes(self.words(bytes).next()?).to_string(),
            (b'u', 8) => u64::from_le_bytes(self.words(bytes).next()?).to_string(),
            _ => {
                let mut numbers = Vec::new();
                self.decode(bytes, &mut numbers);
                let number = numbers.pop().filter(|number| !number.is_infinite())?;
                if number.is_nan() { String::new() } else { number.to_string() }
            }
        };
        Some(text.trim_end_matches('\0').trim().to_owned())
    }

    /// The values, each with its least significant byte first.
    fn words<const N: usize>(self, bytes: &[u8]) -> impl Iterator<Item = [u8; N]> {
        bytes.as_chunks().0.iter().copied().map(move |mut word: [u8; N]| {
            if self.is_big_endian {
                word.reverse();
            }
            word
        })
    }
}

/// IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction.
fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (bits >> 10 & 31, f64::from(bits & 1023));
    let magnitude = match exponent {
        0 => fraction * 2.0,
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * f64::from(1_u32 << exponent),
    } / f64::from(1_u32 << 25);
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}
