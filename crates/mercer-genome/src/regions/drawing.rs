//! The peaks that get negatives, and the places that negatives keep clear of.

use std::collections::HashSet;
use std::ops::Range;

use mercer::{Error, Monitor, Result};
use mercer_io::places::RegionFile;

use crate::bits::is_base;
use crate::genome::Genome;
use crate::messages::counted;
use crate::negatives::{Matching, Negatives};
use crate::peaks::{Choice, Peak, choose, overlap_with};

pub struct Drawing<'a> {
    genome: &'a Genome,
    /// The regions of the blacklists, each with its chromosome's place.
    listed: Vec<(usize, Range<usize>)>,
    monitor: &'a dyn Monitor,
}

impl<'a> Drawing<'a> {
    pub fn new(
        blacklists: &[RegionFile],
        genome: &'a Genome,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        let mut listed = Vec::new();
        for RegionFile { name, regions, .. } in blacklists {
            let placed = regions
                .iter()
                .filter_map(|one| Some((genome.find(&one.chromosome)?, one.start..one.end)));
            let placed = Vec::from_iter(placed);
            let (used, all, genome) =
                (placed.len(), counted(regions.len(), "region"), genome.name());
            if used == 0 && !regions.is_empty() {
                return Err(Error::Data(format!(
                    "the blacklist {name} has no region on a chromosome of {genome}; give the list \
                     for that genome, or none"
                )));
            }
            monitor.note(&format!("blacklist {name}: {used} of {all} are in {genome}"))?;
            listed.extend(placed);
        }
        Ok(Self { genome, listed, monitor })
    }

    /// Chooses among the peaks. None stays that holds N or is blacklisted: no negative is like that,
    /// so a model would learn it.
    pub fn choose<'p>(
        &self,
        name: &str,
        all: &[Peak<'p>],
        choice: Choice,
    ) -> Result<Vec<Peak<'p>>> {
        let &Self { genome, monitor, .. } = self;
        let left_out = |before: usize, after: usize, why: &str| match before - after {
            0 => Ok(()),
            _ if after == 0 => Err(Error::Data(format!("{name}: all the peaks {why}"))),
            count => Ok(monitor
                .note(&format!("{name}: left out {count} of {before} peaks, which {why}"))?),
        };
        let is_listed = overlap_with(self.listed.iter().cloned());
        let sound = Vec::from_iter(all.iter().filter(|peak| !is_listed(peak)).cloned());
        left_out(all.len(), sound.len(), "overlap the blacklist")?;

        let chosen = choose(name, sound, choice, genome, monitor)?;
        let mut peaks = Vec::new();
        for peak in &chosen {
            let bases = genome.bases(peak.place, peak.range.clone())?;
            // A test that cannot stop early is vectorised.
            if bases.into_iter().fold(true, |all, base| all & is_base(base)) {
                peaks.push(peak.clone());
            }
        }
        let why = "hold N; if the genome is hard-masked, give a soft-masked one";
        left_out(chosen.len(), peaks.len(), why)?;
        Ok(peaks)
    }

    /// Draws negatives for `peaks`, clear of the blacklists and of all the peaks that are `taken`.
    pub fn draw(
        &self,
        peaks: &[Peak<'_>],
        taken: &[&[Peak<'_>]],
        matching: Matching,
    ) -> Result<Negatives> {
        let mut barred = vec![Vec::new(); self.genome.chromosomes().len()];
        let taken = taken.iter().copied().flatten().map(Peak::site);
        self.listed
            .iter()
            .cloned()
            .chain(taken)
            .for_each(|(place, range)| barred[place].push(range));
        matching.draw(peaks, &barred, self.genome, self.monitor)
    }

    /// Leaves out the peaks that have no negative, if they are many. Else a model could tell the
    /// classes apart by their GC and repeats alone.
    pub fn keep_matched(
        &self,
        name: &str,
        peaks: &mut Vec<Peak<'_>>,
        negatives: &Negatives,
    ) -> Result<()> {
        if negatives.is_matched() {
            return Ok(());
        }
        let matched: HashSet<_> = negatives.regions.iter().map(|one| &one.peak).collect();
        peaks.retain(|peak| matched.contains(&peak.id()));
        let kept = counted(peaks.len(), "peak");
        Ok(self.monitor.note(&format!("{name}: kept the {kept} that have a negative"))?)
    }
}
