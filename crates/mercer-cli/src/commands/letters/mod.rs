//! `mercer explain`, for a model of sequences.

mod arrays;
mod logos;
mod text;
mod track;

use mercer::io::Output;
use mercer::{Error, Importances, Mode, Model, Result, Source};

use crate::args::{self, Explain, LetterFormat};
use crate::log::Log;

/// Writes importances in one format.
trait Sink {
    fn add(&mut self, one: &Importances<'_>, output: &mut Output) -> Result<()>;

    /// Writes what had to wait, and commits.
    fn finish(self: Box<Self>, output: Output, log: &Log) -> Result<()>;
}

pub fn run(
    args: &Explain,
    model: &Model,
    source: &Source,
    mut output: Output,
    log: &Log,
) -> Result<()> {
    let refuse = |reason: &str| Err(Error::Usage(reason.into()));
    let format = args.letters.format(args.output.as_deref());
    let mode = match (args.letters.mode, format) {
        (Some(args::Mode::Hypothetical), _) | (None, LetterFormat::Npz) => Mode::Hypothetical,
        (Some(args::Mode::Ism), _) => Mode::Mutagenesis,
        _ => Mode::Observed,
    };
    if args.top.is_some() && args.cutting.genome.is_none() {
        return refuse("for sequences --top chooses peaks, and needs BED files with --genome");
    }
    if args.letters.one_hot.is_some() && format != LetterFormat::Npz {
        return refuse("--one-hot applies only with --to npz");
    }
    let names_classes = matches!(format, LetterFormat::Tsv | LetterFormat::Svg);
    if !names_classes && args.class.is_none() && model.multiclass().is_some() {
        return refuse("this format holds one class's importances; choose it with --class");
    }
    let alphabet = model.alphabet().expect("the model takes sequences").clone();
    let mut sink: Box<dyn Sink> = match format {
        LetterFormat::Tsv => Box::new(text::Table::new(&alphabet, mode)),
        LetterFormat::Gkmexplain => Box::new(text::GkmExplain),
        LetterFormat::Npz => Box::new(arrays::Arrays::new(alphabet, args, source)?),
        LetterFormat::Bedgraph => Box::new(track::Track::new(alphabet, mode)?),
        LetterFormat::Svg => Box::new(logos::Logos::new(alphabet, mode)),
    };

    let explainer = model.letter_explainer(mode)?;
    let explainer = args.class.iter().try_fold(explainer, |only, name| only.class(name))?;
    explainer.explain_files(source, log, |one| sink.add(one, &mut output))?;
    sink.finish(output, log)
}

/// A fault of one record.
fn fault(one: &Importances<'_>, reason: impl std::fmt::Display) -> Error {
    let id: String = one.id.chars().take(120).collect();
    Error::Data(format!("record `{}` {reason}", id.escape_debug()))
}
