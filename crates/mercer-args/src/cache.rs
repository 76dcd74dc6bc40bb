//! The flags of `mercer cache-bench`.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};
use mercer::cache::PolicyKind;
use mercer::{Budget, Result};

use super::fitting::Formulation;
use super::folds::Subset;
use super::input::{Labelled, Reading};
use super::kernel::Kernel;
use super::values::{policies, positive, size};

pub const CACHE_BENCH_EXAMPLES: &str = "\
The table has a row for each policy, cache size, and shrinking on and off. `belady` is the bound: no
policy computes less. A recommendation follows the table.

Examples:
  mercer cache-bench a9a --report cache.html
  mercer cache-bench a9a -C 100 --solver block --shrinking on
  mercer cache-bench proteins.fa --label-from header --kernel mismatch --cache-size 2%,50MB
  Record the requests once, then try policies and sizes with no kernel work:
    mercer cache-bench a9a --repeats 0 --record a9a.csv
    mercer cache-bench --replay a9a.csv --cache-policy lru,hinted --cache-size 0.1%,1%";

#[derive(Args)]
#[command(mut_arg("input", |input| input.required_unless_present("replay")))]
pub struct CacheBench {
    #[arg(short, long, value_name = "FILE", help = super::help::TABLE_OUTPUT)]
    pub output: Option<PathBuf>,
    /// Write JSON, for programs
    #[arg(long)]
    pub json: bool,
    /// Also write a page with the miss curves and the access pattern
    #[arg(long, value_name = "HTML")]
    pub report: Option<PathBuf>,
    /// The solver whose requests for rows are studied
    #[arg(long, value_name = "NAME", default_value = "smo")]
    pub solver: RowSolver,
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(help = format!("The policies to try, with commas: {} [default: all]", policies()))]
    pub cache_policy: Vec<PolicyKind>,
    /// The sizes to try, with commas: in bytes (50MB), or as a share of the whole Gram matrix (5%)
    /// [default: 1%,5%,20% and enough to keep every row that is needed again]
    #[arg(long, value_name = "SIZES", value_delimiter = ',', value_parser = budget)]
    pub cache_size: Vec<Budget>,
    /// Whether the solver sets aside the records that have settled
    #[arg(long, value_name = "WHEN", default_value = "both")]
    pub shrinking: Shrinking,
    /// Time every trial N times; 0 gives the counts alone [default: none, lru and each size's best,
    /// once]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(..=1000))]
    pub repeats: Option<usize>,
    /// Also write the solver's requests, as CSV
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Instead of training, read the requests that --record wrote
    // The options that say how a trace is made do not apply to a recorded one.
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["input", "kernel", "alphabet", "graph", "Text", "Formulation"])]
    #[arg(conflicts_with_all = ["sample", "seed", "Groups", "Reading", "solver", "record", "repeats"])]
    #[arg(conflicts_with_all = ["route", "negative", "label_separator", "id_pattern", "genome"])]
    pub replay: Option<PathBuf>,
    #[command(flatten)]
    pub input: Labelled,
    #[command(flatten)]
    pub kernel: Kernel,
    #[command(flatten)]
    pub problem: Formulation,
    #[command(flatten)]
    pub subset: Subset,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RowSolver {
    /// Asks for two rows in each step
    Smo,
    /// Asks for the rows that changed in each round
    Block,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Shrinking {
    On,
    Off,
    Both,
}

fn budget(text: &str) -> Result<Budget, &'static str> {
    let budget = match text.trim().strip_suffix('%') {
        Some(percent) => positive(percent.trim()).map(|percent| Budget::Share(percent / 100.0)),
        None => size(text.trim()).map(|size| Budget::Bytes(size.as_u64())),
    };
    budget.map_err(|_| "give a size with its unit, such as 50MB, or a share, such as 5%")
}
