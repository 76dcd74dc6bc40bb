//! Making one plot of each kind, and reading plots back.

use mercer_report::{
    Axis, Bars, Boundary, Chart, ConfusionMatrix, Curves, GramImage, HeatMap, Histogram, Logo, Plot,
};
use roxmltree::{Document, Node};

pub const BLUE: &str = "#0072b2";
pub const VERMILION: &str = "#d55e00";

pub const HOSTILE: &str = "<script>alert(1)</script>\"'&amp;]]><img src=/x>";

/// A chart with both axes from 0 to 1.
pub fn unit_square() -> Chart {
    Curves::new().roc()
}

/// A plot of each kind, with `name` wherever text goes and `values` wherever numbers do.
pub fn one_of_each(name: &str, values: &[f64]) -> Vec<Plot> {
    let n = values.len();
    let each = || values.iter().copied();
    let pairs = || each().zip(each().rev());
    let chart = |axis: fn(String) -> Axis| {
        let (first, last) =
            (pairs().next().unwrap_or_default(), pairs().next_back().unwrap_or_default());
        Chart::new(name, axis(name.into()), axis(name.into()))
            .line(name, pairs())
            .scatter(name, pairs())
            .spread(name, pairs().map(|(x, y)| (x, y, x)))
            .guide(name, first, last)
            .highlight(name, first)
    };
    let labels: Vec<usize> = (0..n).map(|i| i % 2).collect();
    let entries: Vec<f64> = each().cycle().take(n * n).collect();
    let boundary = Boundary::new([name; 2], pairs().map(<[f64; 2]>::from).zip(labels.clone()))
        .features(name, name)
        .support_vectors([0, n]);
    let places = boundary.grid().len();
    let curves = Curves::new().series(name, labels.iter().map(|&class| class == 1).zip(each()));
    let histogram = Histogram::new(name, name).series(name, each());
    vec![
        chart(Axis::linear).draw().note(name),
        chart(Axis::log).draw(),
        curves.roc().draw(),
        curves.precision_recall().draw(),
        Chart::calibration(each().map(|p| (p > 0.4, p))).draw(),
        histogram.mark(name, each().next_back().unwrap_or(0.0)).draw(),
        Bars::new(name, name, each().map(|value| (name, value))).sides(name, name).draw(),
        ConfusionMatrix::new(
            [name; 3],
            each().enumerate().map(|(i, v)| (i, i.checked_sub(1), v as usize)),
        )
        .draw(),
        HeatMap::new(name, name)
            .columns(name, [name; 2])
            .rows(name, vec![name; n / 2])
            .cells(each().enumerate().map(|(i, value)| (i % 2, i / 2, Some(value))))
            .winner(0, 0)
            .draw(),
        GramImage::new(&entries, &labels, [name; 2]).draw(),
        boundary.draw(
            &(0..places).filter_map(|i| values.get(i * n / places).copied()).collect::<Vec<_>>(),
        ),
        Logo::new(name, name, "A<", each()).draw(),
        Logo::of_probabilities(name, "GT", values).draw(),
        Plot::panels(name, n, [boundary.thumbnail().draw_regions(&labels)]),
    ]
}

/// Something of each element called `tag`. Fails unless the plot is well-formed SVG.
pub fn read<T>(plot: &Plot, tag: &str, pick: impl Fn(Node) -> Option<T>) -> Vec<T> {
    let svg = plot.to_svg();
    let document = Document::parse(&svg).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name(("http://www.w3.org/2000/svg", tag)))
        .filter_map(pick)
        .collect()
}

pub fn number(node: Node, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

pub fn texts(plot: &Plot) -> Vec<String> {
    read(plot, "text", |node| node.text().map(str::to_owned))
}

/// Whether `words` can be read in the plot, on one line or across several.
pub fn says(plot: &Plot, words: &str) -> bool {
    texts(plot).join(" ").contains(words)
}

/// The corners of the last line of `colour`, as shares of the plot's axes. Swatches come before it.
pub fn line(plot: &Plot, colour: &str) -> Vec<(f64, f64)> {
    let paths = |colour| {
        let data = read(plot, "path", |node| {
            (node.attribute("stroke") == Some(colour))
                .then(|| node.attribute("d").unwrap().to_owned())
        });
        let corners = |d: &String| {
            let numbers: Vec<f64> =
                d.split(['M', ' ', 'z']).filter_map(|word| word.parse().ok()).collect();
            numbers.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect::<Vec<_>>()
        };
        data.iter().map(corners).collect::<Vec<_>>()
    };
    // The grid's level lines span the width, and its upright ones the height.
    let grid = paths("#e9ecf0");
    let (left, right, top, bottom) = (grid[0][0].0, grid[0][1].0, grid[1][0].1, grid[1][1].1);
    let share = |(x, y)| ((x - left) / (right - left), (bottom - y) / (bottom - top));
    paths(colour).pop().unwrap().into_iter().map(share).collect()
}
