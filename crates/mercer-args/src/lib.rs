#![doc = include_str!("../README.md")]
#![allow(missing_docs, reason = "clap would show a doc comment as help")]

mod brief;
mod cache;
mod explain;
mod fitting;
mod flags;
mod folds;
mod generate;
mod help;
mod input;
mod kernel;
mod lineages;
mod models;
mod motifs;
mod optional_input;
mod regions;
mod report;
mod scan;
mod select;
mod settings;
mod shell;
mod values;
mod variants;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use folds::{Groups, Subset};
use help::*;
use input::{Labelled, Reading};
use kernel::Kernel;
use values::{count_or_all, finite, up_to};

pub use cache::{CacheBench, RowSolver, Shrinking};
pub use explain::{LetterFormat, Mode, WeightFormat};
pub use fitting::{Fitting, Formulation, Multiclass, Solver, Training};
pub use flags::{option, quoted, spell, usage};
pub use lineages::{Confidence, LineageFormat};
pub use models::{Convert, ModelFormat, Reduce};
pub use motifs::{MotifChoice, Motifs, Naming, Sites};
pub use regions::{Negatives, NegativesFormat};
pub use report::Report;
pub use scan::Scan;
pub use select::{Cv, Results, Tune};
pub use shell::{Completions, Manual};
pub use variants::Variants;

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
        let arguments = Vec::from_iter(arguments);
        // Shortening the help takes milliseconds, so it waits until there may be some to show.
        Self::try_parse_from(&arguments).or_else(|_| {
            let command = Self::command().mut_subcommands(brief::shorten);
            Self::from_arg_matches(&command.try_get_matches_from(&arguments)?)
        })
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
    #[command(after_help = select::CV_EXAMPLES)]
    Cv(Box<Cv>),
    /// Find the best kernel and C by cross-validation, and train with them
    #[command(after_help = select::TUNE_EXAMPLES)]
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
    /// Find the motifs that a model of sequences has learnt, and name them
    #[command(after_help = motifs::MOTIFS_EXAMPLES)]
    Motifs(Box<Motifs>),
    /// Find where those motifs occur, with the strand and the importance of each site, as BED
    #[command(after_help = motifs::SITES_EXAMPLES)]
    Sites(Sites),
    /// Draw background regions that match peaks, or shuffle sequences
    #[command(after_help = regions::NEGATIVES_EXAMPLES)]
    Negatives(Negatives),
    /// Tell how much each variant changes the score
    #[command(after_help = variants::VARIANTS_EXAMPLES, override_usage = variants::VARIANTS_USAGE)]
    Variants(Variants),
    /// Score windows along whole chromosomes, as a bedGraph or bigWig
    #[command(after_help = scan::SCAN_EXAMPLES)]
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
    #[command(after_help = cache::CACHE_BENCH_EXAMPLES)]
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

#[derive(Args)]
pub struct Predict {
    /// A model from `mercer train`, LIBSVM or LS-GKM
    pub model: PathBuf,
    /// Records of the kind that it was trained on, plain or compressed; `-` is standard input.
    /// A model of a graph needs none: it then classifies every node
    pub input: Vec<PathBuf>,
    #[arg(short, long, value_name = "FILE", help = TABLE_OUTPUT)]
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
    pub confidence: Confidence,
    /// For lineages: write another program's table
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<LineageFormat>,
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
    #[arg(short, long, value_name = "FILE", help = TABLE_OUTPUT)]
    pub output: Option<PathBuf>,
    /// Write JSON, for programs
    #[arg(long)]
    pub json: bool,
    /// Judge the labels that `predict --threshold` would give [default: the model's threshold]
    #[arg(long, value_name = "T", allow_hyphen_values = true, value_parser = finite)]
    pub threshold: Option<f64>,
    #[command(flatten)]
    pub confidence: Confidence,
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
    #[arg(short, long, value_name = "FILE", help = TABLE_OUTPUT)]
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
    /// Write here instead of to standard output: TSV, or by the ending .csv, .json, .jsonl or .svg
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
    /// sequences also .npz, .npy, .bedgraph, .bw or .svg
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
