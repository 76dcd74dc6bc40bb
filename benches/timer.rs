//! Times a fit and a prediction on vectors or sequences that are already in memory, and prints JSON.

use std::error::Error;
use std::fs::{self, File};
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use clap::Parser;
use mercer::{Dataset, Trainer};
use mercer_gram::{Event, Silent};
use mercer_kernels::string::{Alphabet, Gkm, Sequences, StringKernel};
use mercer_kernels::vector::{Linear, Rbf};
use mercer_kernels::{Kernel, Predictor, Samples};
use mercer_multiclass::{Multiclass, Strategy};
use mercer_solver::Solver;
use ndarray::{Array2, Axis};
use sprs::CsMat;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

#[derive(Parser)]
struct Args {
    /// Holds train.f32 and test.f32, rows of little-endian floats, and train.u8 and test.u8, their
    /// classes from 0
    path: PathBuf,
    #[arg(long)]
    c: f64,
    /// Of the RBF kernel; without it the kernel is linear, and the path is a file of LIBSVM's rows in
    /// two classes, which are fitted and then scored
    #[arg(long)]
    gamma: Option<f64>,
    /// The path is a file of DNA instead, with two lines a record and a class at the end of each
    /// header. It is fitted with gkm, and then scored
    #[arg(long, conflicts_with = "gamma")]
    fasta: bool,
    /// Hold no vectors as bits or bytes
    #[arg(long)]
    no_integers: bool,
    /// Time only the fit, through `mercer::Trainer` and on doubles, as the Python package calls it
    #[arg(long, requires = "gamma", conflicts_with = "no_integers")]
    trainer: bool,
    #[arg(long, default_value_t = 1e-3)]
    tolerance: f64,
    #[arg(long, default_value_t = 1_000_000_000)]
    cache_bytes: u64,
    #[arg(long, default_value_t = 1)]
    threads: usize,
}

struct Set<S> {
    x: S,
    classes: Vec<usize>,
}

impl Set<Array2<f32>> {
    /// Reads row by row, so that the peak memory holds the data once.
    fn read(stem: &Path) -> Result<Self> {
        let classes =
            Vec::from_iter(fs::read(stem.with_extension("u8"))?.into_iter().map(usize::from));
        let mut file = File::open(stem.with_extension("f32"))?;
        let width = file.metadata()?.len() as usize / 4 / classes.len().max(1);
        let (mut values, mut row) = (Vec::with_capacity(classes.len() * width), vec![0; 4 * width]);
        for _ in &classes {
            file.read_exact(&mut row)?;
            values.extend(row.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        }
        Ok(Self { x: Array2::from_shape_vec((classes.len(), width), values)?, classes })
    }
}

impl Set<CsMat<f64>> {
    fn from_libsvm(path: &Path) -> Result<Self> {
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        let mut classes = Vec::new();
        for line in fs::read_to_string(path)?.lines() {
            let mut words = line.split_whitespace();
            classes.push(usize::from(words.next().unwrap_or_default().parse::<f64>()? > 0.0));
            for (column, value) in words.filter_map(|word| word.split_once(':')) {
                columns.push(column.parse::<usize>()?);
                values.push(value.parse()?);
            }
            starts.push(columns.len());
        }
        let shape = (classes.len(), columns.iter().max().map_or(0, |last| last + 1));
        Ok(Self { x: CsMat::new(shape, starts, columns, values), classes })
    }
}

impl Set<Sequences> {
    fn from_fasta(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path)?;
        let class = |header: &str| header.rsplit(' ').next().unwrap_or_default().parse();
        let classes = text.lines().step_by(2).map(class).collect::<std::result::Result<_, _>>()?;
        Ok(Self { x: text.lines().skip(1).step_by(2).collect(), classes })
    }
}

fn sparse_rows(x: &CsMat<f64>, rows: &[usize]) -> CsMat<f64> {
    let rows = rows.iter().filter_map(|&i| x.outer_view(i));
    let mut some = CsMat::zero((0, x.cols()));
    some.reserve_nnz(rows.clone().map(|row| row.nnz()).sum());
    rows.fold(some, CsMat::append_outer_csvec)
}

/// `select` copies some of the training rows.
fn measure<S: Samples>(
    args: &Args,
    kernel: &dyn Kernel<S>,
    [train, test]: [Set<S>; 2],
    select: impl Fn(&S, &[usize]) -> S,
) -> Result<serde_json::Value> {
    let classes = train.classes.iter().max().map_or(0, |last| last + 1);
    let note = OnceLock::new();
    let monitor = |event: &Event<'_>| {
        if let Event::Note(text) = event {
            note.get_or_init(|| text.to_string());
        }
        ControlFlow::Continue(())
    };
    let solver = Solver::new().tolerance(args.tolerance).cache_size(args.cache_bytes);
    let machine = Multiclass::new(Strategy::OneVsOne).c(args.c).solver(solver).monitor(&monitor);

    let start = Instant::now();
    let fit = machine.fit(&kernel.gram(&train.x, &Silent)?, &train.classes, classes)?;
    let support = select(&train.x, fit.support_vectors());
    let fit_seconds = start.elapsed().as_secs_f64();

    let start = Instant::now();
    let (rule, mut scores, mut predicted) = (fit.rule(), vec![0.0; classes], Vec::new());
    let predictor = Predictor::new(kernel, &support, fit.expansion())?;
    predictor.for_each_chunk(&test.x, &Silent, |chunk| {
        for values in chunk.chunks(rule.outputs()) {
            predicted.push(rule.decide(values, &mut scores)?.best);
        }
        Result::Ok(())
    })?;
    let predict_seconds = start.elapsed().as_secs_f64();

    let right = predicted.iter().zip(&test.classes).filter(|(a, b)| a == b).count();
    Ok(serde_json::json!({
        "fit": fit_seconds,
        "predict": predict_seconds,
        "objective": fit.objective(),
        "converged": fit.converged(),
        "support": support.count(),
        "accuracy": right as f64 / predicted.len() as f64,
        "note": note.get(),
    }))
}

fn measure_trainer(
    args: &Args,
    gamma: f64,
    [train, _]: [Set<Array2<f32>>; 2],
) -> Result<serde_json::Value> {
    let (width, entries) = (train.x.ncols(), Vec::from_iter(train.x.iter().map(|&x| f64::from(x))));
    let names = (0..=train.classes.iter().copied().max().unwrap_or(0)).map(|at| at.to_string());
    let solver = Solver::new().tolerance(args.tolerance).cache_size(args.cache_bytes);
    let trainer = Trainer::new().kernel(format!("rbf:gamma={gamma}").parse()?);

    let start = Instant::now();
    let data = Dataset::from_rows(width, entries)?.with_classes(names, &train.classes)?;
    let model = trainer.c(args.c).solver(solver).fit(&data, &Silent)?;
    let seconds = start.elapsed().as_secs_f64();
    let biases = Vec::from_iter(model.expansion().outputs().map(|output| output.bias));
    Ok(serde_json::json!({ "fit": seconds, "biases": biases }))
}

fn main() -> Result<()> {
    let args = Args::parse();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads).build()?;
    let sets =
        || Result::Ok([Set::read(&args.path.join("train"))?, Set::read(&args.path.join("test"))?]);
    let facts = pool.install(|| match args.gamma {
        _ if args.fasta => {
            let kernel = StringKernel::builder(Alphabet::dna(), Gkm::default()).build()?;
            let sets = [Set::from_fasta(&args.path)?, Set::from_fasta(&args.path)?];
            measure(&args, &kernel, sets, |x, rows| rows.iter().map(|&i| &x[i]).collect())
        }
        Some(gamma) if args.trainer => measure_trainer(&args, gamma, sets()?),
        Some(gamma) => {
            let kernel = Rbf::new(gamma)?.integer_forms(!args.no_integers);
            measure(&args, &kernel, sets()?, |x, rows| x.select(Axis(0), rows))
        }
        None => {
            let sets = [Set::from_libsvm(&args.path)?, Set::from_libsvm(&args.path)?];
            measure(&args, &Linear::new(), sets, sparse_rows)
        }
    })?;
    println!("{facts}");
    Ok(())
}
