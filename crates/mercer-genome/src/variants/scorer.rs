//! The effects of a batch of variants, under one model.

use mercer::setting::{ALT, REF};
use mercer::{Dataset, Error, Event, Model, Monitor, Result, WordWeights};
use rayon::prelude::*;

use super::edit::Edit;
use super::pairs::Pair;
use super::variant::{BATCH, BATCH_LETTERS, Variant};
use crate::genome::Genome;
use crate::track::Track;

/// What a variant does. Differences are ALT minus REF, so that a gain is above zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// The [weights](WordWeights) of ALT's words less those of REF's, over the words that cover the
    /// variant (Lee et al. 2015). `None` if the kernel has no such words.
    pub delta_svm: Option<f64>,
    /// What `predict` gives for the window with REF.
    pub ref_score: f64,
    /// What it gives for the window with ALT.
    pub alt_score: f64,
    /// The percentage of the background whose score changes less, either way. `None` without one.
    pub percentile: Option<f64>,
    /// False if the window holds an unknown letter, or is cut short by the chromosome's end.
    pub is_whole: bool,
}

impl Effect {
    /// The change in the full score.
    pub fn delta_score(&self) -> f64 {
        self.alt_score - self.ref_score
    }
}

/// Scores batches of variants with one model. Making one takes a moment, so keep it.
#[derive(Debug)]
pub struct VariantScorer<'a> {
    pub(super) track: Track<'a>,
    weights: Option<WordWeights<'a>>,
    /// How much the score of each background variant changes, in rising order.
    pub(super) background: Vec<f64>,
}

impl<'a> VariantScorer<'a> {
    /// Follows the score of a class, which a model with only one score does not need.
    pub fn new(model: &'a Model, class: Option<&str>) -> Result<Self> {
        let track = Track::new(model, class)?;
        let weights = model.word_length().map(|_| model.word_weights(class)).transpose()?;
        Ok(Self { track, weights, background: Vec::new() })
    }

    /// Sets the length of the window that is centred on REF, and forgets the background. The
    /// default is the model's [`sequence_length`](Model::sequence_length).
    ///
    /// ALT gets the same flanks, so an indel changes the length, unless the kernel is positional:
    /// then the window's end moves. A long REF keeps a quarter of the width on each side.
    pub fn with_width(mut self, width: usize) -> Result<Self> {
        (self.track.width, self.background) = (width, Vec::new());
        self.track.check_width().map(|()| self)
    }

    /// The length of the window.
    pub fn width(&self) -> usize {
        self.track.width
    }

    /// The effect of each variant. It is an error if a REF is not what the genome has.
    pub fn score(
        &self,
        genome: &Genome,
        variants: &[Variant],
        monitor: &dyn Monitor,
    ) -> Result<Vec<Effect>> {
        if !self.track.alphabet.is_nucleic() {
            return Err(Error::Usage(format!(
                "a genome takes a model of DNA or RNA, not of {}; give the sequences with {REF} \
                 and {ALT}",
                self.track.alphabet
            )));
        }
        self.track.doubt_width(self.track.width, monitor)?;
        let mut effects = Vec::with_capacity(variants.len());
        for batch in variants.chunks((BATCH_LETTERS / self.track.width.max(1)).clamp(1, BATCH)) {
            let done = effects.len() as f64 / variants.len() as f64;
            monitor.report(Event::progress("scoring variants", done))?;
            let edits = batch.iter().map(|one| Edit::in_genome(genome, one, &self.track));
            let edits = edits.collect::<Result<Vec<_>>>()?;
            effects.extend(self.effects(&edits, |at| batch[at].to_string(), monitor)?);
        }
        Ok(effects)
    }

    /// The effect of the difference within each pair. The sequences are scored whole.
    pub fn score_pairs(&self, pairs: &[Pair], monitor: &dyn Monitor) -> Result<Vec<Effect>> {
        pairs.first().map_or(Ok(()), |one| self.track.doubt_width(one.reference.len(), monitor))?;
        let edits: Vec<_> = pairs.iter().map(|pair| Edit::between(pair, self.track.word)).collect();
        self.effects(&edits, |at| pairs[at].id.clone(), monitor)
    }

    fn percentile(&self, change: f64) -> Option<f64> {
        let smaller = self.background.partition_point(|&other| other < change.abs());
        (!self.background.is_empty()).then(|| 100.0 * smaller as f64 / self.background.len() as f64)
    }

    fn effects(
        &self,
        edits: &[Edit],
        name: impl Fn(usize) -> String,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Effect>> {
        let data = Dataset::from_sequences(edits.iter().flat_map(|edit| &edit.windows));
        // The records get their names only if an error needs them.
        let scores = match self.track.scores(&data, monitor) {
            Err(Error::Data(_)) => {
                let ids = (0..edits.len())
                    .flat_map(|at| ["REF", "ALT"].map(|s| format!("{} {s}", name(at))));
                self.track.scores(&data.with_ids(ids)?, monitor)?
            }
            scores => scores?,
        };
        let deltas = self.weights.as_ref().map(|weights| delta_svm(weights, edits, monitor));
        let (deltas, letters) = (deltas.transpose()?, &self.track.letters);
        let effect = |(at, (edit, &[ref_score, alt_score])): (usize, (&Edit, &[f64; 2]))| Effect {
            delta_svm: deltas.as_ref().map(|deltas| deltas[at]),
            ref_score,
            alt_score,
            percentile: self.percentile(alt_score - ref_score),
            is_whole: !edit.is_clipped
                && edit.windows.iter().all(|all| all.iter().all(|&one| letters[usize::from(one)])),
        };
        Ok(edits.iter().zip(scores.as_chunks().0).enumerate().map(effect).collect())
    }
}

/// Words that hold an unknown letter count for nothing.
fn delta_svm(weights: &WordWeights<'_>, edits: &[Edit], monitor: &dyn Monitor) -> Result<Vec<f64>> {
    let part = |edits: &[Edit]| {
        // No word spans a space, and the last spaces give every letter a weight or a NaN.
        let alleles = edits.iter().flat_map(|edit| &edit.words);
        let mut text: Vec<u8> = alleles.flat_map(|own| own.iter().chain(b" ")).copied().collect();
        text.resize(text.len() + weights.length(), b' ');
        let mut all = weights.along(&text, monitor)?.into_iter();
        let mut sum = |letters: &[u8]| -> f64 {
            all.by_ref().take(letters.len() + 1).filter(|weight| !weight.is_nan()).sum()
        };
        Ok(edits.iter().map(|Edit { words, .. }| -sum(&words[0]) + sum(&words[1]) + 0.0).collect())
    };
    let parts: Vec<Vec<f64>> = edits.par_chunks(BATCH / 4).map(part).collect::<Result<_>>()?;
    Ok(parts.concat())
}
