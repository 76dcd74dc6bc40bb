//! Ten classes of images: four kernels with parameters chosen by cross-validation, one-vs-one against
//! one-vs-rest, and the confusion matrix of each kernel's better model.
//!
//! Run it with `cargo run --release --example classify_images -- FOLDER [IMAGES]`. The folder holds
//! MNIST, Fashion-MNIST or KMNIST as distributed, in IDX or `.npz` files. It trains on a sample of
//! IMAGES, 5,000 unless given. With no folder, it takes a quick look at Debian's Fashion-MNIST.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use mercer::select::Confusion;
use mercer::{Dataset, Folding, Silent, Source, Strategy, Trainer, Tuner};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DEBIAN: &str = "/usr/share/datasets/fashion-mnist";

/// Pixels run from 0 to 1, so dot products and squared distances are of the order of 100.
const SEARCHES: [(&str, &[&str]); 4] = [
    ("linear", &["C=0.01,0.1,1"]),
    ("poly:gamma=0.01,coef0=1", &["degree=2,3,4", "C=0.1,1,10"]),
    ("rbf", &["gamma=0.005,0.01,0.02", "C=1,10,100"]),
    ("sigmoid:coef0=-1", &["gamma=0.001,0.003,0.01", "C=1,10,100"]),
];

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let (folder, sizes) = match (arguments.next(), arguments.next()) {
        (Some(folder), size) => (folder, (size.map_or(Ok(5000), |n| n.parse())?, usize::MAX)),
        (None, _) if Path::new(DEBIAN).is_dir() => (DEBIAN.into(), (500, 1000)),
        (None, _) => {
            println!("give a folder of MNIST, Fashion-MNIST or KMNIST files; on Debian, ");
            println!("`apt install dataset-fashion-mnist` puts one in {DEBIAN}");
            return Ok(());
        }
    };
    let train = read(&folder, &["train"], sizes.0)?;
    let test = read(&folder, &["t10k", "test"], sizes.1)?;
    println!("{} images to train on, {} to test", train.len(), test.len());

    for (kernel, grids) in SEARCHES {
        println!("\n{kernel}");
        let mut results = Vec::new();
        for strategy in [Strategy::OneVsOne, Strategy::OneVsRest] {
            let trainer = Trainer::new().kernel(kernel.parse()?).multiclass(strategy);
            let mut tuner = Tuner::new(trainer.folding(Folding::count(3)));
            for grid in grids {
                tuner = tuner.grid(grid.parse()?);
            }
            let tuned = tuner.search(&train, &Silent)?;
            let (best, model) = (tuned.tuning().best(), tuned.fit(&Silent)?);
            let evaluation = model.classifier()?.evaluate(&test, &Silent)?;
            let confusion = evaluation.confusion().ok_or("each image should have one class")?;
            let estimate = best.estimate().unwrap_or(0.0);
            println!(
                "  {strategy}: {}; {} support vectors; accuracy {estimate:.3} in cross-validation, \
                 {:.3} in the test",
                best.point,
                model.expansion().support_vectors(),
                confusion.accuracy().unwrap_or(0.0)
            );
            results.push((estimate, strategy, model.classes().to_vec(), confusion.clone()));
        }
        // The test images have no say in any choice.
        if let Some((_, strategy, classes, confusion)) =
            results.iter().max_by(|a, b| a.0.total_cmp(&b.0))
        {
            println!("  {strategy}, with a row for each true class:");
            print(classes, confusion);
        }
    }
    Ok(())
}

/// At most `size` images of the part whose files have one of `words` in their names.
fn read(folder: &str, words: &[&str], size: usize) -> Result<Dataset> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{folder}: {error}"))?;
    let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    files.sort();
    let find = |kinds: &[&str]| {
        let fits = |path: &&PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            path.is_file() && [words, kinds].iter().all(|any| any.iter().any(|w| name.contains(w)))
        };
        let fault = || format!("{folder} has no file of {} {}", words[0], kinds[0]);
        files.iter().find(fits).ok_or_else(fault)
    };
    let source = Source::files([find(&["images", "imgs"])?]).labels_from_table(find(&["labels"])?);
    Ok(source.sample(size, 1).read(&Silent)?)
}

fn print(classes: &[String], confusion: &Confusion) {
    println!("{:6}{}", "", classes.iter().map(|name| format!("{name:>6}")).collect::<String>());
    for (truth, name) in classes.iter().enumerate() {
        let counts = (0..classes.len()).map(|called| confusion.count(truth, Some(called)));
        println!("{name:>6}{}", counts.map(|count| format!("{count:6}")).collect::<String>());
    }
}
