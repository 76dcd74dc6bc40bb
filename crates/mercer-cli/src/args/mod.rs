//! The command line, and its help.

mod brief;
mod cache;
mod explain;
mod help;
mod input;
mod kernel;
mod models;
mod regions;
mod report;
mod select;
mod shell;
mod variants;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use mercer::Task;
use mercer::cache::PolicyKind;

use cache::CACHE_BENCH_EXAMPLES;
pub use cache::{CacheBench, RowSolver, Shrinking};
pub use explain::{LetterFormat, Mode, MotifFormat, Motifs, WeightFormat};
use help::*;
use input::{Labelled, Reading};
use kernel::Kernel;
pub use models::{Convert, ModelFormat, Reduce};
pub use regions::{Negatives, NegativesFormat};
pub use report::Report;
use select::{CV_EXAMPLES, Groups, Judging, Subset, TUNE_EXAMPLES};
pub use select::{Cv, Results, Tune};
pub use shell::{Completions, Manual};
pub use variants::{Scan, Variants};

/// Classify DNA, RNA, proteins, text, networks and vectors with support vector machines
#[derive(Parser)]
#[command(name = "mercer", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = up_to::<1024>)]
    pub threads: Option<NonZeroUsize>,
    /// Show only warnings and errors: no log, no progress bar
    #[arg(short, long, global = true, help_heading = "General")]
    pub quiet: bool,
}

impl Cli {
    /// The error also carries the help or the version, if the arguments ask for it.
    pub fn read(arguments: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        let command = Self::command().mut_subcommands(brief::shorten);
        Self::from_arg_matches(&command.try_get_matches_from(arguments)?)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Learn a model from records whose classes or values are known
    #[command(after_help = TRAIN_EXAMPLES)]
    Train(Box<Train>),
    /// Give each record a class and a score, or a value
    #[command(after_help = PREDICT_EXAMPLES)]
    Predict(Predict),
    /// Measure a model on records whose classes or values are known
    #[command(after_help = EVAL_EXAMPLES)]
    Eval(Eval),
    /// Estimate how well a model will do on new records, by cross-validation
    #[command(after_help = CV_EXAMPLES)]
    Cv(Box<Cv>),
    /// Find the best kernel and C by cross-validation, and train with them
    #[command(after_help = TUNE_EXAMPLES)]
    Tune(Box<Tune>),
    /// Show a model's settings, its margin, reasons to doubt it, and suspect records
    #[command(after_help = INSPECT_EXAMPLES)]
    Inspect(Inspect),
    /// Draw a model, and how well it does, on one HTML page
    #[command(after_help = report::REPORT_EXAMPLES)]
    Report(Box<Report>),
    /// List each class's strongest terms or words
    #[command(after_help = WEIGHTS_EXAMPLES)]
    Weights(Weights),
    /// Show which letters of each sequence, or terms of each document, decided its score
    #[command(after_help = EXPLAIN_EXAMPLES)]
    Explain(Explain),
    /// Find the motifs that a model of sequences has learnt
    #[command(after_help = explain::MOTIFS_EXAMPLES)]
    Motifs(Motifs),
    /// Draw background regions that match peaks, or shuffle sequences
    #[command(after_help = regions::NEGATIVES_EXAMPLES)]
    Negatives(Negatives),
    /// Tell how much each variant changes the score
    #[command(after_help = variants::VARIANTS_EXAMPLES, override_usage = variants::VARIANTS_USAGE)]
    Variants(Variants),
    /// Score windows along whole chromosomes, as a bedGraph
    #[command(after_help = variants::SCAN_EXAMPLES)]
    Scan(Scan),
    /// Write the kernel's value for each pair of records, or check that it is a kernel
    #[command(after_help = GRAM_EXAMPLES)]
    Gram(Gram),
    /// Write each record's feature vector, in LIBSVM format
    #[command(after_help = FEATURES_EXAMPLES)]
    Features(Features),
    /// Write a model in LIBSVM's format
    #[command(after_help = models::CONVERT_EXAMPLES)]
    Convert(Convert),
    /// Make a model with fewer support vectors, which predicts faster
    #[command(after_help = models::REDUCE_EXAMPLES)]
    Reduce(Reduce),
    /// Find which cache policy, and how much memory, a problem needs
    #[command(after_help = CACHE_BENCH_EXAMPLES)]
    CacheBench(Box<CacheBench>),
    /// Write a script with which a shell completes commands and options
    #[command(after_help = shell::COMPLETIONS_EXAMPLES)]
    Completions(Completions),
    /// Write the manual pages, for `man`
    #[command(after_help = shell::MANUAL_EXAMPLES)]
    Manual(Manual),
}

#[derive(Args)]
pub struct Train {
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    #[command(flatten)]
    pub fitting: Fitting,
}

/// What `train`, `cv` and `tune` share.
#[derive(Args)]
pub struct Fitting {
    #[command(flatten)]
    pub input: Labelled,
    /// Which of two classes gets the scores above zero [default: the later in sorted order]
    #[arg(long, value_name = "NAME", conflicts_with = "positive", allow_negative_numbers = true)]
    #[arg(help_heading = "Classes")]
    pub positive_label: Option<String>,
    #[command(flatten)]
    pub kernel: Kernel,
    #[command(flatten)]
    pub training: Training,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub subset: Subset,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Predict {
    /// A model from `mercer train`, LIBSVM or LS-GKM
    pub model: PathBuf,
    /// Records of the kind that it was trained on, plain or compressed; `-` is standard input.
    /// A model of a graph needs none: it then classifies every node
    pub input: Vec<PathBuf>,
    /// Write here instead of to standard output: TSV, or by the ending .csv, .json or .jsonl
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Call a record positive above this score instead of 0; with more than two classes, call it
    /// `unassigned` if its best score is under this [default: the model's, from --target-precision]
    #[arg(long, value_name = "T", allow_hyphen_values = true, value_parser = finite)]
    pub threshold: Option<f64>,
    /// Add a column with the score of each class
    #[arg(long)]
    pub all_scores: bool,
    /// Add a column with the probability of each class; the model needs --probability
    #[arg(long, conflicts_with = "all_scores")]
    pub all_probabilities: bool,
    #[command(flatten)]
    pub peaks: regions::Peaks,
    #[command(flatten)]
    pub groups: Groups,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Eval {
    /// A model from `mercer train`, LIBSVM or LS-GKM
    pub model: PathBuf,
    /// Write here instead of to standard output: TSV, or by the ending .csv, .json or .jsonl
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write JSON, for programs
    #[arg(long)]
    pub json: bool,
    /// Judge the labels that `predict --threshold` would give [default: the model's threshold]
    #[arg(long, value_name = "T", allow_hyphen_values = true, value_parser = finite)]
    pub threshold: Option<f64>,
    #[command(flatten)]
    pub input: Labelled,
    #[command(flatten)]
    pub subset: Subset,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Inspect {
    /// A model from `mercer train`, LIBSVM or LS-GKM
    pub model: PathBuf,
    /// Write here instead of to standard output: TSV, or by the ending .csv, .json or .jsonl
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write JSON, for programs
    #[arg(long)]
    pub json: bool,
    /// List the training records that the model rests on, with their weight (alpha) and slack:
    /// 0 on the margin, up to 1 inside it, above 1 misclassified
    #[arg(long, conflicts_with = "json")]
    pub support_vectors: bool,
    /// How many of the records most likely to be mislabelled to list, or `all`
    #[arg(long, value_name = "N", default_value = "10", value_parser = count_or_all)]
    #[arg(conflicts_with = "support_vectors")]
    pub top: usize,
}

#[derive(Args)]
pub struct Weights {
    /// A model of sequences, documents or vectors, from `mercer train`
    pub model: PathBuf,
    /// Write here instead of to standard output: TSV, or by the ending .csv, .json or .jsonl
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// How many terms to list for each class, or `all` [default: 20]
    #[arg(long, value_name = "N", value_parser = count_or_all)]
    pub top: Option<usize>,
    /// The format [default: by the output's ending, else tsv]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<WeightFormat>,
    /// List only this class
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    pub class: Option<String>,
}

#[derive(Args)]
pub struct Explain {
    /// A model of sequences, documents or vectors, from `mercer train`
    pub model: PathBuf,
    /// Records of the kind that it was trained on; `-` is standard input
    #[arg(required = true)]
    pub input: Vec<PathBuf>,
    /// Write here instead of to standard output: TSV, or by the ending .csv, .json or .jsonl; for
    /// sequences also .npz, .npy, .bedgraph or .svg
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// How many terms to list for each document and class, or `all` [default: 10]. With --genome,
    /// use only the N peaks with the highest scores
    #[arg(long, value_name = "N", value_parser = count_or_all)]
    pub top: Option<usize>,
    /// Explain the score of this class [default: each label that the record gets; for sequences of
    /// two classes, the positive one]
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    pub class: Option<String>,
    #[command(flatten)]
    pub letters: explain::Letters,
    #[command(flatten)]
    pub cutting: regions::Cutting,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Gram {
    /// Sequences, documents, nodes or vectors, one for each row of the matrix; `-` is standard input
    #[arg(required = true)]
    pub input: Vec<PathBuf>,
    /// The training records, one for each column; may be repeated [default: INPUT itself]
    #[arg(long, value_name = "INPUT")]
    pub against: Vec<PathBuf>,
    /// The column of a table's labels, which is no feature [default: one with a name like `label`]
    #[arg(long, value_name = "COLUMN")]
    pub label_column: Option<String>,
    /// Write here instead of to standard output: TSV, or by the ending .npy, .csv, .json or .jsonl
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Instead of the matrix, say whether it is symmetric and has no negative eigenvalue, and exit
    /// with status 1 if not. INPUT may be a matrix of your own
    #[arg(long, conflicts_with = "against")]
    pub check: bool,
    /// With --check, write JSON, for programs
    #[arg(long, requires = "check", conflicts_with = "against")]
    pub json: bool,
    #[command(flatten)]
    pub kernel: Kernel,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Features {
    /// Use this model's kernel, and the columns that occur in its support vectors
    #[arg(long, conflicts_with_all = ["kernel", "scale", "alphabet", "graph", "Text"])]
    pub model: Option<PathBuf>,
    /// Write here instead of to standard output, in LIBSVM format
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Where to write the table of the columns' names [default with -o FILE: FILE.names]
    #[arg(long, value_name = "FILE")]
    pub names: Option<PathBuf>,
    #[command(flatten)]
    pub input: Labelled,
    #[command(flatten)]
    pub kernel: Kernel,
    #[command(flatten)]
    pub reading: Reading,
}

/// Which problem is solved, and how closely.
#[derive(Args)]
#[command(next_help_heading = "Training")]
pub struct Formulation {
    /// What to learn: classes (svc, nu-svc), numbers (svr, nu-svr), or what the records are like,
    /// to find those that are not (one-class) [default: svc]
    #[arg(long, value_name = "NAME")]
    pub task: Option<Task>,
    /// The cost of a training error: larger fits the training records more closely.
    /// It also gives LIBSVM's
    /// problem, with no weights or cut for a rare class [default: 1; more for a graph; in regression
    /// the standard deviation of the values; `tune` tries several]
    #[arg(short = 'C', short_alias = 'c', value_name = "COST")]
    #[arg(allow_negative_numbers = true, value_parser = positive)]
    pub c: Option<f64>,
    /// In place of -C: minimise L·|w|² plus the mean loss, which is C = 1/(2·L·records)
    #[arg(long, value_name = "L", conflicts_with = "c")]
    #[arg(allow_negative_numbers = true, value_parser = positive)]
    pub lambda: Option<f64>,
    /// For nu-svc, nu-svr and one-class: at most this share of the records are training errors, and
    /// at least this share are support vectors [default: 0.5]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, value_parser = share)]
    pub nu: Option<f64>,
    /// For svr: the largest error that costs nothing, in the values' units [default: a tenth of
    /// their standard deviation; with -C, 0.1 unless that is more than the deviation]
    #[arg(long, value_name = "E", allow_negative_numbers = true, value_parser = not_negative)]
    pub epsilon: Option<f64>,
    /// Allow no training error, and fail if no plane separates the classes
    #[arg(long)]
    pub hard_margin: bool,
    /// For svc and svr: leave out the constant term, so that the plane passes through the origin
    #[arg(long)]
    pub no_bias: bool,
    /// Multiply C for a class, with NAME=WEIGHT (may be repeated); or `balanced`, which makes
    /// small classes count as much as large ones [default: those that find a rare class best; with
    /// -C, none]
    #[arg(long, value_name = "WEIGHTS", allow_hyphen_values = true)]
    pub class_weight: Vec<String>,
    /// Multiply C for each record: a table with two columns, id and weight
    #[arg(long, value_name = "TABLE")]
    pub sample_weights: Option<PathBuf>,
    /// How to split more than two classes into two-class problems [default: ovo for vectors
    /// and matrices, else ovr]
    #[arg(long, value_name = "SCHEME")]
    pub multiclass: Option<Multiclass>,
    /// Stop when the optimality conditions hold to within this [default: 0.001; in regression
    /// without -C, so many standard deviations of the values]
    #[arg(long, value_name = "T")]
    #[arg(allow_negative_numbers = true, value_parser = positive)]
    pub tolerance: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Training")]
pub struct Training {
    #[command(flatten)]
    pub problem: Formulation,
    /// The method; all reach the same answer
    #[arg(long, value_name = "NAME", default_value = "auto")]
    pub solver: Solver,
    /// The memory that the solver may use besides the data, such as 2GB
    #[arg(long, value_name = "SIZE", default_value = "500MB", value_parser = size)]
    pub cache_size: ByteSize,
    #[arg(long, value_name = "NAME", help = format!(
        "Use smo unless --solver is block, and put its rows under one of the policies {}. \
         `mercer cache-bench` compares them",
        cache::policies()
    ))]
    pub cache_policy: Option<PolicyKind>,
    /// Use smo or block, and keep every record in play to the end
    #[arg(long)]
    pub no_shrinking: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Multiclass {
    /// One problem for each pair of classes
    Ovo,
    /// One problem for each class, against all the rest
    Ovr,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Solver {
    /// The one that should be faster
    Auto,
    /// Two records at a time, on cached rows; works with every kernel
    Smo,
    /// Hundreds of records at a time; for large tables, and works with every kernel
    Block,
    /// All records at once; for large sets, with word and linear kernels
    MatrixFree,
    /// One record at a time; for text and other wide data, with the linear kernel
    Coordinate,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("it must be a number")
}

fn count_or_all(text: &str) -> Result<usize, &'static str> {
    match text {
        "all" => Ok(usize::MAX),
        _ => text.parse().map(NonZeroUsize::get).map_err(|_| "give a number above zero, or `all`"),
    }
}

fn up_to<const MOST: usize>(text: &str) -> Result<NonZeroUsize, String> {
    let count = text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= MOST);
    count.ok_or_else(|| format!("give a number from 1 to {MOST}"))
}

fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|&value| value > 0.0).ok_or("it must be a number above zero")
}

fn not_negative(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|&value| value >= 0.0).ok_or("it must be a number, zero or more")
}

fn share(text: &str) -> Result<f64, &'static str> {
    positive(text).ok().filter(|&value| value <= 1.0).ok_or("it must be above 0 and at most 1")
}

/// LIBSVM's users would take a bare number for megabytes, and others for bytes.
fn size(text: &str) -> Result<ByteSize, &'static str> {
    let has_unit = text.ends_with(char::is_alphabetic);
    text.parse().ok().filter(|_| has_unit).ok_or("give a size with its unit, such as 500MB or 2GB")
}
