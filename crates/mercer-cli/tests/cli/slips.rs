//! Slips that would give a plausible wrong result, or lose a file.

use crate::sandbox::{Sandbox, TWO_FILES};

#[test]
fn a_forgotten_name_for_the_model_loses_no_input() {
    let sandbox = Sandbox::new();
    let before = sandbox.bytes("three.fa");
    sandbox.fails(2, "train -o three.fa pos.fa neg.fa", &["three.fa", "is no model"]);
    assert_eq!(sandbox.bytes("three.fa"), before);
    sandbox.write("neg.txt", sandbox.text("neg.fa"));
    for _ in 0..2 {
        sandbox.ok("train pos.fa neg.txt --kernel spectrum -o model.txt");
    }
}

#[test]
fn an_ending_that_no_command_writes_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    for line in ["motifs m -o m.png", "report m -o m.PDF", "predict m pos.fa -o m.xlsx"] {
        sandbox.fails(2, line, &["Mercer writes no"]);
    }
}

#[test]
fn the_class_that_the_results_are_for_is_named() {
    let sandbox = Sandbox::new();
    sandbox.train("pos.fa neg.fa --kernel spectrum:k=4");
    for line in ["motifs m", "scan m pos.fa --width 20", "variants m --ref pos.fa --alt pos.fa"] {
        sandbox.ok(line).says(&["for the class `pos`", "can choose `neg`"]);
        assert!(!sandbox.ok(&format!("{line} --class neg")).log.contains("can choose"));
    }
}

#[test]
fn swapped_sides_get_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    sandbox.ok("eval m --positive neg.fa --negative pos.fa").says(&["not swapped"]);
}

#[test]
fn a_column_in_another_unit_gets_a_warning() {
    let sandbox = Sandbox::new();
    let table = |unit: u32| {
        let rows = (0..40).map(|at| format!("{},{},{}\n", at % 7, (50 + at) * unit, at / 20));
        format!("age,mass,label\n{}", rows.collect::<String>())
    };
    sandbox.write("kg.csv", table(1));
    sandbox.write("g.csv", table(1000));
    sandbox.train("kg.csv");
    sandbox.ok("predict m g.csv").says(&["`mass`", "check its unit"]);
    assert!(!sandbox.ok("predict m kg.csv").log.contains("warning"));
}

#[test]
fn measurements_are_refused_as_classes() {
    let sandbox = Sandbox::new();
    let write = |label: fn(u32) -> String| {
        let rows = (0..90).map(|at| format!("{},{}\n", at * at % 97, label(at / 3)));
        sandbox.write("t.csv", format!("x,label\n{}", rows.collect::<String>()));
    };
    write(|class| class.to_string());
    assert!(!sandbox.ok("train t.csv -o m").log.contains("warning"));
    for label in [|n| format!("{}", 25 * n), |n| format!("{n}.5"), |n| format!("${n}")] {
        write(label);
        sandbox.fails(1, "train t.csv -o x", &["--task svr", "--task svc"]);
        assert!(!sandbox.ok("train t.csv --task svc -o m").log.contains("warning"));
    }
}
