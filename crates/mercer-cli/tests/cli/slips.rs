//! Slips that would give a plausible wrong result, or lose a file.

use crate::desk::{Desk, TWO_FILES};

const PENGUINS: &str = "data/penguins.csv --label-column species";

#[test]
fn a_forgotten_name_for_the_model_loses_no_input() {
    let desk = Desk::new();
    let before = desk.bytes("three.fa");
    desk.fails(2, "train -o three.fa pos.fa neg.fa", &["three.fa", "is no model"]);
    assert_eq!(desk.bytes("three.fa"), before);
    for _ in 0..2 {
        desk.ok(&format!("train {TWO_FILES} -o model.fa"));
    }
}

#[test]
fn an_ending_that_no_command_writes_is_refused() {
    let desk = Desk::new();
    desk.train(TWO_FILES);
    for line in ["motifs m -o m.png", "report m -o m.PDF", "predict m pos.fa -o m.xlsx"] {
        desk.fails(2, line, &["Mercer writes no"]);
    }
}

#[test]
fn the_class_that_the_results_are_for_is_named() {
    let desk = Desk::new();
    desk.train("pos.fa neg.fa --kernel spectrum:k=4");
    for line in ["motifs m", "scan m pos.fa --width 20", "variants m --ref pos.fa --alt pos.fa"] {
        desk.ok(line).says(&["for the class `pos`", "can choose `neg`"]);
        assert!(!desk.ok(&format!("{line} --class neg")).log.contains("can choose"));
    }
}

#[test]
fn swapped_sides_and_the_wrong_alphabet_get_a_warning() {
    let desk = Desk::new();
    desk.train(TWO_FILES);
    desk.ok("eval m --positive neg.fa --negative pos.fa").says(&["not swapped"]);
    desk.ok("scan models/v1-protein.model pos.fa --width 20 --class fn3").says(&["looks like DNA"]);
}

#[test]
fn a_column_in_another_unit_gets_a_warning() {
    let desk = Desk::new();
    let table = |unit: u32| {
        let rows = (0..40).map(|at| format!("{},{},{}\n", at % 7, (50 + at) * unit, at / 20));
        format!("age,mass,label\n{}", rows.collect::<String>())
    };
    desk.write("kg.csv", table(1));
    desk.write("g.csv", table(1000));
    desk.train("kg.csv");
    desk.ok("predict m g.csv").says(&["`mass`", "check its unit"]);
    assert!(!desk.ok("predict m kg.csv").log.contains("warning"));
}

#[test]
fn measurements_as_classes_and_a_threshold_on_votes_get_a_warning() {
    let desk = Desk::new();
    let rows =
        |step: u32| (0..90).map(|at| format!("{} 1:{at}\n", at / 3 * step)).collect::<String>();
    for (step, is_doubted) in [(1, false), (25, true)] {
        desk.write("rows", rows(step));
        assert_eq!(desk.ok("train rows -c 2 -o m").log.contains("--task svr"), is_doubted);
    }
    desk.train(PENGUINS);
    desk.ok("predict m data/penguins.csv --threshold 0.9").says(&["are votes"]);
}
