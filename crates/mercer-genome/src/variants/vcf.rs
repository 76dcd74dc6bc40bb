//! The variants of a file that a genome bears out.

use std::fs::File;
use std::io::Seek;
use std::path::Path;

use mercer::setting::{COLUMN, COUNT_FROM};
use mercer::{Error, Event, Monitor, Result};
use mercer_io::places::{Columns, Site, SiteReader};
use mercer_io::{Encoding, Faults, Input};

use super::edit::{is_same, site};
use super::variant::{BATCH, BATCH_LETTERS, Variant};
use crate::genome::Genome;
use crate::messages::{counted, quote};
use crate::strays::Strays;

/// On another build, three REFs in four differ. Up to this share is put down to stray faults.
const MOST_MISFITS: f64 = 0.1;

/// Reads a VCF file, a table of variants or a list of their ids in batches, with one [`Variant`] for
/// each ALT, in constant memory. Where the file does not say which allele is REF, the genome does.
///
/// It leaves out symbolic alleles, sites whose REF is not what the genome has, and sites on
/// chromosomes that the genome lacks; at the end the monitor hears how many. If over a tenth of the
/// REFs so far differ, or over half of all sites have no chromosome, that is an error.
#[derive(Debug)]
pub struct VcfReader<'g> {
    reader: SiteReader,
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
    /// The sites whose REF was compared, those where it did not fit, and two ways of that.
    compared: usize,
    misfits: Faults,
    beyond: usize,
    swapped: usize,
    /// Where the file does not tell REF: the sites at which the genome has the second allele alone,
    /// and those at which it has both, as it may at an indel.
    turned: usize,
    ambiguous: Faults,
}

impl<'g> VcfReader<'g> {
    /// Opens a file, plain or compressed, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>, encoding: Encoding, genome: &'g Genome) -> Result<Self> {
        Self::with_columns(path, encoding, &Columns::default(), genome)
    }

    /// The same for a table whose columns have names of their own.
    pub fn with_columns(
        path: impl AsRef<Path>,
        encoding: Encoding,
        columns: &Columns,
        genome: &'g Genome,
    ) -> Result<Self> {
        let path = path.as_ref();
        let file = (path != Path::new("-") && path.is_file()).then(|| File::open(path).ok());
        let (gauge, input) = match file.flatten() {
            Some(file) => (file.try_clone().ok(), Input::new(path.display().to_string(), file)?),
            None => (None, Input::open(path)?),
        };
        let reader = SiteReader::new(input.with_encoding(encoding), columns)?;
        Ok(Self { reader, genome, gauge, has_ended: false, tally: Tally::default() })
    }

    /// The next few thousand variants, or `None` at the end.
    pub fn next_batch(&mut self, monitor: &dyn Monitor) -> Result<Option<Vec<Variant>>> {
        let (mut record, mut variants) = (Site::default(), Vec::new());
        if self.tally.sites == 0 && !self.has_ended {
            monitor.note(&self.reader.reading())?;
        }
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
    fn take(&mut self, record: &Site, variants: &mut Vec<Variant>) -> Result<usize> {
        let Site { chromosome, position, id, reference, line, .. } = record;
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
        let at_site = |length: usize| {
            let range = site(self.genome, place, *position, length);
            range.map(|range| self.genome.bases(place, range)).transpose()
        };
        let is_there = |allele: &str| {
            Ok::<_, Error>(
                at_site(allele.len())?.is_some_and(|own| is_same(&own, allele.as_bytes())),
            )
        };
        let variant = |reference: &str, alternate: &str| Variant {
            id: id.clone(),
            ..Variant::new(chromosome, *position, reference, alternate)
        };
        let (has_first, may_turn) = (is_there(reference)?, !self.reader.tells_reference());
        let mut second = None;
        for allele in
            alternates().filter(|own| !has_first || (may_turn && own.len() != reference.len()))
        {
            second = second.or(is_there(allele)?.then_some(allele));
        }
        if has_first {
            if let Some(second) = second {
                let alleles = || format!("{} and {}", quote(reference), quote(second));
                self.tally
                    .ambiguous
                    .add(*line, || format!("{chromosome}:{position} has {}", alleles()));
            }
            variants.extend(alternates().map(|alternate| variant(reference, alternate)));
            return Ok(alternates().map(|alternate| reference.len() + alternate.len()).sum());
        } else if let Some(own) =
            second.filter(|_| may_turn && !reference.contains(|c| !"ACGT".contains(c)))
        {
            self.tally.turned += 1;
            variants.push(variant(own, reference));
            return Ok(own.len() + reference.len());
        }
        let found = at_site(reference.len())?;
        match &found {
            None => self.tally.beyond += 1,
            Some(_) if second.is_some_and(|own| own.len() == reference.len()) => {
                self.tally.swapped += 1
            }
            Some(_) => {}
        }
        self.tally.misfits.add(*line, || {
            let fault = match found {
                Some(bases) => {
                    let bases = quote(&String::from_utf8_lossy(&bases).to_uppercase());
                    let alleles = match alternates().next().filter(|_| may_turn) {
                        Some(other) => format!("{} and {}", quote(reference), quote(other)),
                        None => format!("REF {}", quote(reference)),
                    };
                    format!("has {alleles}, but the genome has {bases}")
                }
                None => format!("is outside the chromosome's {} bases", self.genome.length(place)),
            };
            format!("{chromosome}:{position} {fault}")
        });
        Ok(0)
    }

    /// Refuses the wrong genome as soon as it shows, and at the end says what was left out.
    fn judge(&self, monitor: &dyn Monitor) -> Result<()> {
        let Tally { sites, symbolic, compared, ref misfits, beyond, swapped, .. } = self.tally;
        let (file, count) = (self.reader.name(), misfits.count());
        let fact = (count > 0).then(|| {
            let (what, swaps) = match self.reader.tells_reference() {
                true => ("REF does not match", format!(", {swapped} where ALT matches instead")),
                false => ("neither allele matches", String::new()),
            };
            format!(
                "{file}: {what} {} at {count} of {}{} ({beyond} past the end of a \
                 chromosome{swaps})",
                self.genome.name(),
                if self.has_ended { "" } else { "the first " },
                counted(compared, "site"),
            )
        });
        // A few sites before the end say too little.
        let is_telling = self.has_ended || compared >= 100;
        if let Some(fact) = &fact
            && is_telling
            && count as f64 > MOST_MISFITS * compared as f64
        {
            let advice = match 3 * swapped > 2 * count {
                true => format!(
                    "REF and ALT seem to be swapped; `bcftools norm --check-ref s` mends that, and with {} the genome tells REF",
                    COLUMN.to("other_allele=REF,effect_allele=ALT")
                ),
                false => format!(
                    "Give the genome build that the file was made with, and {COUNT_FROM} if its positions are one off"
                ),
            };
            return Err(Error::Data(format!("{fact}. {advice}{misfits}")));
        }
        if !self.has_ended {
            return Ok(());
        }
        self.tally.strays.judge(file, (sites, "site"), self.genome, monitor)?;
        fact.map_or(Ok(()), |fact| monitor.warn(&format!("{fact}. They are left out{misfits}")))?;
        let Tally { turned, ref ambiguous, .. } = self.tally;
        if !self.reader.tells_reference() && compared > 0 {
            monitor.note(&format!(
                "{file}: REF is the allele that the genome has; at {turned} of {} that is the effect \
                 allele, or the second of an id",
                counted(compared, "site")
            ))?;
        }
        if ambiguous.count() > 0 {
            monitor.warn(&format!(
                "{file}: the genome fits both alleles of {}; the second of \
                 its id, or else the effect allele, is taken for ALT. If a column holds REF, give {}{ambiguous}",
                counted(ambiguous.count(), "indel"),
                COLUMN.to("ref=COLUMN,alt=COLUMN")
            ))?;
        }
        if let unplaced @ 1.. = self.reader.unplaced() {
            monitor
                .warn(&format!("{file}: left out {} with no position", counted(unplaced, "row")))?;
        }
        if symbolic > 0 {
            let alleles = counted(symbolic, "symbolic allele");
            monitor.note(&format!("{file}: skipped {alleles}, such as <DEL>, `*`, `.` or N"))?;
        }
        if sites == 0 { Ok(monitor.warn(&format!("{file} holds no variants"))?) } else { Ok(()) }
    }
}
