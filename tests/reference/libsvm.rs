//! Vectors against LIBSVM (Chang and Lin 2011), whose programs run beside Mercer on Statlog Heart.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use mercer::io::Input;
use mercer::io::libsvm::{Reader, Record};
use mercer::{ClassWeights, Kind, Silent, Solver, Source};

use crate::common::*;

/// Both solvers stop far closer to the optimum than usual, so that the optimum is what is compared.
const TOLERANCE: f64 = 1e-6;

/// The rows before this one train, and the rest test.
const SPLIT: usize = 200;

/// Runs one of LIBSVM's programs in `folder` and returns what it printed, or skips the test.
pub fn run(folder: &Path, command: &str) -> Option<String> {
    let mut words = command.split_whitespace();
    let program = words.next().unwrap();
    let output = match Command::new(program).args(words).current_dir(folder).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            skip(&format!("{program} is not on PATH (Debian has it in libsvm-tools)"));
            return None;
        }
        output => output.unwrap(),
    };
    assert!(output.status.success(), "{command}: {output:?}");
    Some(String::from_utf8(output.stdout).unwrap())
}

pub fn number_after(text: &str, name: &str) -> f64 {
    let rest = text.split_once(name).unwrap_or_else(|| panic!("no `{name}` in {text}")).1;
    rest.split([',', '\n']).next().unwrap().parse().unwrap()
}

/// The decision values of LIBSVM's model on the file `test`, which `svm-predict` prints only for
/// regression: so the model is relabelled as one.
fn decision_values(folder: &Path) -> Option<Vec<f64>> {
    let model = fs::read_to_string(folder.join("model")).unwrap();
    assert!(model.contains("label 1 -1"), "LIBSVM's positive class is not +1");
    fs::write(folder.join("regression"), model.replace("c_svc", "epsilon_svr")).unwrap();
    run(folder, "svm-predict test regression values")?;
    Some(numbers(folder.join("values")))
}

/// Trains both programs on these lines, without and with class weights.
fn assert_agrees(kernel: &str, options: &str, lines: &[String], kind: Kind) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let [train, test] =
        [("train", &lines[..SPLIT]), ("test", &lines[SPLIT..])].map(|(name, lines)| {
            fs::write(folder.join(name), lines.join("\n") + "\n").unwrap();
            Source::files([folder.join(name)]).kind(kind)
        });
    let train = train.read(&Silent).unwrap();
    let weighted = ClassWeights::Named(vec![("+1".into(), 3.0), ("-1".into(), 0.5)]);
    for (weights, flags) in [(ClassWeights::Equal, ""), (weighted, "-w1 3 -w-1 0.5")] {
        println!("{kernel} {flags}");
        let log =
            run(folder, &format!("svm-train -c 2 -e {TOLERANCE} {options} {flags} train model"))?;
        let solver = Solver::new().tolerance(TOLERANCE);
        let model = fit(&trainer(kernel).c(2.0).class_weights(weights).solver(solver), &train);
        assert_objective(&model, number_after(&log, "obj = "));
        assert_near("the bias", bias(&model), -number_after(&log, "rho = "), 1e-4);

        let (mut scores, mut labels) = (Vec::new(), Vec::new());
        let classifier = model.classifier().unwrap();
        let done = classifier.predict_files(&test, &Silent, |_, predictions| {
            scores.extend(predictions.iter().map(|p| p.score));
            labels.extend(predictions.iter().map(|p| p.label.unwrap().parse::<f64>().unwrap()));
            Ok(())
        });
        done.unwrap();
        assert_all_near("the test scores", &scores, &decision_values(folder)?, 1e-4);
        run(folder, "svm-predict test model labels")?;
        assert_eq!(labels, numbers(folder.join("labels")));
    }
    Some(())
}

fn assert_agrees_on_vectors(kernel: &str, options: &str) {
    let text = fs::read_to_string(in_repository("data/heart_scale")).unwrap();
    assert_agrees(
        kernel,
        options,
        &text.lines().map(str::to_owned).collect::<Vec<_>>(),
        Kind::Vectors,
    );
}

#[test]
fn linear() {
    assert_agrees_on_vectors("linear", "-t 0");
}

#[test]
fn polynomial() {
    assert_agrees_on_vectors("poly:degree=3,gamma=0.125", "-t 1 -d 3 -g 0.125");
    assert_agrees_on_vectors("poly:degree=2,gamma=0.25,coef0=1", "-t 1 -d 2 -g 0.25 -r 1");
}

#[test]
fn rbf() {
    assert_agrees_on_vectors("rbf:gamma=0.3", "-t 2 -g 0.3");
    assert_agrees_on_vectors("rbf:sigma=2", "-t 2 -g 0.125");
}

#[test]
fn sigmoid() {
    assert_agrees_on_vectors("sigmoid:gamma=0.03,coef0=-0.5", "-t 3 -g 0.03 -r -0.5");
}

/// With the Laplacian kernel `exp(−‖x − z‖₁ / 10)`, in LIBSVM's `0:row` format.
#[test]
fn precomputed() {
    let mut reader = Reader::new(Input::open(in_repository("data/heart_scale")).unwrap());
    let (mut record, mut rows) = (Record::default(), Vec::new());
    while reader.read(&mut record).unwrap() {
        let mut x = [0.0; 14];
        record.features().iter().for_each(|&(index, value)| x[index as usize] = value);
        rows.push((record.label().to_owned(), x));
    }
    let line = |(row, (label, x)): (usize, &(String, [f64; 14]))| {
        let entries = (1..).zip(&rows[..SPLIT]).map(|(column, (_, z))| {
            let distance: f64 = x.iter().zip(z).map(|(x, z)| (x - z).abs()).sum();
            format!(" {column}:{}", (-distance / 10.0).exp())
        });
        format!("{label} 0:{row}{}", entries.collect::<String>())
    };
    let lines: Vec<String> = (1..).zip(&rows).map(line).collect();
    assert_agrees("precomputed", "-t 4", &lines, Kind::KernelValues);
}

/// UCI Adult (Becker and Kohavi 1996), as binarised by Platt. The objective is from a separate
/// implementation of the matrix-free engine.
#[test]
fn linear_reaches_the_objective_of_a9a() {
    let Some(folder) = data_set("a9a") else { return };
    let train = Source::files([folder.join("a9a.gz")]).read(&Silent).unwrap();
    assert_objective(&fit(&trainer("linear"), &train), -11433.387);
}
