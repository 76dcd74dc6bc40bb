//! The forms in which a genome lies on disk.
//!
//! A `.2bit` file holds N in place of an IUPAC code, so no REF that stands for the code matches it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use mercer::{Error, Monitor, Result};
use mercer_io::{Encoding, Folder, Format, IndexedFasta, Input, TwoBit, sequence};

use crate::messages::{at_line, counted, quote};

/// A file with such an ending is part of a genome, even if it does not begin as FASTA should.
const FASTA_ENDINGS: [&str; 4] = ["fa", "fasta", "fna", "fas"];

/// The files of one genome: a FASTA file, a `.2bit` file, or the FASTA files of a folder.
#[derive(Debug)]
pub struct Files {
    /// What messages call the genome.
    pub name: String,
    paths: Vec<PathBuf>,
    encoding: Encoding,
}

/// A file that can be read at any place.
#[derive(Debug)]
pub enum Indexed {
    Fasta(IndexedFasta),
    TwoBit(TwoBit),
}

impl Files {
    /// `-` is standard input.
    pub fn list(path: &Path, encoding: Encoding, monitor: &dyn Monitor) -> Result<Self> {
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        if path == "-" || !path.is_dir() {
            return Ok(Self { name, paths: vec![path.to_owned()], encoding });
        }
        let folder = Folder::list(path)?;
        let own = folder.files().iter().map(|(file, _)| file);
        let paths = own.filter(|file| file.parent() == Some(path) && is_fasta(file, encoding));
        let paths = Vec::from_iter(paths.cloned());
        if paths.is_empty() {
            return Err(Error::Data(format!(
                "the folder {name} holds no FASTA file; give the genome's FASTA or .2bit file, or \
                 the folder that has a FASTA file for each chromosome"
            )));
        }
        monitor.note(&format!("{name}: {}", counted(paths.len(), "FASTA file")))?;
        Ok(Self { name, paths, encoding })
    }

    /// `None` if the genome can only be read from end to end.
    pub fn indexed(&self) -> Result<Option<Indexed>> {
        match (self.two_bit()?, &self.paths[..]) {
            (None, [path]) => Ok(IndexedFasta::open(path)?.map(Indexed::Fasta)),
            (two_bit, _) => Ok(two_bit),
        }
    }

    /// `None` if the genome is FASTA.
    pub fn two_bit(&self) -> Result<Option<Indexed>> {
        Ok(TwoBit::open(&self.paths[0])?.map(Indexed::TwoBit))
    }

    /// Shows `visit` each record of the FASTA files in turn.
    pub fn read(&self, visit: &mut dyn FnMut(&sequence::Record) -> Result<()>) -> Result<()> {
        let (mut record, mut seen) = (sequence::Record::default(), HashMap::new());
        for path in &self.paths {
            let input = Input::open(path)?.with_encoding(self.encoding);
            let mut reader = sequence::Reader::new(input.with_format(Format::Fasta))?;
            while reader.read(&mut record)? {
                if let Some((file, line)) =
                    seen.insert(record.id().to_owned(), (path, record.line()))
                {
                    let file =
                        if file == path { "".into() } else { format!(" of {}", file.display()) };
                    let reason = format!(
                        "there are two chromosomes named {}, here and on line {line}{file}; \
                         remove or rename one",
                        quote(record.id())
                    );
                    return Err(at_line(reader.name(), record.line(), reason));
                }
                visit(&record)?;
            }
        }
        Ok(())
    }
}

/// A genome's folder also holds indexes, checksums and notes.
fn is_fasta(path: &Path, encoding: Encoding) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let ending = name.trim_end_matches(".gz").rsplit_once('.').map(|(_, ending)| ending);
    let format = || Input::open(path)?.with_encoding(encoding).format();
    ending.is_some_and(|own| FASTA_ENDINGS.contains(&own))
        || matches!(format(), Ok(Some(Format::Fasta)))
}

impl Indexed {
    /// The name and the length of each chromosome.
    pub fn chromosomes(&self) -> Vec<(String, usize)> {
        let owned = |(name, length): (&str, usize)| (name.to_owned(), length);
        match self {
            Self::Fasta(file) => file.sequences().map(owned).collect(),
            Self::TwoBit(file) => file.sequences().map(owned).collect(),
        }
    }

    pub fn description(&mut self, place: usize) -> String {
        match self {
            Self::Fasta(file) => file.description(place).unwrap_or_default(),
            Self::TwoBit(_) => String::new(),
        }
    }

    /// The letters of a range, as typed.
    pub fn read(&mut self, place: usize, range: Range<usize>) -> Result<Vec<u8>> {
        let mut letters = Vec::with_capacity(range.len());
        match self {
            Self::Fasta(file) => file.read(place, range, &mut letters)?,
            Self::TwoBit(file) => file.read(place, range, &mut letters)?,
        }
        Ok(letters)
    }
}
