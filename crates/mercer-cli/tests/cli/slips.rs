//! Slips that would give a plausible wrong result, or lose a file.

use crate::desk::{Desk, TWO_FILES};

#[test]
fn a_forgotten_name_for_the_model_loses_no_input() {
    let desk = Desk::new();
    let before = desk.bytes("three.fa");
    desk.fails(2, "train -o three.fa pos.fa neg.fa", &["three.fa", "is no model"]);
    assert_eq!(desk.bytes("three.fa"), before);
    desk.write("neg.txt", desk.text("neg.fa"));
    for _ in 0..2 {
        desk.ok("train pos.fa neg.txt --kernel spectrum -o model.txt");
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
fn swapped_sides_get_a_warning() {
    let desk = Desk::new();
    desk.train(TWO_FILES);
    desk.ok("eval m --positive neg.fa --negative pos.fa").says(&["not swapped"]);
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
fn measurements_are_refused_as_classes() {
    let desk = Desk::new();
    let write = |label: fn(u32) -> String| {
        let rows = (0..90).map(|at| format!("{},{}\n", at * at % 97, label(at / 3)));
        desk.write("t.csv", format!("x,label\n{}", rows.collect::<String>()));
    };
    write(|class| class.to_string());
    assert!(!desk.ok("train t.csv -o m").log.contains("warning"));
    for label in [|n| format!("{}", 25 * n), |n| format!("{n}.5"), |n| format!("${n}")] {
        write(label);
        desk.fails(1, "train t.csv -o x", &["--task svr", "--task svc"]);
        assert!(!desk.ok("train t.csv --task svc -o m").log.contains("warning"));
    }
}
