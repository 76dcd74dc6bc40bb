//! The variants of a VCF file that a genome bears out.

use std::fs::File;
use std::io::Seek;
use std::path::Path;

use mercer::{Error, Event, Monitor, Result};
use mercer_io::{Encoding, Input, vcf};

use super::edit::{is_same, site};
use super::variant::{BATCH, BATCH_LETTERS, Variant};
use crate::genome::Genome;
use crate::messages::{counted, quote};
use crate::strays::Strays;

/// On another build, three REFs in four differ. Up to this share is put down to stray faults.
const MOST_MISFITS: f64 = 0.1;

/// Reads a VCF file in batches, with one [`Variant`] for each ALT, in constant memory.
///
/// It leaves out symbolic alleles, sites whose REF is not what the genome has, and sites on
/// chromosomes that the genome lacks; at the end the monitor hears how many. If over a tenth of the
/// REFs so far differ, or over half of all sites have no chromosome, that is an error.
#[derive(Debug)]
pub struct VcfReader<'g> {
    reader: vcf::Reader,
    genome: &'g Genome,
    /// A second handle on a regular file, which shares the reader's position.
    gauge: Option<File>,
    has_ended: bool,
    tally: Tally,
}

/// What has become of the sites so far.
#[derive(Debug, Default)]
struct Tally {
    sites: usize,
    symbolic: usize,
    strays: Strays,
    /// The sites whose REF was compared, and the ways in which it did not fit.
    compared: usize,
    beyond: usize,
    swapped: usize,
    different: usize,
    first_misfit: Option<String>,
}

impl<'g> VcfReader<'g> {
    /// Opens a file, plain or compressed, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>, encoding: Encoding, genome: &'g Genome) -> Result<Self> {
        let path = path.as_ref();
        let file = (path != Path::new("-") && path.is_file()).then(|| File::open(path).ok());
        let (gauge, input) = match file.flatten() {
            Some(file) => (file.try_clone().ok(), Input::new(path.display().to_string(), file)?),
            None => (None, Input::open(path)?),
        };
        let reader = vcf::Reader::new(input.with_encoding(encoding))?;
        Ok(Self { reader, genome, gauge, has_ended: false, tally: Tally::default() })
    }

    /// The next few thousand variants, or `None` at the end.
    pub fn next_batch(&mut self, monitor: &dyn Monitor) -> Result<Option<Vec<Variant>>> {
        let (mut record, mut variants) = (vcf::Record::default(), Vec::new());
        while variants.is_empty() && !self.has_ended {
            monitor.report(Event::progress("scoring variants", self.progress().unwrap_or(0.0)))?;
            let (mut letters, last) = (0, self.tally.sites + BATCH);
            while self.tally.sites < last && letters < BATCH_LETTERS && !self.has_ended {
                self.has_ended = !self.reader.read(&mut record)?;
                if !self.has_ended {
                    letters += self.take(&record, &mut variants)?;
                }
            }
            self.judge(monitor)?;
        }
        Ok(Some(variants).filter(|variants| !variants.is_empty()))
    }

    fn progress(&self) -> Option<f64> {
        let mut gauge = self.gauge.as_ref()?;
        Some(gauge.stream_position().ok()? as f64 / gauge.metadata().ok()?.len().max(1) as f64)
    }

    /// Adds the variants of a site, and gives the number of their letters.
    fn take(&mut self, record: &vcf::Record, variants: &mut Vec<Variant>) -> Result<usize> {
        let vcf::Record { chromosome, position, id, reference, line, .. } = record;
        self.tally.sites += 1;
        let Some(place) = self.genome.find(chromosome) else {
            self.tally.strays.add(chromosome);
            return Ok(0);
        };
        self.tally.symbolic += record.alternates().filter(Option::is_none).count();
        let alternates = || record.alternates().flatten();
        if alternates().next().is_none() {
            return Ok(0);
        }
        self.tally.compared += 1;
        let range = site(self.genome, place, *position, reference.len());
        let found = range.map(|range| self.genome.bases(place, range)).transpose()?;
        let is = |allele: &str| found.as_ref().is_some_and(|own| is_same(own, allele.as_bytes()));
        if is(reference) {
            variants.extend(alternates().map(|alternate| Variant {
                id: id.clone(),
                ..Variant::new(chromosome, *position, reference, alternate)
            }));
            return Ok(alternates().map(|alternate| reference.len() + alternate.len()).sum());
        }
        match &found {
            None => self.tally.beyond += 1,
            Some(_) if alternates().any(is) => self.tally.swapped += 1,
            Some(_) => self.tally.different += 1,
        }
        self.tally.first_misfit.get_or_insert_with(|| {
            let fault = match found {
                Some(bases) => {
                    let bases = quote(&String::from_utf8_lossy(&bases).to_uppercase());
                    format!("has REF {}, but the genome has {bases}", quote(reference))
                }
                None => format!("is outside the chromosome's {} bases", self.genome.length(place)),
            };
            format!("line {line}: {chromosome}:{position} {fault}")
        });
        Ok(0)
    }

    /// Refuses the wrong genome as soon as it shows, and at the end says what was left out.
    fn judge(&self, monitor: &dyn Monitor) -> Result<()> {
        let Tally { sites, symbolic, compared, beyond, swapped, different, .. } = self.tally;
        let (file, misfits) = (self.reader.name(), beyond + swapped + different);
        let fact = self.tally.first_misfit.as_ref().map(|first| {
            format!(
                "{file}: REF does not match {} at {misfits} of {}{} ({beyond} past the end of a \
                 chromosome, {swapped} where ALT matches instead); the first is on {first}",
                self.genome.name(),
                if self.has_ended { "" } else { "the first " },
                counted(compared, "site"),
            )
        });
        // A few sites before the end say too little.
        let is_telling = self.has_ended || compared >= 100;
        if let Some(fact) = &fact
            && is_telling
            && misfits as f64 > MOST_MISFITS * compared as f64
        {
            let advice = match 3 * swapped > 2 * misfits {
                true => "REF and ALT seem to be swapped; `bcftools norm --check-ref s` mends that",
                false => "Give the genome build that the VCF was made with, and POS counted from 1",
            };
            return Err(Error::Data(format!("{fact}. {advice}")));
        }
        if !self.has_ended {
            return Ok(());
        }
        self.tally.strays.judge(file, (sites, "site"), self.genome, monitor)?;
        fact.map_or(Ok(()), |fact| monitor.warn(&format!("{fact}. They are left out")))?;
        if symbolic > 0 {
            let alleles = counted(symbolic, "symbolic allele");
            monitor.note(&format!("{file}: skipped {alleles}, such as <DEL>, `*`, `.` or N"))?;
        }
        if sites == 0 { Ok(monitor.warn(&format!("{file} holds no variants"))?) } else { Ok(()) }
    }
}
