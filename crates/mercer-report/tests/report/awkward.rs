//! Numbers and names that could spoil a picture.

use mercer_report::{Curves, Plot};

use crate::common::{HOSTILE, one_of_each, read, says, texts, unit_square};

const PLAIN: [f64; 4] = [0.1, 0.7, 2.0, 0.4];

/// Well-formed, small, and with no coordinate that is far away or not a number.
fn assert_sound(plot: &Plot, case: &str) {
    let svg = plot.to_svg();
    assert!(svg.len() < 30_000, "{case}: {} bytes", svg.len());
    for node in roxmltree::Document::parse(&svg).unwrap().descendants() {
        let words = node.attributes().filter(|a| a.name() != "href" && !a.value().starts_with('#'));
        for word in words.flat_map(|attribute| attribute.value().split([' ', 'M', '(', ')'])) {
            assert!(
                word.parse().map_or(true, |x: f64| x.abs() < 1e5),
                "{case}: {word} in {node:?}"
            );
        }
        let size = ["width", "height"].map(|name| node.attribute(name).unwrap_or(""));
        assert!(!size.iter().any(|size| size.starts_with('-')), "{case}: {node:?}");
    }
    assert!(!texts(plot).iter().any(|text| text.contains("NaN") || text.contains("inf")), "{case}");
}

#[test]
fn any_numbers_give_a_sound_picture() {
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    let awkward = [
        0.0,
        -0.0,
        1.0,
        1.0 + f64::EPSILON,
        -3.0,
        5e-324,
        1e-299,
        1e300,
        -1e300,
        f64::MAX,
        nan,
        infinity,
        -infinity,
    ];
    let mut cases = vec![
        vec![],
        vec![0.5],
        awkward.to_vec(),
        vec![1.0, 1.0 + 1e-8, 1.0, 1.0],
        vec![1e-299, 1e300],
    ];
    cases.extend(awkward.map(|value| vec![value; 2]));
    let mut rng = fastrand::Rng::with_seed(4);
    cases.extend((0..12).map(|_| (0..4).filter_map(|_| rng.choice(awkward)).collect()));
    for values in cases {
        for plot in one_of_each("name", &values) {
            assert_sound(&plot, &format!("{values:?}"));
        }
    }
}

#[test]
fn what_cannot_be_drawn_is_said() {
    for plot in one_of_each("name", &[]) {
        assert!(says(&plot, "Nothing to show"), "{:?}", texts(&plot));
    }
    let plot = unit_square().line("", [(0.0, 0.0), (f64::NAN, 0.5), (0.5, f64::INFINITY)]).draw();
    assert!(says(&plot, "Left out: 2 values"));
    let plot = Curves::new().series("", [(true, 1.0), (true, 2.0)]).roc().draw();
    assert!(says(&plot, "No curve for 1 series"));
}

#[test]
fn any_name_stays_text() {
    let long = "W".repeat(100_000);
    let marks = format!("e{}", "\u{301}".repeat(10_000));
    for name in [
        HOSTILE,
        "",
        "\0\u{8}\u{1b}[1m\u{ffff}\u{202e}\r\n",
        "転写因子の結合部位 مرحبا 🧬",
        &long,
        &marks,
    ] {
        for plot in one_of_each(name, &PLAIN) {
            assert_sound(&plot, &name.chars().take(9).collect::<String>());
            assert!(read(&plot, "script", |_| Some(())).is_empty());
        }
    }
    assert!(says(&one_of_each("<b>&amp;]]>", &PLAIN)[0], "<b>&amp;]]>"));
}

#[test]
fn a_long_name_keeps_its_ends_and_a_tooltip() {
    let name = "Bacteria;Pseudomonadota;Gammaproteobacteria;Enterobacterales;Escherichia";
    let plot = unit_square().line(name, [(0.0, 0.0)]).draw();
    assert!(texts(&plot).iter().any(|text| text.starts_with("Bacteria")
        && text.contains('…')
        && text.ends_with("Escherichia")));
    assert_eq!(read(&plot, "title", |node| node.text().map(str::to_owned)), [name]);
}

#[test]
fn file_names_are_safe() {
    let name = |title: &str| unit_square().draw().titled(title).file_name();
    assert_eq!(name("../../Top words: <b>"), "top-words-b.svg");
    assert_eq!(
        [name("転写"), name(""), name("NUL"), name("com1")],
        ["plot.svg", "plot.svg", "nul-plot.svg", "com1-plot.svg"]
    );
    assert_eq!(name(&"a".repeat(999)).len(), 64);
}
