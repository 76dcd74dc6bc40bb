//! The regions of files on a genome: checked, cut to one width, merged and ranked.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Range;

use mercer::gram::random::draw;
use mercer::seq::reverse_complement;
use mercer::setting::{COLUMN, TOP, WIDTH};
use mercer::{Error, Monitor, Result};
use mercer_io::places::{Region, RegionFile};
use mercer_io::{Faults, sequence};

use crate::genome::Genome;
use crate::messages::counted;
use crate::strays::Strays;

/// The regions of a file that lie on chromosomes of the genome. MACS lets a few run over an end, and
/// those are cut back. Any others past an end are an error, as they may be the only sign of another
/// build.
pub fn place<'a>(
    file: &'a RegionFile,
    genome: &Genome,
    monitor: &dyn Monitor,
) -> Result<Vec<Peak<'a>>> {
    let (mut peaks, mut strays) = (Vec::new(), Strays::default());
    for record in &file.regions {
        match genome.find(&record.chromosome) {
            Some(place) => peaks.push(Peak { record, place, range: record.start..record.end }),
            None => strays.add(&record.chromosome),
        }
    }
    strays.judge(&file.name, (file.regions.len(), "region"), genome, monitor)?;
    let length = |peak: &Peak<'_>| genome.length(peak.place);
    let (mut beyond, mut begin_within) = (Faults::default(), true);
    for peak in peaks.iter().filter(|peak| peak.range.end > length(peak)) {
        begin_within &= peak.range.start < length(peak);
        let why = || format!("{}, on a chromosome of {} bases", peak.id(), length(peak));
        beyond.add(peak.record.line, why);
    }
    let (name, count) = (&file.name, beyond.count());
    if count > (peaks.len() / 20).max(1) || !begin_within {
        return Err(Error::Data(format!(
            "{name}: {count} of {} run past the end of a chromosome in {}; give the build that the \
             file was made with, or remove those lines{beyond}",
            counted(file.regions.len(), "region"),
            genome.name(),
        )));
    } else if count > 0 {
        let regions = counted(count, "region");
        monitor
            .warn(&format!("{name}: cut back {regions} to the end of the chromosome{beyond}"))?;
        peaks.iter_mut().for_each(|peak| peak.range.end = peak.range.end.min(length(peak)));
    }
    Ok(peaks)
}

/// A row of a file, and the bases that stand for it.
#[derive(Clone)]
pub struct Peak<'a> {
    pub record: &'a Region,
    /// The chromosome's place in the genome.
    pub place: usize,
    pub range: Range<usize>,
}

impl Peak<'_> {
    pub fn id(&self) -> String {
        id(&self.record.chromosome, &self.range) + if self.record.is_reverse { "(-)" } else { "" }
    }

    /// Its chromosome's place, and its range.
    pub fn site(&self) -> (usize, Range<usize>) {
        (self.place, self.range.clone())
    }

    /// Its header is the id and the region's name.
    pub fn cut_from(&self, genome: &Genome, line: u64) -> Result<sequence::Record> {
        let header = format!("{} {}", self.id(), self.record.name);
        let mut bases = genome.bases(self.place, self.range.clone())?;
        if self.record.is_reverse {
            bases = reverse_complement(&bases);
        }
        Ok(sequence::Record::new(&header, bases, line))
    }

    /// Centres it on its summit or its middle, as far as the chromosome's ends allow. That base has
    /// the same place in the sequence on either strand, as positional kernels need.
    fn resize(&mut self, width: usize, genome: &Genome) {
        let length = genome.length(self.place);
        let half = |bases: usize| bases.saturating_sub(usize::from(self.record.is_reverse)) / 2;
        let centre = self.record.summit.unwrap_or(self.range.start + half(self.range.len()));
        let start = centre.saturating_sub(half(width)).min(length.saturating_sub(width));
        self.range = start..start + width.min(length);
    }

    /// The stronger comes first. Scores often reach a cap of 1000, so the signal parts equal ones,
    /// and then the significance.
    pub fn compare_strength(&self, other: &Self) -> Ordering {
        other.record.strength.partial_cmp(&self.record.strength).unwrap_or(Ordering::Equal)
    }
}

pub fn id(chromosome: &str, range: &Range<usize>) -> String {
    format!("{chromosome}:{}-{}", range.start, range.end)
}

/// Which peaks to take, and how much of each.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub width: Option<usize>,
    /// Whether windows of that width that overlap are merged into the strongest.
    pub merges: bool,
    pub top: Option<usize>,
}

/// Gives each peak the width, may merge those that then overlap, and keeps the `top`
/// strongest. They stay in order, and which are kept does not depend on it.
pub fn choose<'a>(
    name: &str,
    mut peaks: Vec<Peak<'a>>,
    Choice { width, merges, top }: Choice,
    genome: &Genome,
    monitor: &dyn Monitor,
) -> Result<Vec<Peak<'a>>> {
    let mut story = format!("{name}: {}", counted(peaks.len(), "region"));
    if let Some(width) = width {
        peaks.iter_mut().for_each(|peak| peak.resize(width, genome));
        let has_summits = peaks.iter().any(|peak| peak.record.summit.is_some());
        let centres = if has_summits { "summits" } else { "middles" };
        story += &format!(", as {width} bases around their {centres}");
    } else if 2 * peaks.iter().filter(|peak| peak.range.len() <= 1).count() > peaks.len() {
        return Err(Error::Usage(format!(
            "{name} holds points, such as summits, not regions; give {WIDTH} to take the bases \
             around each"
        )));
    }
    let mut ranked: Vec<usize> = (0..peaks.len()).collect();
    let position = |at: usize| (peaks[at].place, peaks[at].range.start, peaks[at].range.end);
    ranked
        .sort_by(|&a, &b| peaks[a].compare_strength(&peaks[b]).then(position(a).cmp(&position(b))));
    if let Some(width) = width.filter(|_| merges) {
        let mut starts = BTreeSet::new();
        ranked.retain(|&at| {
            let (place, start, end) = position(at);
            let overlapping =
                (place, (start + 1).saturating_sub(width))..(place, end.max(start + 1));
            starts.range(overlapping).next().is_none() && starts.insert((place, start))
        });
        if ranked.len() < peaks.len() {
            story += &format!("; {} after merging those that overlap", ranked.len());
        }
    }
    if let Some(top) = top.filter(|&top| top < ranked.len()) {
        let (first, last) = (&peaks[ranked[0]], &peaks[ranked[ranked.len() - 1]]);
        let is_bare = peaks[ranked[top - 1]].record.strength == [None; 3];
        if is_bare || first.compare_strength(last).is_eq() {
            return Err(Error::Usage(format!(
                "{TOP} ranks peaks by their strength, but those of {name} {}; name its column with {}, or leave {TOP} out",
                if is_bare { "too seldom have one" } else { "are all equal" },
                COLUMN.to("strength=COLUMN")
            )));
        }
        // Equal peaks are drawn by lot, so that the first chromosomes are not favoured.
        let cut = &peaks[ranked[top - 1]];
        let equal = |is_past: fn(Ordering) -> bool| {
            ranked.partition_point(|&at| !is_past(peaks[at].compare_strength(cut)))
        };
        let tied = equal(Ordering::is_ge)..equal(Ordering::is_gt);
        if tied.end > top {
            monitor.warn(&format!(
                "{name}: {} peaks are equally strong at the cut of {TOP}, so {} of them are drawn by lot",
                tied.len(),
                top - tied.start
            ))?;
            ranked[tied]
                .sort_by_cached_key(|&at| draw(peaks[at].place as u64, peaks[at].range.start));
        }
        let bare = ranked.iter().filter(|&&at| peaks[at].record.strength == [None; 3]).count();
        if bare > 0 {
            monitor.warn(&format!("{name}: the peaks with no strength ({bare}) come last"))?;
        }
        ranked.truncate(top);
        story += &format!("; kept the {top} strongest");
    }
    let reversed = ranked.iter().filter(|&&at| peaks[at].record.is_reverse).count();
    if reversed > 0 {
        story += &format!("; {reversed} are read from the minus strand");
    }
    monitor.note(&story)?;
    ranked.sort_unstable();
    Ok(ranked.into_iter().map(|at| peaks[at].clone()).collect())
}

/// Tells whether a peak shares a base with any of these ranges, each on a chromosome.
pub fn overlap_with(
    ranges: impl IntoIterator<Item = (usize, Range<usize>)>,
) -> impl Fn(&Peak<'_>) -> bool {
    let ends = |(place, range): (usize, Range<usize>)| ((place, range.start), (place, range.end));
    let (mut starts, mut stops): (Vec<_>, Vec<_>) = ranges.into_iter().map(ends).unzip();
    starts.sort_unstable();
    stops.sort_unstable();
    move |peak| {
        // More have begun before its end than have ended by its start.
        let (start, end) = ends(peak.site());
        starts.partition_point(|&own| own < end) > stops.partition_point(|&own| own <= start)
    }
}
