//! What the user leaves open is chosen from the data; what the user sets keeps its meaning.

use serde_json::Value;

use crate::cv::held_out;
use crate::relatives::uniform;
use crate::sandbox::{Sandbox, assert_close, bases};

/// About normal, with a standard deviation of 1.
fn normal(seed: &str) -> f64 {
    (0..3).map(|term| 2.0 * uniform(&format!("{term} {seed}")) - 1.0).sum()
}

/// LIBSVM rows in which each class has its own centre. `class` gives that of each row.
fn clouds(seed: &str, count: usize, class: impl Fn(usize) -> (&'static str, [f64; 2])) -> String {
    let row = |i: usize| {
        let (name, centre) = class(i);
        let [x, y] = [0, 1].map(|axis| centre[axis] + normal(&format!("{seed} {i} {axis}")));
        format!("{name} 1:{x} 2:{y}\n")
    };
    (0..count).map(row).collect()
}

/// One row in twenty is of the class `rare`, and the rest of `common`.
fn write_rare(sandbox: &Sandbox, [rare, common]: [&'static str; 2]) {
    let class = |i: usize| if i.is_multiple_of(20) { (rare, [1.0; 2]) } else { (common, [0.0; 2]) };
    sandbox.write("train", clouds("a", 800, class));
    sandbox.write("test", clouds("b", 3000, class));
}

fn eval(sandbox: &Sandbox, options: &str) -> Value {
    sandbox.ok(&format!("train train {options} -o m"));
    sandbox.ok("eval m test --json").json()
}

fn f1(figures: &Value, class: &str) -> f64 {
    figures["per_class"][class]["f1"].as_f64().unwrap()
}

/// The model `m` is the one that the logged options make.
#[track_caller]
fn assert_options_repeat(sandbox: &Sandbox, input: &str) {
    let run = sandbox.ok(&format!("train {input} -o m"));
    let again = sandbox.ok(&format!("train {input} {} -o again", run.options("chosen: ")));
    assert!(
        !again.log.contains("cross-validation") && !again.log.contains("chosen"),
        "{}",
        again.log
    );
    assert!(sandbox.bytes("m") == sandbox.bytes("again"), "{}", run.log);
}

/// The first fold's held-out scores are those of a model of the other rows of `train`.
#[track_caller]
fn assert_folds_choose_alone(sandbox: &Sandbox, options: &str, column: &str, tolerance: f64) {
    let (held, rows) = (held_out(sandbox, &format!("cv train {options}")), sandbox.text("train"));
    let folds = held.column("fold");
    for (name, is_held) in [("others", false), ("first", true)] {
        let own =
            rows.split_inclusive('\n').zip(&folds).filter(|(_, own)| (**own == "1") == is_held);
        sandbox.write(name, own.map(|(row, _)| row).collect::<String>());
    }
    sandbox.ok(&format!("train others {options} -o m"));
    let scores = held.numbers(column).into_iter().zip(&folds).filter(|(_, own)| **own == "1");
    let scores = Vec::from_iter(scores.map(|(score, _)| score));
    assert_close(&scores, &sandbox.ok("predict m first").numbers(column), tolerance);
}

#[test]
fn a_rare_class_is_found_whichever_side_it_is_on() {
    let sandbox = Sandbox::new();
    for classes in [["1", "0"], ["0", "1"]] {
        write_rare(&sandbox, classes);
        let [open, plain, balanced] =
            ["", "-C 1", "--class-weight balanced"].map(|own| f1(&eval(&sandbox, own), classes[0]));
        assert!(plain < 0.15 && open > 0.25 && open > 0.9 * balanced, "{open} {plain} {balanced}");
    }
    assert_options_repeat(&sandbox, "train");
    assert_folds_choose_alone(&sandbox, "--tolerance 1e-7", "score", 1e-4);
    sandbox.ok("tune train -C 1 -o plain");
    assert!(f1(&sandbox.ok("eval plain test --json").json(), "0") < 0.15);
    sandbox.ok("tune train -o tuned");
    assert!(f1(&sandbox.ok("eval tuned test --json").json(), "0") > 0.25);
}

#[test]
fn a_rare_class_among_several_gains_weight() {
    let sandbox = Sandbox::new();
    let class = |i: usize| match i % 30 {
        0 => ("2", [0.0, 1.8]),
        own => [("0", [0.0; 2]), ("1", [3.0, 0.0])][own % 2],
    };
    sandbox.write("train", clouds("a", 900, class));
    sandbox.write("test", clouds("b", 3000, class));
    let [open, plain] = ["", "-C 1"].map(|options| f1(&eval(&sandbox, options), "2"));
    assert!(open > plain + 0.1, "{open} {plain}");
    assert_options_repeat(&sandbox, "train");
    sandbox.fails(2, "train train --cut 0.5 -o x", &["--cut applies only"]);
}

#[test]
fn a_rare_class_among_many_gains_weight() {
    let sandbox = Sandbox::new();
    let names = "a b c d e f g h i j k l m n o p q r s t u v w x".split(' ');
    let row = |name: &str, i: usize, centre: f64| {
        format!("{},{name}\n", centre + normal(&format!("{name} {i}")))
    };
    let common = names.zip(0..).flat_map(|(name, at)| (0..60).map(move |i| (name, i, at)));
    let common = common.map(|(name, i, at)| row(name, i, 10.0 * f64::from(at)));
    let rare = (0..12).map(|i| row("rare", i, 1.0));
    sandbox.write("train", "x,label\n".to_owned() + &common.chain(rare).collect::<String>());
    let run = sandbox.ok("train train --kernel rbf:gamma=50 -o m");
    assert!(run.options("chosen: ").contains("--class-weight rare="), "{}", run.log);
}

#[test]
fn probabilities_find_a_rare_class_as_well_as_without_weights() {
    let sandbox = Sandbox::new();
    let class = |i: usize| if i.is_multiple_of(10) { ("1", [1.5; 2]) } else { ("0", [0.0; 2]) };
    sandbox.write("train", clouds("a", 800, class));
    sandbox.write("test", clouds("b", 3000, class));
    let [open, plain] =
        ["--probability", "--probability -C 1"].map(|options| f1(&eval(&sandbox, options), "1"));
    assert!(plain > 0.4 && open > 0.95 * plain, "{open} {plain}");
}

#[test]
fn what_is_set_gives_the_plain_problem() {
    let sandbox = Sandbox::new();
    write_rare(&sandbox, ["1", "0"]);
    let plain = sandbox.train("train -C 1");
    assert_eq!((plain["class_weights"].to_string(), plain.get("cut")), ("[1.0,1.0]".into(), None));
    for options in ["--class-weight 1=1", "--cut 0", "--lambda 0.000625"] {
        let own = sandbox.train(&format!("train {options}"));
        assert_close(&[own["bias"].as_f64().unwrap()], &[plain["bias"].as_f64().unwrap()], 1e-9);
    }
    let moved = sandbox.train("train -C 1 --cut -0.25")["bias"].as_f64().unwrap();
    assert_close(&[moved], &[plain["bias"].as_f64().unwrap() + 0.25], 1e-12);
    sandbox.ok("train train --folds 3 -o m").says(&["3 folds"]);
    sandbox.fails(2, "train train -C 1 --folds 3 -o x", &["mercer cv"]);
}

#[test]
fn balanced_weights_count_a_weight_as_copies() {
    let sandbox = Sandbox::new();
    sandbox.write("train", clouds("a", 40, |i| [("0", [0.0; 2]), ("1", [1.0; 2])][i % 2]));
    sandbox.write(
        "weights",
        (1..=40).map(|i| format!("{i}\t{}\n", [4, 1][i % 2])).collect::<String>(),
    );
    let model = sandbox.train("train --sample-weights weights --class-weight balanced");
    assert_eq!(model["class_weights"].to_string(), "[2.5,0.625]");
}

#[test]
fn figures_lead_with_those_that_guessing_cannot_win() {
    let sandbox = Sandbox::new();
    write_rare(&sandbox, ["0", "1"]);
    sandbox.ok("train train -C 0.001 -o m");
    let rows = "records\t3000\nmcc\t0.0000\nbalanced_accuracy\t0.5000\n";
    assert!(sandbox.ok("eval m test").out.starts_with(&format!("metric\tvalue\n{rows}")));
    let first = |line: &str| sandbox.ok(line).out.lines().nth(1).unwrap().to_owned();
    assert!(first("cv three.fa --label-from header").starts_with("mcc\t"));
    assert!(first("cv three.fa --label-from header --metric accuracy").starts_with("accuracy\t"));
    let tuned = sandbox.ok("tune train --sample 200 --metric balanced_accuracy --json").json();
    assert_eq!(tuned["metric"], "balanced_accuracy");
}

fn write_values(sandbox: &Sandbox, unit: f64) {
    let row = |i: usize| {
        let [x, noise] = ["x", "noise"].map(|name| normal(&format!("{name} {i}")));
        format!("{} 1:{x}\n", unit * (5.0 + x * x + 0.2 * noise))
    };
    sandbox.write("train", (0..150).map(row).collect::<String>());
}

#[test]
fn regression_gives_one_answer_in_any_unit() {
    let sandbox = Sandbox::new();
    for line in ["train --task svr", "train --task nu-svr", "tune --task svr --metric mae"] {
        let values = [1.0, 2.54e-7, 3.6e9].map(|unit| {
            write_values(&sandbox, unit);
            sandbox.ok(&format!("{line} train -o m"));
            assert!(sandbox.ok("eval m train --json").json()["r2"].as_f64().unwrap() > 0.9);
            Vec::from_iter(sandbox.ok("predict m train").numbers("value").iter().map(|v| v / unit))
        });
        values[1..].iter().for_each(|own| assert_close(own, &values[0], 0.01));
    }
    write_values(&sandbox, 1000.0);
    assert_options_repeat(&sandbox, "train --task svr");
    assert_folds_choose_alone(&sandbox, "--task svr --tolerance 1e-4", "value", 0.01);
    let given = sandbox.train("train --task svr -C 1");
    assert_eq!((&given["c"], &given["epsilon"]), (&1.0.into(), &0.1.into()));
    assert_eq!(sandbox.train("train --task svr --epsilon 7")["epsilon"], 7.0);
}

#[test]
fn one_class_refuses_about_nu_of_new_records() {
    let sandbox = Sandbox::new();
    let record = |i: usize| format!(">s{i}\n{}\n", bases(&i.to_string(), 60));
    sandbox.write("known.fa", (0..300).map(record).collect::<String>());
    sandbox.write("new.fa", (300..1300).map(record).collect::<String>());
    let options = "known.fa --task one-class --kernel spectrum:k=7";
    let refused = |more: &str| {
        sandbox.ok(&format!("train {options} {more} -o m"));
        1.0 - sandbox.ok("eval m new.fa --json").json()["accuracy"].as_f64().unwrap()
    };
    assert!(refused("--nu 0.1 --cut 0") > 0.9);
    // With 300 records, the standard errors are 0.02 and 0.03.
    assert_close(&[refused("--nu 0.1")], &[0.1], 0.05);
    assert_close(&[refused("--nu 0.5")], &[0.5], 0.1);
    let held = sandbox.ok(&format!("cv {options} --nu 0.1 --json")).json();
    assert_close(&[held["accuracy"].as_f64().unwrap()], &[0.9], 0.05);
    assert_options_repeat(&sandbox, &format!("{options} --nu 0.1"));
}

#[test]
fn a_target_precision_allows_for_classes_that_are_yet_to_come() {
    let sandbox = Sandbox::new();
    // A third of the records are each of a class of their own, and share half with a large class.
    let record = |i: usize| {
        let (family, kept) = (bases(&format!("family {}", i % 4), 60), [30, 50, 60][i % 3]);
        let class = if kept == 30 { format!("new{i}") } else { format!("old{}", i % 4) };
        format!(">s{i} {class}\n{}{}\n", &family[..kept], bases(&i.to_string(), 70 - kept))
    };
    sandbox.write("train", (0..120).map(record).collect::<String>());
    sandbox.write("test", (120..420).map(record).collect::<String>());
    let options = "--label-from header --kernel spectrum:k=8";
    sandbox.ok(&format!("train train {options} --target-precision 0.95 -o m"));
    let figures = sandbox.ok("eval m test --label-from header --json").json();
    assert!(figures["precision"].as_f64().unwrap() > 0.9, "{figures}");
    assert!(figures["coverage"].as_f64().unwrap() > 0.6, "{figures}");
    let held = sandbox.ok(&format!("cv train {options} --json")).says(&["40 of 120"]).json();
    assert_close(&[held["pooled"]["accuracy"].as_f64().unwrap()], &[2.0 / 3.0], 1e-9);
}

#[test]
fn huge_features_are_standardised_unless_the_problem_is_given() {
    let sandbox = Sandbox::new();
    let row = |i: usize| format!("{} 1:{} 2:{}\n", i % 2, i % 2, 1e6 * uniform(&i.to_string()));
    sandbox.write("train", (0..60).map(row).collect::<String>());
    let run = sandbox.ok("cv train --json");
    assert!(run.json()["accuracy"] == 1.0 && !run.log.contains("warning"), "{}", run.log);
    assert_options_repeat(&sandbox, "train");
    sandbox.ok("train train -C 1 -o m").says(&["warning", "--scale none"]);
}
