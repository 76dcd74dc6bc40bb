//! GkmExplain's text.

use mercer_io::importance::write_gkmexplain;

fn line(rows: &[&[f64]]) -> String {
    let mut bytes = Vec::new();
    write_gkmexplain(&mut bytes, "x", 0.5, rows.iter().copied()).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn commas_part_letters_and_semicolons_part_positions() {
    assert_eq!(line(&[&[0.0, -0.00125], &[31.4, -0.0]]), "x\t0.5\t0,-1.25000e-03;3.14000e+01,0\n");
    assert_eq!(line(&[]), "x\t0.5\t\n");
}

#[test]
fn values_of_any_size_are_rounded_to_six_digits() {
    let edges = [1.0, 1.000_004, 2.718_283_9, 9.999_994, 9.999_996, 9.999_999_999_999, -7.654_326];
    let powers = (-40..40).map(|power| 10_f64.powi(power)).chain((-60..60).map(|n| 2_f64.powi(n)));
    let values: Vec<f64> =
        powers.flat_map(|power| edges.map(|edge| 1.000_000_01 * edge * power)).collect();
    let text = line(&values.chunks(4).collect::<Vec<_>>());
    let found = text.trim_end().split(['\t', ';', ',']).skip(2).map(|cell| cell.parse().unwrap());
    let wanted = values.iter().map(|value| format!("{value:.5e}").parse().unwrap());
    assert_eq!(found.collect::<Vec<f64>>(), wanted.collect::<Vec<f64>>());
}
