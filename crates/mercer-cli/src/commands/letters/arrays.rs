//! Importances and one-hot sequences, as TF-MoDISco reads them.

use mercer::io::importance::Stack;
use mercer::{Alphabet, Error, Event, Importances, Monitor, Result, Warning, WarningKind};

use super::{Sink, fault};
use crate::args::Explain;
use crate::log::Log;
use crate::outputs::{Format, Outputs, Target};

pub struct Arrays {
    alphabet: Alphabet,
    outputs: Outputs,
    output: Target,
    one_hot: Target,
    /// The length of the sequences, their importances and their letters.
    stacks: Option<(usize, Stack, Stack)>,
    /// The number of letters outside the alphabet.
    unknown: usize,
}

impl Arrays {
    pub fn new(
        alphabet: Alphabet,
        args: &Explain,
        mut outputs: Outputs,
        output: Target,
    ) -> Result<Self> {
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
                return Err(Error::Usage(
                    "the arrays take two files; name the first with -o, or the second with --one-hot".into(),
                ));
            }
        };
        Ok(Self { alphabet, outputs, output, one_hot, stacks: None, unknown: 0 })
    }
}

impl Sink for Arrays {
    fn add(&mut self, one: &Importances<'_>) -> Result<()> {
        let (letters, own) = (self.alphabet.letters().len(), one.sequence.len());
        let (length, values, sequences) = match &mut self.stacks {
            Some(stacks) => stacks,
            none => none.insert((own, Stack::new(letters, own)?, Stack::new(letters, own)?)),
        };
        if own != *length {
            return Err(fault(
                one,
                format_args!(
                    "has {own} letters, but the first has {length}, and an array needs equal lengths; \
                 trim the sequences, or give peaks with --genome and --width"
                ),
            ));
        }
        let codes: Vec<_> = one.sequence.iter().map(|&letter| self.alphabet.code(letter)).collect();
        self.unknown += codes.iter().filter(|code| code.is_none()).count();
        values.push(|letter, position| one.values[position * letters + letter] as f32)?;
        // TF-MoDISco refuses a position that has no letter.
        let is_there =
            |letter, position: usize| usize::from(codes[position].unwrap_or(0)) == letter;
        Ok(sequences.push(|letter, position| is_there(letter, position).into())?)
    }

    fn finish(self: Box<Self>, log: &Log) -> Result<()> {
        let Self { alphabet, mut outputs, output, one_hot, stacks, unknown } = *self;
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
            let message = format!(
                "letters other than {letters} are one-hot coded as {first}: {unknown} in all"
            );
            log.report(Event::Warning(&Warning::new(WarningKind::UnknownLetters, message)))?;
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
}
