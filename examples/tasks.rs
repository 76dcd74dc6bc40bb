//! What the margin buys, and the tasks besides classification: `cargo run --release --example tasks`.

use std::path::Path;

use mercer::{Dataset, Silent, Source, Task, Trainer};
use mercer_gram::Matrix;
use mercer_solver::{HardMargin, Perceptron};

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

fn main() -> Result {
    margin()?;
    regression()?;
    novelty()
}

/// Both machines part the training points without a mistake. The wider margin errs less on new ones.
fn margin() -> Result {
    const TRIALS: usize = 50;
    const TRAIN: usize = 40;
    const TEST: usize = 500;
    let mut rng = fastrand::Rng::with_seed(1);
    let dot = |x: &[f64; 10], z: &[f64; 10]| x.iter().zip(z).map(|(x, z)| x * z).sum::<f64>();
    let mut errors = [0, 0];
    for _ in 0..TRIALS {
        // The first feature tells the class, with a gap around zero. The other nine are noise.
        let cube = std::iter::repeat_with(|| std::array::from_fn(|_| 2.0 * rng.f64() - 1.0));
        let all: Vec<[f64; 10]> = cube.filter(|x| x[0].abs() > 0.2).take(TRAIN + TEST).collect();
        let (train, test) = all.split_at(TRAIN);
        let entries = train.iter().flat_map(|x| train.iter().map(|z| dot(x, z)));
        let gram = Matrix::new(TRAIN, Vec::from_iter(entries))?;
        let labels = Vec::from_iter(train.iter().map(|x| x[0] > 0.0));

        let first = Perceptron::new().fit(&gram, &labels, &Silent)?;
        let widest = HardMargin::new().fit(&gram, &labels)?;
        let planes =
            [(&first.coefficients[..], first.bias), (widest.coefficients(), widest.bias())];
        for (errors, (beta, bias)) in errors.iter_mut().zip(planes) {
            let value = |x| beta.iter().zip(train).map(|(b, z)| b * dot(x, z)).sum::<f64>() + bias;
            *errors += test.iter().filter(|x| (value(x) > 0.0) != (x[0] > 0.0)).count();
        }
    }
    let [first, widest] = errors.map(|errors| 100.0 * errors as f64 / (TRIALS * TEST) as f64);
    println!("errors on new points: the perceptron {first:.1}%, the hard margin {widest:.1}%");
    Ok(())
}

/// Random DNA, whose activity rises by 1 with each GATA and falls by 1 with each CACG.
fn regression() -> Result {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut make = |count: usize| {
        let dna = |_| String::from_iter((0..100).map(|_| ['A', 'C', 'G', 'T'][rng.usize(..4)]));
        let all: Vec<String> = (0..count).map(dna).collect();
        let activity = |one: &String| {
            one.matches("GATA").count() as f64 - one.matches("CACG").count() as f64 + rng.f64()
        };
        Dataset::from_sequences(&all).with_values(all.iter().map(activity))
    };
    let (train, test) = (make(1000)?, make(200)?);
    let trainer = Trainer::new().task(Task::Svr).kernel("spectrum:k=4,strands=1".parse()?).c(10.0);
    let evaluation = trainer.fit(&train, &Silent)?.regressor()?.evaluate(&test, &Silent)?;
    if let Some((rmse, r)) = evaluation.regression().and_then(|all| all.rmse().zip(all.pearson())) {
        println!("regression on DNA: RMSE {rmse:.3}, Pearson's r {r:.3}");
    }
    Ok(())
}

/// Learns what one protein family is like, and then tells it from five others.
fn novelty() -> Result {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/protein");
    let read = |name: &str| Source::files([folder.join(name)]).labels_from_headers().read(&Silent);
    let trainer = Trainer::new().task(Task::OneClass).nu(0.1).positive_label("Pkinase");
    // The other families never shape the model. They only set its threshold.
    let trainer = trainer.kernel("spectrum:k=4".parse()?).target_precision(0.95);
    let model = trainer.fit(&read("train.fa.gz")?, &Silent)?;
    let evaluation = model.classifier()?.evaluate(&read("test.fa.gz")?, &Silent)?;
    if let Some([_, kinases]) = evaluation.confusion().map(|all| all.per_class()) {
        let (found, false_calls) = (kinases.correct, kinases.predicted - kinases.correct);
        println!("one class: {found} of {} new kinases, and {false_calls} others", kinases.support);
    }
    Ok(())
}
