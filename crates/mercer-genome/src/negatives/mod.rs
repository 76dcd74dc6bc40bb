//! Background regions that are like the peaks in length, GC and repeats.
//!
//! The criteria are those of gkmSVM (Ghandi et al. 2016). Each negative comes from its peak's own
//! chromosome, so that a split by chromosome keeps the classes balanced.

mod landscape;

use std::ops::Range;

use mercer::gram::random::Random;
use mercer::setting::{PER_PEAK, TOLERANCE, TOP, WIDTH};
use mercer::{Error, Event, Monitor, Result};

use self::landscape::{Candidates, Landscape, Makeup};
use crate::genome::{Genome, bare_name};
use crate::messages::{counted, some_names};
use crate::peaks::{Peak, id};

/// Up to this share of the negatives can be missing without setting the classes apart.
const MOST_MISSING: f64 = 0.05;

/// A region that was drawn for a peak. It is as long as the peak.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Negative {
    /// The chromosome, as the peak's file spells it.
    pub chromosome: String,
    /// Its positions, counted from 0.
    pub range: Range<usize>,
    /// Its sequence.
    pub bases: Vec<u8>,
    /// The id of its peak.
    pub peak: String,
}

impl Negative {
    /// `chrom:start-end`.
    pub fn id(&self) -> String {
        id(&self.chromosome, &self.range)
    }
}

/// What [`Regions::negatives`](crate::Regions::negatives) found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Negatives {
    /// The negatives, in the order of the genome.
    pub regions: Vec<Negative>,
    /// How many more were looked for.
    pub missing: usize,
    /// The share of G and C.
    pub gc: Match,
    /// The share of lower case.
    pub repeats: Match,
}

impl Negatives {
    /// Whether so few are missing that the rest are still like the peaks.
    pub(crate) fn is_matched(&self) -> bool {
        self.missing as f64 <= MOST_MISSING * (self.missing + self.regions.len()) as f64
    }
}

/// How alike peaks and negatives are in one share of their bases.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Match {
    /// The mean over all the peaks, those without a negative too.
    pub peaks: f64,
    /// The mean over the negatives.
    pub negatives: f64,
    /// The largest difference between a negative and its peak.
    pub worst: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Matching {
    pub seed: u64,
    pub per_peak: usize,
    pub tolerance: f64,
}

/// A peak, and the negatives that it has got.
struct Request<'a> {
    peak: &'a Peak<'a>,
    /// `None` if it has no known base.
    makeup: Option<Makeup>,
    found: Vec<(Range<usize>, Makeup)>,
}

impl Matching {
    /// `barred` holds, for each chromosome, the ranges to keep clear of.
    pub fn draw(
        &self,
        peaks: &[Peak<'_>],
        barred: &[Vec<Range<usize>>],
        genome: &Genome,
        monitor: &dyn Monitor,
    ) -> Result<Negatives> {
        let requests = peaks.iter().map(|peak| Request { peak, makeup: None, found: Vec::new() });
        let mut requests = Vec::from_iter(requests);
        // Long regions have the fewest places to go, so they choose first.
        requests
            .sort_by_key(|Request { peak, .. }| (peak.place, !peak.range.len(), peak.range.start));
        let (mut done, mut is_masked) = (0, false);
        for requests in requests.chunk_by_mut(|a, b| a.peak.place == b.peak.place) {
            let pulse = || {
                let fraction = done as f64 / peaks.len() as f64;
                Ok(monitor.report(Event::progress("drawing negatives", fraction))?)
            };
            let place = requests[0].peak.place;
            let mut landscape = Landscape::new(genome, place, &pulse)?;
            requests.iter_mut().for_each(|one| one.makeup = landscape.makeup(&one.peak.range));
            barred[place].iter().for_each(|range| landscape.bar(range));
            let random = Random::new(self.seed, bare_name(genome.chromosome(place)).as_bytes());
            self.search(requests, &mut landscape, random, &pulse)?;
            is_masked |= landscape.has_repeats();
            done += requests.len();
        }
        let negatives = self.collect(&requests, genome)?;
        self.report(&negatives, &requests, is_masked, monitor)?;
        Ok(negatives)
    }

    /// Peaks whose lengths are within a factor of two share one index of candidates.
    fn search(
        &self,
        requests: &mut [Request<'_>],
        landscape: &mut Landscape,
        mut random: Random,
        pulse: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let scale = |request: &Request<'_>| request.peak.range.len().checked_ilog2();
        for requests in requests.chunk_by_mut(|a, b| scale(a) == scale(b)) {
            let length = requests[requests.len() / 2].peak.range.len();
            let mut candidates = Candidates::new(landscape, length, &mut random);
            random.shuffle(requests);
            let mut open: Vec<_> = requests.iter_mut().collect();
            // No peak gets a second negative before each has had its chance of a first.
            for round in 0..self.per_peak {
                for request in &mut open {
                    pulse()?;
                    let Some(makeup) = request.makeup else { continue };
                    let wanted = (request.peak.range.len(), makeup);
                    let found = candidates.take(wanted, self.tolerance, landscape, &mut random);
                    request.found.extend(found);
                }
                open.retain(|request| request.found.len() > round);
                if open.is_empty() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn collect(&self, requests: &[Request<'_>], genome: &Genome) -> Result<Negatives> {
        let pairs = requests.iter().flat_map(|one| one.found.iter().map(move |own| (one, own)));
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_by_key(|(request, (range, _))| (request.peak.place, range.start));
        let mean = |all: Vec<f64>| all.iter().sum::<f64>() / all.len().max(1) as f64;
        let compare = |share: fn(Makeup) -> f64| Match {
            peaks: mean(requests.iter().filter_map(|one| one.makeup.map(share)).collect()),
            negatives: mean(pairs.iter().map(|(_, (_, own))| share(*own)).collect()),
            worst: (pairs.iter())
                .filter_map(|(one, (_, own))| Some((share(one.makeup?) - share(*own)).abs()))
                .fold(0.0, f64::max),
        };
        let negative = |(Request { peak, .. }, (range, _)): &(&Request<'_>, &(Range<usize>, _))| {
            let (chromosome, bases) =
                (peak.record.chromosome.clone(), genome.bases(peak.place, range.clone())?);
            Ok(Negative { chromosome, range: range.clone(), bases, peak: peak.id() })
        };
        Ok(Negatives {
            regions: pairs.iter().map(negative).collect::<Result<_>>()?,
            missing: requests.len().saturating_mul(self.per_peak) - pairs.len(),
            gc: compare(|makeup| makeup.gc),
            repeats: compare(|makeup| makeup.repeats),
        })
    }

    fn report(
        &self,
        negatives: &Negatives,
        requests: &[Request<'_>],
        is_masked: bool,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let (found, missing) = (negatives.regions.len(), negatives.missing);
        let short = requests.iter().filter(|one| one.found.len() < self.per_peak);
        let short: Vec<_> = short.map(|one| one.peak.id()).collect();
        let shortage = format!(
            "only {found} of {} were found: too little free background on their chromosomes is \
             within {} of the GC and repeats of {}: {}",
            counted(found + missing, "negative"),
            self.tolerance,
            counted(short.len(), "peak"),
            some_names(&short)
        );
        if missing > found {
            return Err(Error::Data(format!(
                "{shortage}. Use fewer or shorter peaks ({TOP}, {WIDTH}), or `mercer negatives` \
                 with a larger {TOLERANCE}{}",
                if self.per_peak > 1 { format!(" or a smaller {PER_PEAK}") } else { String::new() }
            )));
        }
        let describe = |what: &str, Match { peaks, negatives, worst }: Match| {
            let [peaks, negatives, worst] = [peaks, negatives, worst].map(|share| 100.0 * share);
            format!(
                "\n  {what}: {negatives:.1}% against {peaks:.1}% in the peaks; no pair differs by \
                 over {worst:.1} points"
            )
        };
        let repeats = match is_masked {
            true => describe("repeats", negatives.repeats),
            false => "\n  repeats: not matched, as the genome marks none in lower case".into(),
        };
        let (peaks, gc) = (counted(requests.len(), "peak"), describe("GC", negatives.gc));
        monitor
            .note(&format!("negatives: {found} for {peaks}, of the same lengths{gc}{repeats}"))?;
        match missing {
            0 => Ok(()),
            _ if negatives.is_matched() => Ok(monitor.note(&shortage)?),
            _ => Ok(monitor.warn(&shortage)?),
        }
    }
}
