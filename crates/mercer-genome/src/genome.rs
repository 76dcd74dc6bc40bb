//! Chromosomes by name, and any piece of them.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use mercer::{Error, Event, Monitor, Result};
use mercer_io::{Format, IndexedFasta, Input, sequence};

use crate::bits::is_base;
use crate::messages::{counted, quote, some_names};
use crate::packed::Packed;

/// A reference genome. A chromosome may be asked for with or without `chr`, and `chrM` is `MT`.
///
/// Lower case is kept, as it marks repeats. Every letter but A, C, G and T is read as N, and U as T.
///
/// ```
/// let genome = mercer_genome::Genome::from_sequences([("1", "ACGTacgtRN")])?;
/// assert_eq!(genome.fetch("chr1", 2..9)?, b"GTacgtN");
/// # Ok::<(), mercer::Error>(())
/// ```
pub struct Genome {
    name: String,
    chromosomes: Vec<(String, usize)>,
    places: HashMap<String, usize>,
    /// The same by [`bare_name`].
    aliases: HashMap<String, usize>,
    store: Store,
}

enum Store {
    Indexed(Mutex<IndexedFasta>),
    Packed(Vec<Packed>),
}

impl Genome {
    /// Opens a FASTA file. One that `samtools faidx` has indexed is read only where it is needed.
    /// Any other, plain or compressed, is read whole, into a byte for every four bases.
    pub fn open(path: impl AsRef<Path>, monitor: &dyn Monitor) -> Result<Self> {
        let path = path.as_ref();
        let (genome, how) = match IndexedFasta::open(path)? {
            Some(file) => {
                let chromosomes = file.sequences().map(|(name, n)| (name.into(), n)).collect();
                let store = Store::Indexed(Mutex::new(file));
                (Self::new(path.display().to_string(), chromosomes, store)?, ", through its index")
            }
            None => (Self::read(Input::open(path)?, monitor)?, ""),
        };
        let bases: usize = genome.chromosomes().map(|(_, length)| length).sum();
        let count = counted(genome.chromosomes.len(), "chromosome");
        monitor.note(&format!("genome: {bases} bases in {count}{how}"))?;
        Ok(genome)
    }

    fn read(input: Input, monitor: &dyn Monitor) -> Result<Self> {
        /// Nothing tells how much is to come, so progress is reckoned against a human genome.
        const USUAL_BASES: f64 = 3.2e9;
        let mut reader = sequence::Reader::new(input.with_format(Format::Fasta))?;
        let mut record = sequence::Record::default();
        let (mut chromosomes, mut packed, mut bases) = (Vec::new(), Vec::new(), 0.0);
        while reader.read(&mut record)? {
            chromosomes.push((record.id().to_owned(), record.sequence().len()));
            packed.push(Packed::new(record.sequence()));
            bases += record.sequence().len() as f64;
            monitor
                .report(Event::progress("reading the genome", (bases / USUAL_BASES).min(1.0)))?;
        }
        Self::new(reader.name().to_owned(), chromosomes, Store::Packed(packed))
    }

    /// A genome of these names and sequences.
    pub fn from_sequences(
        chromosomes: impl IntoIterator<Item = (impl Into<String>, impl AsRef<[u8]>)>,
    ) -> Result<Self> {
        let (chromosomes, packed) = (chromosomes.into_iter())
            .map(|(name, bases)| ((name.into(), bases.as_ref().len()), Packed::new(bases.as_ref())))
            .unzip();
        Self::new("the genome".into(), chromosomes, Store::Packed(packed))
    }

    fn new(name: String, chromosomes: Vec<(String, usize)>, store: Store) -> Result<Self> {
        if chromosomes.iter().all(|&(_, length)| length == 0) {
            return Err(Error::Data(format!("{name} holds no sequence; give a genome as FASTA")));
        }
        let (mut places, mut aliases) = (HashMap::new(), HashMap::new());
        for (place, (own, _)) in chromosomes.iter().enumerate() {
            if places.insert(own.clone(), place).is_some() {
                let message =
                    format!("{name} has two chromosomes named {}; remove one", quote(own));
                return Err(Error::Data(message));
            }
            aliases.entry(bare_name(own).to_owned()).or_insert(place);
        }
        Ok(Self { name, chromosomes, places, aliases, store })
    }

    /// The name that messages give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each chromosome's name and length, in the order of the file.
    pub fn chromosomes(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.chromosomes.iter().map(|(name, length)| (name.as_str(), *length))
    }

    /// The bases of a range, which counts from 0.
    pub fn fetch(&self, chromosome: &str, range: Range<usize>) -> Result<Vec<u8>> {
        let place = self.place(chromosome)?;
        let (Range { start, end }, length, name) = (&range, self.length(place), &self.name);
        if start > end || *end > length {
            return Err(Error::Data(format!(
                "{chromosome}:{start}-{end} is not within the {length} bases of that chromosome in {name}"
            )));
        }
        self.bases(place, range)
    }

    pub(crate) fn find(&self, chromosome: &str) -> Option<usize> {
        self.places.get(chromosome).or_else(|| self.aliases.get(bare_name(chromosome))).copied()
    }

    pub(crate) fn place(&self, chromosome: &str) -> Result<usize> {
        self.find(chromosome).ok_or_else(|| {
            let (name, chromosome, known) = (&self.name, quote(chromosome), self.some_names());
            Error::Data(format!("{name} has no chromosome {chromosome}; it has {known}"))
        })
    }

    pub(crate) fn some_names(&self) -> String {
        some_names(self.chromosomes().map(|(name, _)| name))
    }

    pub(crate) fn chromosome(&self, place: usize) -> &str {
        &self.chromosomes[place].0
    }

    pub(crate) fn length(&self, place: usize) -> usize {
        self.chromosomes[place].1
    }

    /// The bases of a range, which must lie within the chromosome.
    pub(crate) fn bases(&self, place: usize, range: Range<usize>) -> Result<Vec<u8>> {
        let file = match &self.store {
            Store::Packed(all) => return Ok(all[place].read(range)),
            Store::Indexed(file) => file,
        };
        let mut bases = Vec::with_capacity(range.len() + 8);
        file.lock().unwrap_or_else(PoisonError::into_inner).read(place, range, &mut bases)?;
        for letter in &mut bases {
            let base = if is_base(*letter) { *letter & !0x20 } else { b'N' };
            let case = if letter.is_ascii_lowercase() { 0x20 } else { 0 };
            *letter = if base == b'U' { b'T' } else { base } | case;
        }
        Ok(bases)
    }
}

impl fmt::Debug for Genome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Genome").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What UCSC's and Ensembl's names for a chromosome have in common.
pub(crate) fn bare_name(name: &str) -> &str {
    let bare = name.split_at_checked(3).filter(|(start, _)| start.eq_ignore_ascii_case("chr"));
    match bare.map_or(name, |(_, rest)| rest) {
        "M" => "MT",
        bare => bare,
    }
}
