//! Importances and one-hot sequences, as TF-MoDISco reads them.

use std::path::Path;

use mercer::io::Output;
use mercer::io::importance::Stack;
use mercer::{Alphabet, Error, Event, Importances, Monitor, Result, Source, Warning, WarningKind};

use super::{Sink, fault};
use crate::args::Explain;
use crate::log::Log;
use crate::outputs::{commit_all, create, is_same_place};

pub struct Arrays {
    alphabet: Alphabet,
    one_hot: Output,
    /// The length of the sequences, their importances and their letters.
    stacks: Option<(usize, Stack, Stack)>,
    /// The number of letters outside the alphabet.
    unknown: usize,
}

impl Arrays {
    pub fn new(alphabet: Alphabet, args: &Explain, source: &Source) -> Result<Self> {
        let Some(main) = args.output.as_deref().filter(|&path| path != Path::new("-")) else {
            return Err(Error::Usage("--to npz writes two files; name the first with -o".into()));
        };
        let path =
            args.letters.one_hot.clone().unwrap_or_else(|| main.with_extension("onehot.npz"));
        if is_same_place(&path, main) {
            return Err(Error::Usage("--one-hot needs a file of its own".into()));
        }
        let one_hot = create(Some(&path), source.paths().chain([args.model.as_path()]))?;
        Ok(Self { alphabet, one_hot, stacks: None, unknown: 0 })
    }
}

impl Sink for Arrays {
    fn add(&mut self, one: &Importances<'_>, _: &mut Output) -> Result<()> {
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

    fn finish(self: Box<Self>, mut output: Output, log: &Log) -> Result<()> {
        let Self { alphabet, mut one_hot, stacks, unknown } = *self;
        let Some((length, values, sequences)) = stacks else {
            return Err(Error::Data("the input holds no records, so there is no array".into()));
        };
        values.write(&mut output)?;
        sequences.write(&mut one_hot)?;
        let names = [one_hot.name().to_owned(), output.name().to_owned()];
        commit_all([one_hot, output])?;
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
        if alphabet.is_nucleic() {
            log.note(format_args!(
                "next: modisco motifs -s {sequences} -a {values} -n 2000 -w {window}"
            ));
        }
        Ok(())
    }
}
