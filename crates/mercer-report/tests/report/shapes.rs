//! What is drawn is what was given.

use base64::Engine;
use mercer_report::{
    Axis, Bars, Boundary, Chart, ConfusionMatrix, Curves, GramImage, HeatMap, Histogram, Plot,
};

use crate::common::{BLUE, VERMILION, line, number, read, says, texts, unit_square};

/// Half a pixel, as a share of an axis.
const CLOSE: f64 = 0.5 / 276.0;

fn area(line: &[(f64, f64)]) -> f64 {
    line.windows(2).map(|pair| (pair[1].0 - pair[0].0) * (pair[0].1 + pair[1].1) / 2.0).sum()
}

#[test]
fn a_million_points_keep_their_area_and_a_lone_spike() {
    let point = |i| {
        let x = f64::from(i) / 1e6;
        (x, if i == 810_000 { 0.1 } else { x.sqrt() })
    };
    let plot = unit_square().line("", (0..=1_000_000).map(point)).draw();
    assert!(plot.to_svg().len() < 5_000);
    let curve = line(&plot, BLUE);
    assert!((area(&curve) - 2.0 / 3.0).abs() < CLOSE);
    assert!(curve.iter().any(|(x, y)| (x - 0.81).hypot(y - 0.1) < CLOSE));
}

#[test]
fn the_areas_are_the_auroc_and_the_average_precision_with_ties() {
    let mut rng = fastrand::Rng::with_seed(2);
    let record = |i| (i % 3 == 0, f64::from(rng.u8(..6) + 2 * u8::from(i % 3 == 0)));
    let records: Vec<(bool, f64)> = (0..60).map(record).collect();
    let scores = |class| records.iter().filter(move |r| r.0 == class).map(|r| r.1);
    let at_least = |class, score| scores(class).filter(|&s| s >= score).count() as f64;
    let beaten = |score| 40.0 - (at_least(false, score) + at_least(false, score + 0.5)) / 2.0;
    let precision =
        |score| at_least(true, score) / (at_least(true, score) + at_least(false, score));
    let auroc = scores(true).map(beaten).sum::<f64>() / 800.0;
    let average_precision = scores(true).map(precision).sum::<f64>() / 20.0;

    let curves = Curves::new().series("", records.iter().copied());
    assert!((area(&line(&curves.roc().draw(), BLUE)) - auroc).abs() < CLOSE);
    let plot = curves.precision_recall().draw();
    assert!((area(&line(&plot, BLUE)) - average_precision).abs() < CLOSE);
    assert!(says(&plot, "chance"));
    let balanced = curves.series("", [(true, 1.0), (false, 0.0)]);
    assert!(!says(&balanced.precision_recall().draw(), "chance"));
}

#[test]
fn calibration_bins_by_probability() {
    let records =
        [(true, 0.22), (false, 0.24), (false, 0.26), (false, 0.28), (true, 1.0), (true, 1.5)];
    let plot = Chart::calibration(records).draw();
    let [low, high] = line(&plot, BLUE)[..] else { panic!("not two bins") };
    assert!(
        (low.0 - 0.25).hypot(low.1 - 0.25) < CLOSE && (high.0 - 1.0).hypot(high.1 - 1.0) < CLOSE
    );
    assert!(says(&plot, "Left out: 1 value"));
}

#[test]
fn ticks_are_round_and_a_log_axis_is_logarithmic() {
    let ticks = |axis: Axis| {
        let plot =
            Chart::new("", Axis::linear("").range(1.0, 2.0), axis).line("", [(1.0, 1.0)]).draw();
        read(&plot, "text", |node| {
            (node.attribute("text-anchor") == Some("end")).then(|| node.text().unwrap().to_owned())
        })
        .join(" ")
    };
    assert_eq!(ticks(Axis::linear("").range(-0.3, 0.3)), "−0.3 −0.2 −0.1 0.0 0.1 0.2 0.3");
    assert_eq!(ticks(Axis::linear("").range(0.0, 9000.0)), "0 2,000 4,000 6,000 8,000");
    assert_eq!(ticks(Axis::log("").range(1e-3, 1e2)), "0.001 0.01 0.1 1 10 100");
    assert_eq!(ticks(Axis::log("").range(1.0, 20.0).percent()), "1% 2% 5% 10% 20%");
    assert_eq!(ticks(Axis::log("").range(1e-9, 1e9)), "1e−9 1e−6 0.001 1 1,000 1,000,000 1e9");

    let chart = Chart::new("", Axis::log("").range(1.0, 1e4), Axis::log("").range(1.0, 100.0));
    let (x, y) = line(&chart.line("", [(10.0, 10.0), (0.0, 1.0)]).draw(), BLUE)[0];
    assert!((x - 0.25).hypot(y - 0.5) < CLOSE);
}

#[test]
fn histograms_are_shares_and_survive_an_outlier() {
    let ramp = |n: i32| (0..n).map(move |i| f64::from(i) / f64::from(n));
    let plot = Histogram::new("", "")
        .series("many", ramp(9_000).chain([1e9]))
        .series("few", ramp(900).map(|v| v / 2.0))
        .draw();
    let [many, few] = [BLUE, VERMILION].map(|colour| area(&line(&plot, colour)));
    assert!(many > 0.3 && (many - few).abs() < 2.0 * CLOSE, "{many} against {few}");
    assert!(says(&plot, "many (n = 9,001)") && says(&plot, "far beyond"));
}

#[test]
fn bars_are_the_longest_to_scale_from_the_most_positive_down() {
    let words = (1..=100).map(|i| (format!("w{i}"), f64::from(if i % 2 == 0 { i } else { -i })));
    let plot = Bars::new("", "", words).draw();
    let names: Vec<_> = texts(&plot).into_iter().filter(|text| text.starts_with('w')).collect();
    assert_eq!([&names[0], &names[14], &names[15], &names[29]], ["w100", "w72", "w71", "w99"]);
    let bars = read(&plot, "rect", |node| {
        node.has_attribute("x").then(|| (number(node, "x"), number(node, "width")))
    });
    assert!((bars[14].1 - 0.72 * bars[0].1).abs() < 0.15);
    assert!((bars[29].0 + bars[29].1 - bars[0].0).abs() < 0.15);
    assert!(says(&plot, "The 30 longest of 100."));
}

#[test]
fn a_thousand_classes_show_the_most_confused_and_lose_no_count() {
    let right = (0..1000).map(|class| (class, Some(class), 1));
    let wrong = (0..20).map(|i| (900 + i, Some(100 + i), 2 + i));
    let cells = right.chain(wrong).chain([(0, None, 1)]);
    let plot = ConfusionMatrix::new((0..1000).map(|class| format!("c{class}")), cells).draw();
    let shown = texts(&plot);
    let has = |name: &str| shown.iter().any(|text| text == name);
    assert!(
        ["c919", "c119", "c915", "c115", "989 others", "unassigned"].map(has) == [true; 6]
            && !has("c914")
    );
    let total: usize =
        shown.iter().filter_map(|text| text.replace(',', "").parse::<usize>().ok()).sum();
    assert!(
        says(&plot, "11 most confused of 1,000 classes") && says(&plot, "includes 135 mistakes")
    );
    assert_eq!(total, 1000 + (2..22).sum::<usize>() + 1);
}

#[test]
fn the_winner_is_framed_and_a_failure_is_named() {
    let map = HeatMap::new("", "").columns("C", ["a", "b"]).rows("gamma", ["c", "d"]);
    let map = map.cells([(0, 0, Some(0.5)), (1, 0, Some(0.9)), (0, 1, Some(0.7))]).winner(1, 0);
    assert!(!says(&map.draw(), "failed"));
    let plot = map.cells([(1, 1, None)]).draw();
    assert!(says(&plot, "best: 0.900") && says(&plot, "failed"));
    // The brightest colour of viridis.
    let best = read(&plot, "rect", |node| {
        (node.attribute("fill") == Some("#fde725"))
            .then(|| format!("M{} {} ", number(node, "x"), number(node, "y")))
    });
    assert!(plot.to_svg().contains(&best[0]));
}

fn last_image(plot: &Plot) -> Vec<u8> {
    let href = ("http://www.w3.org/1999/xlink", "href");
    let url = read(plot, "image", |node| node.attribute(href).map(str::to_owned)).pop().unwrap();
    let png = base64::prelude::BASE64_STANDARD.decode(url.split_once(',').unwrap().1).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

#[test]
fn a_close_contest_gets_more_digits() {
    let map = HeatMap::new("", "").columns("C", ["a", "b"]);
    assert!(says(&map.cells([(0, 0, Some(0.9991)), (1, 0, Some(0.9964))]).draw(), "0.9991 0.9964"));
}

#[test]
fn the_gram_is_sorted_by_class() {
    let labels = [1, 0, 1];
    let entries: Vec<f64> =
        labels.iter().flat_map(|a| labels.map(|b| f64::from(*a == b))).collect();
    assert_eq!(
        last_image(&GramImage::new(&entries, &labels, ["a", "b"]).draw()),
        [63, 0, 0, 0, 63, 63, 0, 63, 63]
    );
    assert!(says(
        &GramImage::new(&entries[1..], &labels, ["a", "b"]).draw(),
        "8 entries are not 3 rows"
    ));
}

#[test]
fn a_dense_scatter_shows_a_lone_point() {
    let points = std::iter::repeat_n((0.0, 0.0), 10_000).chain([(1.0, 1.0)]);
    let mut pixels =
        last_image(&Chart::new("", Axis::linear(""), Axis::linear("")).scatter("", points).draw());
    pixels.retain(|&level| level > 0);
    assert_eq!(pixels, [1, 7]);
}

#[test]
fn the_boundary_and_the_margins_lie_where_the_values_say() {
    let boundary = Boundary::new(["in", "out"], [([-4.0, -8.0], 0), ([4.0, 8.0], 1)]);
    let radius = |x: f64, y: f64| (x - 0.5).hypot(y / 2.0 + 1.0);
    let plot = boundary.draw(
        &boundary.grid().iter().map(|&[x, y]| 2.0 * (radius(x, y) - 1.5)).collect::<Vec<_>>(),
    );
    // Each axis reaches 4% of the points' span beyond them.
    let radii = |colour| -> Vec<f64> {
        let inside = line(&plot, colour)
            .into_iter()
            .filter(|(x, y)| (x - 0.5).abs().max((y - 0.5).abs()) <= 0.5);
        inside.map(|(x, y)| radius(8.64 * (x - 0.5), 17.28 * (y - 0.5))).collect()
    };
    let (border, margins) = (radii("#1c2530"), radii("#5b6673"));
    assert!(border.len() > 12 && border.iter().all(|r| (r - 1.5).abs() < 0.01), "{border:?}");
    assert!([1.0, 2.0].iter().all(|margin| margins.iter().any(|r| (r - margin).abs() < 0.01)));
    assert!(margins.iter().all(|r| ((r - 1.5).abs() - 0.5).abs() < 0.01), "{margins:?}");
    assert!(says(&boundary.draw(&[1.0]), "do not fit the grid"));
}

#[test]
fn a_sample_of_many_points_keeps_a_rare_class() {
    let mut rng = fastrand::Rng::with_seed(1);
    let points = (0..50_000).map(|i| ([rng.f64(), rng.f64()], usize::from(i % 10_000 == 7)));
    let boundary = Boundary::new(["common", "rare"], points).support_vectors(0..50_000);
    let plot = boundary.draw_regions(
        &boundary.grid().iter().map(|[x, _]| usize::from(*x > 0.5)).collect::<Vec<_>>(),
    );
    let markers = read(&plot, "path", |node| {
        (node.attribute("fill") == Some(VERMILION) && node.has_attribute("stroke"))
            .then(|| node.attribute("d").unwrap().matches('M').count())
    });
    assert_eq!(markers, [1, 5], "the legend's, and the five");
    assert!(says(&plot, "of 50,000 points") && plot.to_svg().len() < 100_000);
}
