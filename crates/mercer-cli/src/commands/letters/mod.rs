//! `mercer explain`, for a model of sequences.

mod alignments;
mod arrays;
mod explanation;
mod text;
mod track;

use mercer::{Mode, Model, Result, Source};
use mercer_args::{Explain, LetterFormat, usage};

use self::explanation::Explanation;
use crate::log::Log;
use crate::outputs::{Format, Outputs, Target};

const HOMOLOGUES: usize = 5;

pub fn run(
    args: &Explain,
    model: &Model,
    source: &Source,
    outputs: Outputs,
    output: Target,
    log: &Log,
) -> Result<()> {
    let is_array = matches!(output.format, Format::Npz | Format::Npy);
    let is_track = matches!(output.format, Format::BedGraph | Format::BigWig);
    let is_gkmexplain = args.letters.to == Some(LetterFormat::Gkmexplain);
    let mode = match (args.letters.mode, is_array) {
        (Some(mercer_args::Mode::Hypothetical), _) | (None, true) => Mode::Hypothetical,
        (Some(mercer_args::Mode::Ism), _) => Mode::Mutagenesis,
        _ => Mode::Observed,
    };
    let is_alignments = args.letters.to == Some(LetterFormat::Alignments);
    if is_alignments && (mode != Mode::Observed || !model.has_homologues()) {
        return Err(usage("--to alignments takes a model of --kernel alignment, and no --mode"));
    }
    if args.top.is_some() && args.cutting.genome.is_none() && !is_alignments {
        return Err(usage("for sequences --top chooses peaks, and needs BED files with --genome"));
    }
    if args.letters.one_hot.is_some() && !is_array {
        return Err(usage("--one-hot applies only with an output of .npz or .npy"));
    }
    let holds_one_class = is_array || is_gkmexplain || is_track;
    if holds_one_class && args.class.is_none() && model.multiclass().is_some() {
        return Err(usage("this format holds one class's importances; choose it with --class"));
    }
    let alphabet = model.alphabet().expect("the model takes sequences");
    let explain: Explanation = &|visit| {
        let explainer = model.letter_explainer(mode)?;
        let explainer = args.class.iter().try_fold(explainer, |only, name| only.class(name))?;
        explainer.explain_files(source, log, visit)
    };
    match output.format {
        _ if is_array => arrays::write(explain, alphabet, args, outputs, output, log),
        _ if is_alignments => {
            let top = args.top.filter(|_| args.cutting.genome.is_none());
            alignments::write(explain, top.unwrap_or(HOMOLOGUES), output)
        }
        _ if is_gkmexplain => text::write_gkmexplain(explain, output),
        _ if is_track => {
            track::write(explain, alphabet, mode, args.cutting.genome.as_deref(), output)
        }
        Format::Svg => text::write_logos(explain, alphabet, mode, output),
        _ => text::write_table(explain, alphabet, mode, output),
    }
}
