//! Every formulation against LIBSVM's, with every kind of kernel and every engine that suits it.
//!
//! LIBSVM gets the kernels that it lacks as precomputed matrices.

use std::fs;

use mercer::{Dataset, Engine, Kind, Network, Silent, Solver, Source, Task, Trainer};

use crate::common::*;
use crate::libsvm::{number_after, run};

/// Both solvers stop far closer to the optimum than usual, so that the optimum is what is compared.
const TOLERANCE: f64 = 1e-7;

/// Engines that need only the rows of a matrix.
const BY_ROWS: &[Engine] = &[Engine::Auto, Engine::Smo, Engine::Block];

/// Records to train on and to test, and what follows each one's label in a file for LIBSVM.
struct Case {
    parts: [(Dataset, Vec<String>); 2],
    /// ±1 for each training record.
    signs: Vec<f64>,
    /// What the records need besides a kernel.
    base: Trainer,
}

impl Case {
    fn heart() -> Self {
        let text = fs::read_to_string(in_repository("data/heart_scale")).unwrap();
        let rows = Vec::from_iter(text.lines().map(|line| line.split_once(' ').unwrap()));
        let all = Source::files([in_repository("data/heart_scale")]).kind(Kind::Vectors);
        let all = all.read(&Silent).unwrap();
        let parts = [0..150, 150..270].map(|range| {
            let data = all.select(&Vec::from_iter(range.clone())).unwrap();
            (data, range.map(|i| rows[i].1.to_owned()).collect())
        });
        let signs = rows[..150].iter().map(|row| row.0.parse().unwrap()).collect();
        Self { parts, signs, base: Trainer::new() }
    }

    /// Every `step`th record trains, and its class is positive if its place in the list is odd.
    fn precomputed(kernel: &str, all: &Dataset, step: usize) -> Self {
        Self::precomputed_by(trainer(kernel), all, step)
    }

    fn precomputed_by(base: Trainer, all: &Dataset, step: usize) -> Self {
        let [train, test] = [(0, step), (1, 3 * step)].map(|(first, step)| {
            all.select(&Vec::from_iter((first..all.len()).step_by(step))).unwrap()
        });
        let classes = train.labels().unwrap().indices().unwrap();
        let signs = classes.iter().map(|class| [-1.0, 1.0][class % 2]).collect();
        let parts = [train.clone(), test].map(|data| {
            let line = |(row, entries): (usize, Vec<f64>)| {
                let cells = (1..).zip(entries).map(|(column, k)| format!(" {column}:{k}"));
                format!("0:{row}{}", cells.collect::<String>())
            };
            let lines = (1..).zip(matrix(&base.clone().into(), &data, Some(&train))).map(line);
            (data, lines.collect())
        });
        Self { parts, signs, base }
    }

    fn assert_agrees(&self, kernel: &str, options: &str, engines: &[Engine]) -> Option<()> {
        let folder = tempfile::tempdir().unwrap();
        let (folder, [(train, train_lines), (test, test_lines)]) = (folder.path(), &self.parts);
        let write = |name: &str, labels: &[f64], lines: &[String]| {
            let rows = labels.iter().zip(lines).map(|(label, line)| format!("{label} {line}\n"));
            fs::write(folder.join(name), rows.collect::<String>()).unwrap();
        };
        write("test", &vec![0.0; test.len()], test_lines);
        let mut random = Random(1);
        let noisy = self.signs.iter().map(|sign| sign + random.below(1000) as f64 / 500.0);
        let values = Vec::from_iter(noisy);

        let base = || self.base.clone().kernel(kernel.parse().unwrap());
        let lambda = 1.0 / (4.0 * train.len() as f64);
        let forms: [(Trainer, &str); 5] = [
            (base().lambda(lambda), "-s 0 -c 2"),
            (base().task(Task::NuSvc).nu(0.55), "-s 1 -n 0.55"),
            (base().task(Task::OneClass).nu(0.23).cut(0.0), "-s 2 -n 0.23"),
            (base().task(Task::Svr).c(2.0).epsilon(0.25), "-s 3 -c 2 -p 0.25"),
            (base().task(Task::NuSvr).c(0.5).nu(0.43), "-s 4 -c 0.5 -n 0.43"),
        ];
        for (trainer, flags) in forms {
            let task = trainer.formulation().unwrap().task();
            let targets = if task.is_regression() { &values } else { &self.signs };
            write("train", targets, train_lines);
            let log = run(folder, &format!("svm-train -e {TOLERANCE} {options} {flags} train m"))?;
            // `svm-predict` prints decision values only for regression.
            let theirs = fs::read_to_string(folder.join("m")).unwrap();
            let rest = theirs.split_once('\n').unwrap().1;
            fs::write(folder.join("regression"), format!("svm_type epsilon_svr\n{rest}")).unwrap();
            run(folder, "svm-predict test regression values")?;
            let expected = numbers(folder.join("values"));
            // One-class scores grow with the number of records.
            let within = 1e-4 * expected.iter().fold(1.0, |most, value| value.abs().max(most));

            let data = train.clone().with_values(targets.iter().copied()).unwrap();
            for &engine in engines {
                println!("{kernel} {flags}, by {engine}");
                let solver = Solver::new().engine(engine).tolerance(TOLERANCE);
                let model = fit(&trainer.clone().solver(solver), &data);
                assert_objective(&model, number_after(&log, "obj = "));
                assert_near("the bias", bias(&model), -number_after(&theirs, "rho "), within);
                assert_all_near("the test scores", &scores(&model, test), &expected, within);
                if task == Task::NuSvr {
                    let epsilon = model.training().unwrap().epsilon.unwrap();
                    assert_near("epsilon", epsilon, number_after(&log, "epsilon = "), 1e-4);
                }
            }
        }
        Some(())
    }
}

#[test]
fn on_vectors() {
    let heart = Case::heart();
    heart.assert_agrees("poly:degree=2,gamma=0.25,coef0=1", "-t 1 -d 2 -g 0.25 -r 1", BY_ROWS);
    heart.assert_agrees("rbf:gamma=0.3", "-t 2 -g 0.3", BY_ROWS);
    heart.assert_agrees("sigmoid:gamma=0.03,coef0=-0.5", "-t 3 -g 0.03 -r -0.5", BY_ROWS);
    let all = [BY_ROWS, &[Engine::MatrixFree, Engine::Coordinate]].concat();
    heart.assert_agrees("linear", "-t 0", &all);
}

#[test]
fn on_vectors_with_kernels_that_libsvm_lacks() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let heart = fs::read_to_string(in_repository("data/heart_scale")).unwrap();
    fs::write(&file, heart.replace(":-", ":")).unwrap(); // Two of them take no negative value
    let all = Source::files([file.path()]).read(&Silent).unwrap();
    for kernel in ["laplacian:gamma=0.5", "chi2:gamma=2", "diffusion:t=1"] {
        Case::precomputed(kernel, &all, 4).assert_agrees(kernel, "-t 4", BY_ROWS);
    }
}

#[test]
fn on_short_sequences() {
    let mut random = Random(2);
    let all = Vec::from_iter((0..120).map(|_| random.sequence(b"ACGT", 16)));
    let labels = all.iter().map(|one| if one[7] < b'G' { "a" } else { "b" });
    let all = Dataset::from_sequences(&all).with_labels(labels).unwrap();
    for kernel in ["window:k=4", "degree:d=3", "gappy", "subsequence:k=3"] {
        Case::precomputed(kernel, &all, 2).assert_agrees(kernel, "-t 4", BY_ROWS);
    }
}

#[test]
fn on_sequences() {
    let file = |side: &str| [in_repository(&format!("data/dna/test.{side}.fa.gz"))];
    let dna = Source::two_classes(file("pos"), file("neg")).read(&Silent).unwrap();
    let all = [BY_ROWS, &[Engine::MatrixFree]].concat();
    for kernel in ["spectrum:k=4", "mismatch:k=5,m=1", "gkm:l=6,k=4,d=2"] {
        Case::precomputed(kernel, &dna, 5).assert_agrees(kernel, "-t 4", &all);
    }
}

#[test]
fn on_documents() {
    let text = Source::files([in_repository("data/text/test.jsonl.gz")]).read(&Silent).unwrap();
    let all = [BY_ROWS, &[Engine::MatrixFree, Engine::Coordinate]].concat();
    let mut options = mercer::TextOptions::default();
    options.recipe = Some(mercer::text::Recipe::Plain);
    Case::precomputed_by(trainer("linear").text(options), &text, 3)
        .assert_agrees("linear", "-t 4", &all);
}

#[test]
fn on_nodes() {
    // A ring of 90 nodes, with a random chord from each to one of its own parity.
    let mut random = Random(3);
    let ends = (0..90).flat_map(|a| [(a, a + 1), (a, a + 2 + 2 * random.below(40))]);
    let network = Network::new(ends.map(|(a, b)| (a.to_string(), (b % 90).to_string(), 1.0)));
    let all = Dataset::from_nodes((0..90).map(|node| node.to_string()));
    let all = all.with_labels((0..90).map(|node| ["a", "b"][node / 45])).unwrap();
    let (kernel, engines) = ("graph:beta=0.5", [BY_ROWS, &[Engine::MatrixFree]].concat());
    let base = trainer(kernel).network(network.unwrap());
    Case::precomputed_by(base, &all, 2).assert_agrees(kernel, "-t 4", &engines);
}
