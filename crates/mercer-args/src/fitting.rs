//! The flags that say what is learnt, and how it is solved.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use mercer::cache::PolicyKind;
use mercer::{Loss, Task};

use super::folds::{CrossValidation, Subset};
use super::input::{Labelled, Reading};
use super::kernel::Kernel;
use super::values::{not_negative, policies, positive, share, size};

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
    pub validation: CrossValidation,
    #[command(flatten)]
    pub subset: Subset,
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
    /// It also gives LIBSVM's problem, with no weights or cut for a rare class [default: 1; 10 for
    /// lineages and families of proteins; more for a graph; in regression the standard deviation of
    /// the values; `tune` tries several]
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
    /// For svc and svr: an error costs its size (hinge) or its square (squared) [default: hinge;
    /// squared for classes of documents under the rich recipe]
    #[arg(long, value_name = "NAME")]
    pub loss: Option<Loss>,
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
    /// How to split more than two classes into two-class problems [default: ovo for most vectors
    /// and matrices, else ovr; the log says which]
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
        policies()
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
    /// One problem for each class, against all the rest; for peak files, against the others' peaks too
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
