//! `mercer explain`, for a model of sequences.

mod arrays;
mod logos;
mod text;
mod track;

use mercer::{Error, Importances, Mode, Model, Result, Source};

use crate::args::{self, Explain, LetterFormat};
use crate::log::Log;
use crate::outputs::{Format, Outputs, Target};

/// Writes importances in one format.
trait Sink {
    fn add(&mut self, one: &Importances<'_>) -> Result<()>;

    /// Writes what had to wait, and commits.
    fn finish(self: Box<Self>, log: &Log) -> Result<()>;
}

pub fn run(
    args: &Explain,
    model: &Model,
    source: &Source,
    outputs: Outputs,
    output: Target,
    log: &Log,
) -> Result<()> {
    let refuse = |reason: &str| Err(Error::Usage(reason.into()));
    let is_array = matches!(output.format, Format::Npz | Format::Npy);
    let is_gkmexplain = args.letters.to == Some(LetterFormat::Gkmexplain);
    let mode = match (args.letters.mode, is_array) {
        (Some(args::Mode::Hypothetical), _) | (None, true) => Mode::Hypothetical,
        (Some(args::Mode::Ism), _) => Mode::Mutagenesis,
        _ => Mode::Observed,
    };
    if args.top.is_some() && args.cutting.genome.is_none() {
        return refuse("for sequences --top chooses peaks, and needs BED files with --genome");
    }
    if args.letters.one_hot.is_some() && !is_array {
        return refuse("--one-hot applies only with an output of .npz or .npy");
    }
    let holds_one_class = is_array || is_gkmexplain || output.format == Format::BedGraph;
    if holds_one_class && args.class.is_none() && model.multiclass().is_some() {
        return refuse("this format holds one class's importances; choose it with --class");
    }
    let alphabet = model.alphabet().expect("the model takes sequences").clone();
    let mut sink: Box<dyn Sink> = match output.format {
        _ if is_array => Box::new(arrays::Arrays::new(alphabet, args, outputs, output)?),
        _ if is_gkmexplain => Box::new(text::GkmExplain(output)),
        Format::BedGraph => Box::new(track::Track::new(alphabet, mode, output)?),
        Format::Svg => Box::new(logos::Logos::new(alphabet, mode, output)),
        _ => Box::new(text::Table::new(&alphabet, mode, output)),
    };

    let explainer = model.letter_explainer(mode)?;
    let explainer = args.class.iter().try_fold(explainer, |only, name| only.class(name))?;
    explainer.explain_files(source, log, |one| sink.add(one))?;
    sink.finish(log)
}

/// A fault of one record.
fn fault(one: &Importances<'_>, reason: impl std::fmt::Display) -> Error {
    let id: String = one.id.chars().take(120).collect();
    Error::Data(format!("record `{}` {reason}", id.escape_debug()))
}
