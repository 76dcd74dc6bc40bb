//! The flags that choose records, folds and models.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgAction, Args};
use mercer::Grid;
use mercer::select::Metric;

use super::fitting::Fitting;
use crate::flags::spell;

pub const CV_EXAMPLES: &str = "\
The records are split into folds. Each fold is scored by a model that was trained on the others.
Related records in different folds make the figures too good. Copies and overlapping sequences share
a fold by themselves; keep others together with --groups.

Examples:
  mercer cv reviews.csv --label-column stars
  mercer cv --positive bound.fa --negative unbound.fa --groups chromosome
  mercer cv proteins.fa --label-from header --groups clusters.tsv --predictions held-out.tsv
  mercer cv news/ --top-terms 1000 --folds 10 --repeats 3 --json";

pub const TUNE_EXAMPLES: &str = "\
With no option, it tries a few kernels that suit the input, with a few values of their main key and
of C, and goes further where the best value is at an edge. It keeps what `mercer train` would choose
unless a trial is better by more than the noise of the folds. The table lists every trial.
The winner's figure is a little too good, as it was chosen for it: report the one from --nested, or
from `mercer eval` on other records. For a quick look at a large input, add --sample 5000.

Examples:
  mercer tune --positive bound.fa --negative unbound.fa --groups chromosome -o tf.model
  mercer tune 16s.fa --label-from header --target-precision 0.98 -o genus.model
  mercer tune families.fa --label-from header --kernel spectrum --kernel mismatch --grid k=3..5
  mercer tune heart_scale --grid C=0.1..1000 --grid gamma=1e-4..1 --random 30 --nested";

#[derive(Args)]
pub struct Cv {
    #[arg(short, long, value_name = "FILE", help = super::help::TABLE_OUTPUT)]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub results: Results,
    #[command(flatten)]
    pub confidence: super::Confidence,
    #[command(flatten)]
    pub fitting: Fitting,
}

#[derive(Args)]
#[command(mut_arg("kernel", |kernel| kernel.action(ArgAction::Append)))]
pub struct Tune {
    /// Train the winner on all the records, and save it here. A name that ends in .tsv, .csv,
    /// .json or .jsonl takes the trials instead
    #[arg(short, long, value_name = "MODEL")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub results: Results,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub fitting: Fitting,
}

#[derive(Args)]
pub struct Results {
    /// Write JSON, for programs
    #[arg(long)]
    pub json: bool,
    /// The figure to go by: auroc, mcc, balanced_accuracy, macro_f1 (if small classes matter),
    /// accuracy, auprc (if positives are rare), roc50, micro_f1 or break_even; for regression rmse,
    /// r2, mae, pearson or spearman [default: auroc for two classes; for more, mcc in `cv` and
    /// accuracy in `tune`; break_even for several labels a record; rmse for regression]
    #[arg(long, value_name = "NAME")]
    pub metric: Option<Metric>,
    /// Write each record's fold, true class and held-out prediction to this table: TSV, or by the
    /// ending .csv, .json or .jsonl
    #[arg(long, value_name = "FILE")]
    pub predictions: Option<PathBuf>,
    #[command(flatten)]
    pub page: super::report::Page,
}

#[derive(Args)]
#[command(next_help_heading = "Search (--kernel may be repeated)")]
pub struct Search {
    /// Values to try, such as C=0.1,1,10 or k=4..8; may be repeated. The key is C, lambda, nu,
    /// epsilon, a kernel's key (gkm.l in a sum), or class_weight=equal,balanced. Only these keys
    /// then vary, and C (or nu, where there is no C)
    #[arg(long, value_name = "KEY=V,V", value_parser = |text: &str| text.parse::<Grid>().map_err(spell))]
    pub grid: Vec<Grid>,
    /// Try only N points for each kernel, drawn at random from finer grids
    #[arg(long, value_name = "N")]
    pub random: Option<NonZeroUsize>,
    /// Repeat the search inside each fold, for a figure that choosing has not flattered; takes
    /// about five times as long
    #[arg(long)]
    pub nested: bool,
}
