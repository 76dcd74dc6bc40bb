//! The flags that choose records, folds and models.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{ArgAction, Args};
use mercer::select::Metric;
use mercer::{Error, Folding, Grid, Result, Source};

use super::Fitting;

pub const CV_EXAMPLES: &str = "\
The records are split into folds. Each fold is scored by a model that was trained on the others.
Related records in different folds make the figures too good. Copies and overlapping sequences share
a fold by themselves; keep others together with --groups.

Examples:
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
    /// Write here instead of to standard output: TSV, or by the ending .csv, .json or .jsonl
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub results: Results,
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
    #[arg(long, value_name = "KEY=V,V")]
    pub grid: Vec<Grid>,
    /// Try only N points for each kernel, drawn at random from finer grids
    #[arg(long, value_name = "N")]
    pub random: Option<NonZeroUsize>,
    /// Repeat the search inside each fold, for a figure that choosing has not flattered; takes
    /// about five times as long
    #[arg(long)]
    pub nested: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Cross-validation")]
pub struct Judging {
    /// Fit probabilities, by cross-validation; scores are then log-odds
    #[arg(long)]
    pub probability: bool,
    /// Fit, by cross-validation, the threshold at which this share of the calls are right, such as
    /// 0.95. With more than two classes, records under it are `unassigned`
    #[arg(long, value_name = "P", allow_negative_numbers = true, value_parser = share)]
    pub target_precision: Option<f64>,
    /// The decision value at which two classes part; it is taken off the scores [default: 0, but
    /// fitted by cross-validation for one class, and without -C for a rare class]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, value_parser = super::finite)]
    pub cut: Option<f64>,
    /// How many folds; `loo` to leave out one record or group at a time; or a table of id and
    /// fold, in which the fold `train` is never held out [default: 5, or as many as there can be]
    #[arg(long, value_name = "N|loo|TABLE")]
    pub folds: Option<PathBuf>,
    /// Split so many times, each time differently [default: 1]
    #[arg(long, value_name = "N")]
    pub repeats: Option<NonZeroUsize>,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing records")]
pub struct Subset {
    #[command(flatten)]
    pub groups: Groups,
    /// Use a random sample of N records, in which each class has one and then its share
    #[arg(long, value_name = "N")]
    pub sample: Option<NonZeroUsize>,
    /// Another number gives another sample, other folds and other negatives
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing records")]
pub struct Groups {
    /// Records that belong together, and so share a fold: `chromosome`, from ids such as
    /// chr1:100-200; a column of the input; or a table of id and group, such as MMseqs2's clusters.
    /// Copies and overlapping sequences share a fold too, unless this is `none` [default: overlap,
    /// which is those alone]
    #[arg(long, value_name = "chromosome|COLUMN|TABLE|overlap|none")]
    pub groups: Option<String>,
    /// Use only these groups, such as chr1,chr3; without --groups, they are chromosomes
    #[arg(long, value_name = "GROUPS", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Leave these groups out, to test on them later
    #[arg(long, value_name = "GROUPS", value_delimiter = ',')]
    pub exclude: Vec<String>,
}

impl Judging {
    /// Tells the source of a table of folds.
    pub fn apply(&self, source: Source, seed: u64) -> Result<(Source, Folding)> {
        let text = self.folds.as_deref().map(Path::to_string_lossy);
        let (source, folding) = match (&self.folds, text.as_deref().unwrap_or_default()) {
            (None, _) => (source, Folding::new()),
            (_, text) if text.eq_ignore_ascii_case("loo") => (source, Folding::leave_one_out()),
            (Some(path), text) => match text.parse() {
                Ok(count) => (source, Folding::count(count)),
                _ if is_file(path) => (source.folds_from_table(path), Folding::given()),
                _ => {
                    return Err(Error::Usage(format!(
                        "--folds takes a number, `loo` or a table, but there is no file `{text}`"
                    )));
                }
            },
        };
        Ok((source, folding.repeats(self.repeats.map_or(1, NonZeroUsize::get)).seed(seed)))
    }
}

impl Subset {
    pub fn apply(&self, source: Source) -> Source {
        let source = self.groups.apply(source);
        self.sample.iter().fold(source, |source, size| source.sample(size.get(), self.seed))
    }
}

impl Groups {
    pub fn apply(&self, source: Source) -> Source {
        let source = self.only.iter().map(|name| name.trim()).fold(source, Source::only);
        let source = self.exclude.iter().map(|name| name.trim()).fold(source, Source::exclude);
        match self.groups.as_deref() {
            None | Some("overlap" | "none") => source,
            Some(path) if is_file(Path::new(path)) => source.groups_from_table(path),
            Some("chromosome") => source.groups_from_chromosomes(),
            Some(column) => source.group_column(column),
        }
    }

    pub fn fold(&self, folding: Folding) -> Folding {
        if self.groups.as_deref() == Some("none") { folding.ungrouped() } else { folding }
    }

    /// For a command that makes no folds.
    pub fn refuse_if_idle(&self) -> Result<()> {
        if self.groups.as_ref().is_none_or(|own| own == "none")
            || !self.only.is_empty()
            || !self.exclude.is_empty()
        {
            return Ok(());
        }
        Err(Error::Usage(
            "--groups applies only with --only or --exclude, or where there is cross-validation"
                .into(),
        ))
    }
}

/// A pipe counts, and so does standard input.
fn is_file(path: &Path) -> bool {
    path == Path::new("-") || (path.exists() && !path.is_dir())
}

fn share(text: &str) -> Result<f64, &'static str> {
    let value = super::positive(text).ok().filter(|&value| value <= 1.0);
    value.ok_or("it must be above 0 and at most 1, such as 0.95")
}
