//! The flags that ask for a page.

use std::path::PathBuf;

use clap::Args;
use mercer::{Model, Result, Source};

use super::folds::Subset;
use super::input::{Labelled, Reading};
use super::motifs::Naming;
use super::optional_input::optional_source;

pub const REPORT_EXAMPLES: &str = "\
The page is one file that works offline and prints well. Without INPUT it shows what the model alone
can tell. With INPUT, whose classes are given as for `mercer eval`, it also shows how well the model
does; use records that it was not trained on.

Examples:
  mercer report tf.model --database jaspar.meme -o tf.html
  mercer report tf.model --positive test.bound.fa --negative test.unbound.fa -o tf.html
  mercer report taxa.model test.fa -o taxa.html --svg plots";

#[derive(Args)]
// The model is always given, so the input never has to be.
#[command(mut_arg("input", |input| input.required_unless_present("model")))]
pub struct Report {
    /// A model from `mercer train`, LIBSVM or LS-GKM
    pub model: PathBuf,
    /// Where to save the page
    #[arg(short, long, value_name = "HTML")]
    pub output: PathBuf,
    /// Also save each plot as an SVG file in this folder
    #[arg(long, value_name = "FOLDER")]
    pub svg: Option<PathBuf>,
    #[command(flatten)]
    pub confidence: super::Confidence,
    #[command(flatten)]
    pub naming: Naming,
    #[command(flatten)]
    pub input: Labelled,
    #[command(flatten)]
    pub subset: Subset,
    #[command(flatten)]
    pub reading: Reading,
}

/// For a command whose main result is something else.
#[derive(Args)]
pub struct Page {
    /// Also draw the results on one HTML page
    #[arg(long, value_name = "HTML")]
    pub report: Option<PathBuf>,
    /// With --report, also save each plot as an SVG file in this folder
    #[arg(long, value_name = "FOLDER", requires = "report")]
    pub svg: Option<PathBuf>,
}

impl Report {
    /// The labelled records, if any are given.
    pub fn source(&self, model: Option<&Model>) -> Result<Option<Source>> {
        optional_source(model, &self.input, &self.subset, &self.reading)
    }
}
