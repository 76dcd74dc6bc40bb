//! Pieces of a genome in UCSC's `.2bit` format.

use std::fmt;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::Path;

use twobit::{TwoBitFile, TwoBitPhysicalFile};

use crate::error::{damaged, quote, read_error};
use crate::{Error, Result};

/// A file's first four bytes, in either byte order.
pub(crate) const SIGNATURES: [&[u8]; 2] = [b"\x43\x27\x41\x1a", b"\x1a\x41\x27\x43"];

/// A `.2bit` file, which holds A, C, G, T and N in either case.
pub struct TwoBit {
    name: String,
    file: TwoBitPhysicalFile,
    sequences: Vec<Sequence>,
}

struct Sequence {
    name: String,
    length: usize,
    /// The runs of lower case, once it has been read from. `twobit` would walk through them all
    /// for each piece, and a human chromosome has hundreds of thousands.
    lower: Option<Vec<Range<usize>>>,
}

impl TwoBit {
    /// `None` if the path leads to anything but a `.2bit` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Option<Self>> {
        let (path, mut head) = (path.as_ref(), [0; 4]);
        let is_read = path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok();
        if !(is_read && SIGNATURES.contains(&&head[..])) {
            return Ok(None);
        }
        let name = path.display().to_string();
        let file = TwoBitFile::open(path).map_err(|error| fault(&name, error))?;
        let sequences = file.chrom_names().into_iter().zip(file.chrom_sizes());
        let sequences = sequences.map(|(name, length)| Sequence { name, length, lower: None });
        let mut opened = Self { name, file, sequences: sequences.collect() };
        // Only the last base shows whether the file is whole.
        if let Some(last) = opened.sequences.iter().rposition(|own| own.length > 0) {
            let end = opened.sequences[last].length;
            opened.read(last, end - 1..end, &mut Vec::new())?;
        }
        Ok(Some(opened))
    }

    /// The name and the length of each sequence.
    pub fn sequences(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.sequences.iter().map(|own| (own.name.as_str(), own.length))
    }

    /// Appends some letters of the sequence at `index`.
    pub fn read(&mut self, index: usize, range: Range<usize>, out: &mut Vec<u8>) -> Result<()> {
        let Self { name, file, sequences } = self;
        let Some(sequence) = sequences.get_mut(index).filter(|own| range.end <= own.length) else {
            return Err(Error::in_file(name, format!("no bases {range:?} in record {index}")));
        };
        let lower = match &mut sequence.lower {
            Some(lower) => lower,
            none => none.insert(lower_case_runs(name, file, &sequence.name)?),
        };
        let letters = file.read_sequence(&sequence.name, range.clone());
        let mut letters = letters.map_err(|error| fault(name, error))?.into_bytes();
        let runs = &lower[lower.partition_point(|run| run.end <= range.start)..];
        for run in runs.iter().take_while(|run| run.start < range.end) {
            let (from, to) = (run.start.max(range.start), run.end.min(range.end));
            letters[from - range.start..to - range.start].make_ascii_lowercase();
        }
        out.append(&mut letters);
        Ok(())
    }
}

impl fmt::Debug for TwoBit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TwoBit({})", self.name)
    }
}

/// The runs of N are checked too, as `twobit` takes their order on trust.
fn lower_case_runs(
    name: &str,
    file: &mut TwoBitPhysicalFile,
    sequence: &str,
) -> Result<Vec<Range<usize>>> {
    let checked = |runs: twobit::Result<Vec<Range<usize>>>| {
        let runs = runs.map_err(|error| fault(name, error))?;
        match runs.iter().flat_map(|run| [run.start, run.end]).is_sorted() {
            true => Ok(runs),
            false => Err(damaged(name, format!("the masks of {} overlap", quote(sequence)))),
        }
    };
    checked(file.hard_masked_blocks(sequence, ..))?;
    checked(file.soft_masked_blocks(sequence, ..))
}

fn fault(name: &str, error: twobit::Error) -> Error {
    match error {
        twobit::Error::IO(error) if error.kind() == ErrorKind::UnexpectedEof => {
            damaged(name, "it ends too soon")
        }
        twobit::Error::IO(error) => read_error(name, &error),
        twobit::Error::UnsupportedVersion(_) => Error::in_file(
            name,
            "the .2bit files of `faToTwoBit -long` are not read; make FASTA of it with `twoBitToFa`",
        ),
        error => damaged(name, error),
    }
}
