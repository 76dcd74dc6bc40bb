//! The flags that say which records are used, and how they are split.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use mercer::{Folding, Result, Source};

use super::values::{finite, share};
use crate::flags::usage;

#[derive(Args)]
#[command(next_help_heading = "Cross-validation")]
pub struct CrossValidation {
    /// Fit probabilities, by cross-validation; scores are then log-odds
    #[arg(long)]
    pub probability: bool,
    /// Fit, by cross-validation, the threshold at which this share of the calls are right, such as
    /// 0.95. With more than two classes, records under it are `unassigned`
    #[arg(long, value_name = "P", allow_negative_numbers = true, value_parser = share)]
    pub target_precision: Option<f64>,
    /// The decision value at which two classes part; it is taken off the scores [default: 0, but
    /// fitted by cross-validation for one class, and without -C for a rare class]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, value_parser = finite)]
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
    /// Copies, overlapping sequences and proteins of 90% identity share a fold too, unless this is
    /// `none`, or another identity such as 40% [default: overlap, which is those alone]
    #[arg(long, value_name = "chromosome|COLUMN|TABLE|N%|overlap|none")]
    pub groups: Option<String>,
    /// Use only these groups, such as chr1,chr3; without --groups, they are chromosomes
    #[arg(long, value_name = "GROUPS", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Leave these groups out, to test on them later
    #[arg(long, value_name = "GROUPS", value_delimiter = ',')]
    pub exclude: Vec<String>,
}

impl CrossValidation {
    /// Tells the source of a table of folds.
    pub fn apply(&self, source: Source, seed: u64) -> Result<(Source, Folding)> {
        let text = self.folds.as_deref().map(Path::to_string_lossy).unwrap_or_default();
        let (source, folding) = match (&self.folds, text.parse()) {
            (None, _) => (source, Folding::new()),
            (_, Ok(count)) => (source, Folding::count(count)),
            _ if text.eq_ignore_ascii_case("loo") => (source, Folding::leave_one_out()),
            (Some(path), _) if is_file(path) => (source.folds_from_table(path), Folding::given()),
            _ => {
                return Err(usage(format!(
                    "--folds takes a number, `loo` or a table, but there is no file `{text}`"
                )));
            }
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
            _ if self.identity().is_some() => source,
            Some(path) if is_file(Path::new(path)) => source.groups_from_table(path),
            Some("chromosome") => source.groups_from_chromosomes(),
            Some(column) => source.group_column(column),
        }
    }

    pub fn fold(&self, folding: Folding) -> Folding {
        let folding = self.identity().into_iter().fold(folding, Folding::identity);
        if self.groups.as_deref() == Some("none") { folding.ungrouped() } else { folding }
    }

    fn identity(&self) -> Option<f64> {
        let percent: f64 = self.groups.as_ref()?.strip_suffix('%')?.trim().parse().ok()?;
        Some(percent / 100.0)
    }

    /// Refuses a `--groups` that would have no effect in a command without folds.
    pub fn refuse_if_idle(&self) -> Result<()> {
        let chooses = !self.only.is_empty() || !self.exclude.is_empty();
        if chooses || self.groups.as_ref().is_none_or(|own| own == "none") {
            return Ok(());
        }
        Err(usage(
            "--groups applies only with --only or --exclude, or where there is cross-validation",
        ))
    }
}

/// A pipe counts, and so does standard input.
fn is_file(path: &Path) -> bool {
    path == Path::new("-") || (path.exists() && !path.is_dir())
}
