//! The commands that make one model of another.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::input::Reading;

pub const CONVERT_EXAMPLES: &str = "\
LIBSVM's format has no place for a scaler, text labels or one-vs-rest; such a model is refused, with
what to change. The other way needs no conversion: every command takes a LIBSVM or LS-GKM model.

Examples:
  mercer convert heart.model --to libsvm -o heart.libsvm
  svm-predict heart_scale heart.libsvm labels.txt";

pub const REDUCE_EXAMPLES: &str = "\
It prints how the two models agree: on INPUT, which needs no labels, or else on the full model's
support vectors, which are its hardest records.

Examples:
  mercer reduce full.model -o small.model
  mercer reduce full.model test.txt --vectors 500 -o small.model";

#[derive(Args)]
pub struct Convert {
    /// A model of vectors or of a precomputed kernel
    pub model: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    pub to: ModelFormat,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ModelFormat {
    /// What svm-predict reads
    Libsvm,
}

#[derive(Args)]
pub struct Reduce {
    /// A model from `mercer train`, LIBSVM or LS-GKM
    pub model: PathBuf,
    /// Records on which to compare the two models; they have no part in the reduction
    pub input: Vec<PathBuf>,
    /// Where to save the smaller model
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// How many support vectors to keep [default: a tenth; for a classifier, doubled until 95% of
    /// the full model's support vectors keep their labels]
    #[arg(long, value_name = "N")]
    pub vectors: Option<NonZeroUsize>,
    /// Print the agreement as JSON, for programs
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}
