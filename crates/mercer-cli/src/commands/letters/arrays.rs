//! Importances and one-hot sequences, as TF-MoDISco reads them.

use mercer::io::importance::Stack;
use mercer::{Alphabet, Error, Result};
use mercer_args::{Explain, usage};

use super::explanation::{Explanation, fault};
use crate::log::Log;
use crate::outputs::{Format, Outputs, Target};

pub fn write(
    explain: Explanation,
    alphabet: &Alphabet,
    args: &Explain,
    mut outputs: Outputs,
    output: Target,
    log: &Log,
) -> Result<()> {
    let one_hot = match (args.letters.one_hot.as_deref(), &args.output) {
        (Some(path), _) => {
            let other = if output.format == Format::Npz { Format::Npy } else { Format::Npz };
            outputs.open("--one-hot", Some(path), &[output.format, other])?
        }
        (None, Some(main)) if output.is_file() => {
            let path = main.with_extension(format!("onehot.{}", output.format.ending()));
            outputs.open_beside(main, "--one-hot", &path, output.format, Stack::wrote)?
        }
        (None, _) => {
            return Err(usage(
                "the arrays take two files; name the first with -o, or the second with --one-hot",
            ));
        }
    };
    // The length of the sequences, their importances and their letters.
    let mut stacks: Option<(usize, Stack, Stack)> = None;
    let mut unknown = 0;
    explain(&mut |one| {
        let (letters, own) = (alphabet.letters().len(), one.sequence.len());
        let (length, values, sequences) = match &mut stacks {
            Some(stacks) => stacks,
            none => none.insert((own, Stack::new(letters, own)?, Stack::new(letters, own)?)),
        };
        if own != *length {
            let reason = format!(
                "has {own} letters, but the first has {length}, and an array needs equal lengths; \
                 trim the sequences, or give peaks with --genome and --width"
            );
            return Err(fault(one, &reason));
        }
        let codes: Vec<_> = one.sequence.iter().map(|&letter| alphabet.code(letter)).collect();
        unknown += codes.iter().filter(|code| code.is_none()).count();
        values.push(|letter, position| one.values[position * letters + letter] as f32)?;
        // TF-MoDISco refuses a position that has no letter.
        Ok(sequences.push(|letter, at| (usize::from(codes[at].unwrap_or(0)) == letter).into())?)
    })?;
    let Some((length, values, sequences)) = stacks else {
        return Err(Error::Data("the input holds no records, so there is no array".into()));
    };
    let names = [one_hot.name().to_owned(), output.name().to_owned()];
    for (file, stack) in [(one_hot, sequences), (output, values)] {
        outputs.fill(file, |out| match out.format {
            Format::Npy => Ok(stack.write_npy(out)?),
            _ => Ok(stack.write_npz(out)?),
        })?;
    }
    outputs.commit()?;
    log.clear();
    if unknown > 0 {
        let (letters, first) = (alphabet.letters(), &alphabet.letters()[..1]);
        log.warn(format_args!(
            "letters other than {letters} are one-hot coded as {first}: {unknown} in all"
        ));
    }
    let ([sequences, values], window) = (names, length / 2 * 2);
    log.note(format_args!("saved {values} and {sequences}"));
    // TF-MoDISco chooses its reader by these endings, and has none for any other.
    let is_read = |name: &str| name.ends_with(".npz") || name.ends_with(".npy");
    if alphabet.is_nucleic() && is_read(&sequences) && is_read(&values) {
        log.note(format_args!(
            "next: modisco motifs -s {sequences} -a {values} -n 2000 -w {window}"
        ));
    }
    Ok(())
}
