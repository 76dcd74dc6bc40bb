//! The variants that a percentile is taken among.

use mercer::gram::random::Random;
use mercer::{Event, Monitor, Result};

use super::pairs::Pair;
use super::scorer::{Effect, VariantScorer};
use super::variant::{BATCH, BATCH_LETTERS, Variant};
use crate::bits::is_base;
use crate::genome::Genome;

/// How many places are tried for each variant, as some hold no known letter.
const TRIES: usize = 100;

impl VariantScorer<'_> {
    /// Adds variants, which this scorer has scored, to the background.
    pub(super) fn add_background(&mut self, effects: &[Effect]) {
        self.background.extend(effects.iter().map(|effect| effect.delta_score().abs()));
        self.background.sort_by(f64::total_cmp);
    }

    /// Adds so many substitutions of one base, at random places of a genome, to the background.
    pub fn draw_background(
        &mut self,
        genome: &Genome,
        count: usize,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let mut ends: Vec<usize> = genome.chromosomes().map(|(_, length)| length).collect();
        (1..ends.len()).for_each(|place| ends[place] += ends[place - 1]);
        let (mut random, mut left) = (Random::new(seed, b"background"), count);
        for _ in 0..count.div_ceil(BATCH) + TRIES {
            // In order, so that each block of a compressed file is unpacked once.
            let mut sites: Vec<_> =
                (0..left.min(BATCH)).map(|_| random.below(ends[ends.len() - 1])).collect();
            sites.sort_unstable();
            let mut variants = Vec::new();
            for site in sites {
                let place = ends.partition_point(|&end| end <= site);
                let start = site + genome.length(place) - ends[place];
                let base = genome.bases(place, start..start + 1)?[0].to_ascii_uppercase();
                if is_base(base) {
                    let [from, to] = [base, other(b"ACGT", base, &mut random)]
                        .map(|base| char::from(base).to_string());
                    variants.push(Variant::new(genome.chromosome(place), start + 1, &from, &to));
                }
            }
            left -= variants.len();
            self.add_background(&self.score(genome, &variants, monitor)?);
            if left == 0 {
                break;
            }
        }
        Ok(())
    }

    /// Adds so many substitutions of one letter, at random places of these pairs' REF sequences.
    pub(super) fn draw_background_in(
        &mut self,
        pairs: &[Pair],
        count: usize,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let (known, letters) = (self.track.letters, self.track.alphabet.letters().as_bytes());
        let mut random = Random::new(seed, b"background");
        let mut mutate = |_| {
            let Pair { id, reference, .. } = pairs.get(random.below(pairs.len()))?;
            let at = random.below(reference.len());
            let mut alternate = reference.clone();
            let letter = alternate.get_mut(at).filter(|letter| known[usize::from(**letter)])?;
            *letter = other(letters, *letter, &mut random);
            Some(Pair::new(id, reference.clone(), alternate))
        };
        let mut drawn = (0..count.saturating_mul(TRIES)).filter_map(&mut mutate).take(count);
        let longest = pairs.iter().map(|pair| pair.reference.len()).max().unwrap_or(0);
        let size = (BATCH_LETTERS / (longest + 1)).clamp(1, BATCH);
        for done in (0..count).step_by(size) {
            let fraction = done as f64 / count as f64;
            monitor.report(Event::progress("scoring the background", fraction))?;
            let batch: Vec<_> = drawn.by_ref().take(size).collect();
            self.add_background(&self.score_pairs(&batch, monitor)?);
        }
        Ok(())
    }
}

/// One of the other letters, where T is U in an alphabet that has just one of them.
fn other(letters: &[u8], letter: u8, random: &mut Random) -> u8 {
    let place = |letter: u8| letters.iter().position(|&own| own == letter);
    let own = place(letter).or(place(letter.to_ascii_uppercase())).unwrap_or(letters.len() - 1);
    letters[(own + 1 + random.below(letters.len() - 1)) % letters.len()]
}
