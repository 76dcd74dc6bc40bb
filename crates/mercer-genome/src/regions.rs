//! BED files and a genome as a source of sequences.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use mercer::data::Resolver;
use mercer::setting::{BLACKLIST, GENOME, PER_PEAK, TOLERANCE, TOP, WIDTH};
use mercer::{Error, Monitor, Result, Source};
use mercer_io::{Encoding, Format, IndexedFasta, Input, sequence};

use crate::bits::is_base;
use crate::genome::Genome;
use crate::messages::counted;
use crate::negatives::{Matching, Negative, Negatives};
use crate::peaks::{BedFile, Choice, Peak, choose, overlap_with};

/// What messages call the negatives that were drawn.
const DRAWN: &str = "the drawn negatives";

/// How the regions of BED and narrowPeak files are cut from a genome, and negatives drawn for them.
///
/// A record's id is `chrom:start-end`, counted from 0 and without the end, with `(-)` after it
/// if it is read from the minus strand. The rest of its header is the region's name.
/// FASTA files among the input are taken as they are. No file is read until the [`Source`] is.
#[derive(Clone, Debug)]
#[must_use]
pub struct Regions {
    genome: PathBuf,
    choice: Choice,
    blacklists: Vec<PathBuf>,
    matching: Matching,
}

impl Regions {
    /// Regions as they are given, on the [`Genome`] in this file.
    pub fn new(genome: impl AsRef<Path>) -> Self {
        let matching = Matching { seed: 0, per_peak: 1, tolerance: 0.02 };
        let genome = genome.as_ref().to_owned();
        let choice = Choice { width: None, merges: true, top: None };
        Self { genome, choice, blacklists: Vec::new(), matching }
    }

    /// Takes so many bases around each summit, or around the middle of a region that has none.
    /// Windows that overlap are merged into that of the strongest peak.
    pub fn width(mut self, bases: usize) -> Self {
        self.choice.width = Some(bases);
        self
    }

    /// Merges no windows, so that each region gets its own prediction.
    pub fn keep_overlaps(mut self) -> Self {
        self.choice.merges = false;
        self
    }

    /// Keeps so many peaks of each class but the negative one: the strongest by score, then by
    /// signal, and then by p-value.
    pub fn top(mut self, peaks: usize) -> Self {
        self.choice.top = Some(peaks);
        self
    }

    /// Adds a BED file of regions that negatives keep clear of. Peaks that overlap one are left out.
    pub fn blacklist(mut self, path: impl AsRef<Path>) -> Self {
        self.blacklists.push(path.as_ref().to_owned());
        self
    }

    /// Another seed draws other negatives. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.matching.seed = seed;
        self
    }

    /// Draws so many negatives for each peak, instead of one.
    pub fn per_peak(mut self, negatives: usize) -> Self {
        self.matching.per_peak = negatives;
        self
    }

    /// How far a negative's shares of GC and of repeats may be from its peak's. The default is 0.02.
    pub fn tolerance(mut self, share: f64) -> Self {
        self.matching.tolerance = share;
        self
    }

    /// These files, each on its own, as in [`Source::files`].
    pub fn files(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Source {
        let pools = owned(paths).into_iter().map(|path| vec![path]).collect();
        let plan = Plan::new(self, pools, Use::Files);
        Source::files(plan.names()).resolver(plan)
    }

    /// The files of the classes `positive` and `negative`, each pooled.
    pub fn two_classes(
        self,
        positive: impl IntoIterator<Item = impl AsRef<Path>>,
        negative: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Source {
        let plan = Plan::new(self, vec![owned(positive), owned(negative)], Use::Sides);
        let names = plan.names();
        Source::two_classes(&names[..1], &names[1..]).resolver(plan)
    }

    /// These files, pooled, as the class `positive`, and their [`negatives`](Self::negatives) as the
    /// class `negative`.
    pub fn peaks(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Source {
        let plan = Plan::new(self, vec![owned(paths)], Use::Peaks);
        Source::two_classes(plan.names(), [DRAWN]).resolver(plan)
    }

    /// Draws negatives for the pooled peaks of these files. The monitor hears how well they match.
    /// It is an error if fewer than half are found.
    pub fn negatives(
        &self,
        peaks: impl IntoIterator<Item = impl AsRef<Path>>,
        encoding: Encoding,
        monitor: &dyn Monitor,
    ) -> Result<Negatives> {
        let plan = Plan::new(self.clone(), vec![owned(peaks)], Use::Peaks);
        let (pools, blacklists, genome) = plan.open(encoding, monitor)?;
        let all = pools[0].place(&genome, monitor)?;
        Ok(self.draw(&pools[0].name, &all, &blacklists, &genome, monitor)?.1)
    }

    /// Chooses among the peaks, and draws their negatives. No peak stays that holds N or is
    /// blacklisted: no negative is like that, so a model would learn it.
    fn draw<'a>(
        &self,
        name: &str,
        all: &[Peak<'a>],
        blacklists: &[BedFile],
        genome: &Genome,
        monitor: &dyn Monitor,
    ) -> Result<(Vec<Peak<'a>>, Negatives)> {
        let listed = blacklisted(blacklists, genome, monitor)?;
        let left_out = |before: usize, after: usize, why: &str| match before - after {
            0 => Ok(()),
            _ if after == 0 => Err(Error::Data(format!("{name}: all the peaks {why}"))),
            count => Ok(monitor
                .note(&format!("{name}: left out {count} of {before} peaks, which {why}"))?),
        };
        let is_listed = overlap_with(listed.iter().cloned());
        let sound = Vec::from_iter(all.iter().filter(|peak| !is_listed(peak)).cloned());
        left_out(all.len(), sound.len(), "overlap the blacklist")?;

        let chosen = choose(name, sound, self.choice, genome, monitor)?;
        let mut peaks = Vec::new();
        for peak in &chosen {
            if genome.bases(peak.place, peak.range.clone())?.into_iter().all(is_base) {
                peaks.push(peak.clone());
            }
        }
        let why = "hold N; if the genome is hard-masked, give a soft-masked one";
        left_out(chosen.len(), peaks.len(), why)?;

        let mut barred = vec![Vec::new(); genome.chromosomes().len()];
        let taken = all.iter().chain(&chosen).map(Peak::site);
        listed.iter().cloned().chain(taken).for_each(|(place, range)| barred[place].push(range));
        let negatives = self.matching.draw(&peaks, &barred, genome, monitor)?;
        Ok((peaks, negatives))
    }
}

/// The regions of the blacklists that lie in the genome, each with its chromosome's place.
fn blacklisted(
    blacklists: &[BedFile],
    genome: &Genome,
    monitor: &dyn Monitor,
) -> Result<Vec<(usize, Range<usize>)>> {
    let mut listed = Vec::new();
    for BedFile { name, records } in blacklists {
        let placed = records
            .iter()
            .filter_map(|one| Some((genome.find(&one.chromosome)?, one.start..one.end)));
        let placed = Vec::from_iter(placed);
        let (used, all, genome) = (placed.len(), counted(records.len(), "region"), genome.name());
        if used == 0 && !records.is_empty() {
            return Err(Error::Data(format!(
                "the blacklist {name} has no region on a chromosome of {genome}; give the list \
                 for that genome, or none"
            )));
        }
        monitor.note(&format!("blacklist {name}: {used} of {all} are in {genome}"))?;
        listed.extend(placed);
    }
    Ok(listed)
}

fn count_overlapping(peaks: &[Peak<'_>], others: &[Peak<'_>]) -> usize {
    let overlaps = overlap_with(others.iter().map(Peak::site));
    peaks.iter().filter(|peak| overlaps(peak)).count()
}

fn owned(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().map(|path| path.as_ref().to_owned()).collect()
}

/// What the pools of a plan are.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Use {
    Files,
    /// The positive one, and the negative one.
    Sides,
    /// The positive one alone.
    Peaks,
}

/// Pools of files, each of which is one file to a [`Source`].
#[derive(Debug)]
struct Plan {
    regions: Regions,
    pools: Vec<Vec<PathBuf>>,
    purpose: Use,
    /// The files that are read, and that no pool is named after.
    others: Vec<PathBuf>,
}

impl Resolver for Plan {
    fn resolve(
        &self,
        encoding: Encoding,
        monitor: &dyn Monitor,
    ) -> mercer::gram::Result<Vec<Vec<sequence::Record>>> {
        let (pools, blacklists, genome) = self.open(encoding, monitor)?;
        let (mut resolved, mut positives) = (Vec::new(), Vec::new());
        for (index, pool) in pools.iter().enumerate() {
            let mut records = pool.sequences.clone();
            if pool.files.is_empty() {
                resolved.push(records);
                continue;
            }
            let top = self.regions.choice.top.filter(|_| (self.purpose, index) != (Use::Sides, 1));
            let all = pool.place(&genome, monitor)?;
            let (mut peaks, negatives) = if self.purpose == Use::Peaks {
                let (peaks, drawn) =
                    self.regions.draw(&pool.name, &all, &blacklists, &genome, monitor)?;
                (peaks, Some(drawn))
            } else {
                let choice = Choice { top, ..self.regions.choice };
                (choose(&pool.name, all.clone(), choice, &genome, monitor)?, None)
            };
            // Else a model could tell the classes apart by their GC and repeats alone.
            if let Some(negatives) = negatives.as_ref().filter(|drawn| !drawn.is_matched()) {
                let matched: HashSet<_> = negatives.regions.iter().map(|one| &one.peak).collect();
                peaks.retain(|peak| matched.contains(&peak.id()));
                let kept = counted(peaks.len(), "peak");
                monitor.note(&format!("{}: kept the {kept} that have a negative", pool.name))?;
            }
            for peak in &peaks {
                let line = if self.pools[index].len() == 1 { peak.record.line } else { 0 };
                records.push(peak.cut_from(&genome, line)?);
            }
            resolved.push(records);
            let record = |one: Negative| sequence::Record::new(&one.id(), one.bases, 0);
            resolved.extend(negatives.map(|drawn| drawn.regions.into_iter().map(record).collect()));
            let (name, kept) = (&pool.name, peaks.len());
            match self.purpose {
                Use::Files if kept < top.unwrap_or(usize::MAX).min(all.len()) => {
                    monitor.warn(&format!(
                        "{name}: {} of {} are left out, as their windows overlap those of stronger \
                         ones; without {WIDTH}, each is taken as it is",
                        all.len() - kept,
                        counted(all.len(), "region")
                    ))?;
                }
                Use::Sides if index == 0 => positives = peaks,
                Use::Sides if let shared @ 1.. = count_overlapping(&peaks, &positives) => {
                    monitor.warn(&format!(
                        "{name}: {shared} of {} overlap a positive region; remove them, or let \
                         `mercer negatives` draw others",
                        counted(kept, "negative")
                    ))?;
                }
                _ => {}
            }
        }
        Ok(resolved)
    }

    fn paths(&self) -> &[PathBuf] {
        &self.others
    }
}

impl Plan {
    fn new(regions: Regions, pools: Vec<Vec<PathBuf>>, purpose: Use) -> Self {
        let mut others = vec![regions.genome.clone()];
        others.extend(IndexedFasta::indexes(&regions.genome));
        let pooled = pools.iter().filter(|pool| pool.len() > 1).flatten();
        others.extend(regions.blacklists.iter().chain(pooled).cloned());
        Self { regions, pools, purpose, others }
    }

    fn names(&self) -> Vec<PathBuf> {
        let name = |pool: &Vec<PathBuf>| match &pool[..] {
            [only] => only.clone(),
            all => Vec::from_iter(all.iter().map(|path| path.to_string_lossy())).join(" + ").into(),
        };
        self.pools.iter().map(name).collect()
    }

    fn check(&self) -> Result<()> {
        let Regions { choice: Choice { width, top, .. }, matching, blacklists, .. } = &self.regions;
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        if let ([positive, negative], Use::Sides) = (&self.pools[..], self.purpose)
            && let Some(both) =
                positive.iter().find(|a| negative.iter().any(|b| real(a) == real(b)))
        {
            return Err(Error::Usage(format!("{} is both positive and negative", both.display())));
        }
        let fault = if self.pools.iter().any(Vec::is_empty) {
            "no input file is given".into()
        } else if [*width, *top, Some(matching.per_peak)].contains(&Some(0)) {
            format!("{WIDTH}, {TOP} and {PER_PEAK} must be above zero")
        } else if !(0.0..=1.0).contains(&matching.tolerance) {
            format!("{TOLERANCE} must be from 0 to 1")
        } else if self.purpose != Use::Peaks && !blacklists.is_empty() {
            format!("{BLACKLIST} applies only where Mercer draws the negatives, given peaks alone")
        } else {
            return Ok(());
        };
        Err(Error::Usage(fault))
    }

    /// The genome comes last, so that a fault in a small file costs no time.
    fn open(
        &self,
        encoding: Encoding,
        monitor: &dyn Monitor,
    ) -> Result<(Vec<Pool>, Vec<BedFile>, Genome)> {
        self.check()?;
        let open = |path: &PathBuf| Ok::<_, Error>(Input::open(path)?.with_encoding(encoding));
        let mut pools = Vec::new();
        for (paths, name) in self.pools.iter().zip(self.names()) {
            let mut pool = Pool { name: name.display().to_string(), ..Pool::default() };
            paths.iter().try_for_each(|path| pool.add(open(path)?, self.purpose))?;
            pools.push(pool);
        }
        if pools.iter().all(|pool| pool.files.is_empty()) {
            return Err(Error::Usage(format!(
                "{GENOME} applies only to BED files, and the input holds sequences"
            )));
        }
        let blacklists = self.regions.blacklists.iter().map(|path| BedFile::read(open(path)?));
        let blacklists = blacklists.collect::<Result<_>>()?;
        Ok((pools, blacklists, Genome::open(&self.regions.genome, monitor)?))
    }
}

/// The content of some files that make one class.
#[derive(Default)]
struct Pool {
    name: String,
    files: Vec<BedFile>,
    sequences: Vec<sequence::Record>,
}

impl Pool {
    fn add(&mut self, input: Input, purpose: Use) -> Result<()> {
        if !matches!(input.format(), Ok(Some(Format::Fasta | Format::Fastq))) {
            let file = BedFile::read(input)?;
            if file.records.is_empty() && purpose != Use::Files {
                return Err(Error::Data(format!("{} holds no regions", file.name)));
            }
            self.files.push(file);
        } else if purpose == Use::Peaks {
            return Err(Error::Usage(format!(
                "{} holds sequences, but negatives are drawn from {GENOME} only for BED files; \
                 without {GENOME}, `mercer negatives` shuffles sequences",
                input.name()
            )));
        } else {
            let (mut reader, mut record) = (sequence::Reader::new(input)?, Default::default());
            while reader.read(&mut record)? {
                self.sequences.push(record.clone());
            }
        }
        Ok(())
    }

    fn place(&self, genome: &Genome, monitor: &dyn Monitor) -> Result<Vec<Peak<'_>>> {
        let files = self.files.iter().map(|file| file.place(genome, monitor));
        Ok(files.collect::<Result<Vec<_>>>()?.concat())
    }
}
