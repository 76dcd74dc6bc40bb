//! The effects of a batch of variants, under one model.

use mercer::io::WeightTable;
use mercer::setting::{ALT, REF};
use mercer::{ClassScorer, Dataset, Error, Event, Model, Monitor, Result};
use rayon::prelude::*;

use super::edit::Edit;
use super::effect::Effect;
use super::pairs::Pair;
use super::sites::Sites;
use super::variant::{BATCH, BATCH_LETTERS, Variant};
use crate::frame::Frame;
use crate::genome::Genome;

/// The most decision values of one allele of each variant in a batch.
const BATCH_VALUES: usize = 1 << 18;

/// Scores batches of variants with one model, for one or more of its classes. Making one takes a
/// moment, so keep it.
#[derive(Debug)]
pub struct VariantScorer<'a> {
    pub(super) source: Source<'a>,
    pub(super) frame: Frame,
    pub(super) name: String,
    classes: Vec<Option<&'a str>>,
    /// For each class, how much each background variant changes its score, in rising order.
    pub(super) background: Vec<Vec<f64>>,
    /// For each class, once its motifs have been found.
    pub(super) motifs: Vec<Sites>,
}

#[derive(Debug)]
pub(super) enum Source<'a> {
    Model(Box<ClassScorer<'a>>),
    Table(&'a WeightTable),
}

impl<'a> VariantScorer<'a> {
    /// Follows the score of a class. With none it follows the model's only score, or each class's.
    pub fn new(model: &'a Model, class: Option<&str>) -> Result<Self> {
        Self::of_classes(model, class.as_slice())
    }

    /// The same for several classes, which costs little more than one.
    pub fn of_classes(model: &'a Model, classes: &[&str]) -> Result<Self> {
        let frame = Frame::of_model(model)?;
        let only = model.class_or_only(None).ok().filter(|_| classes.is_empty());
        let places: Vec<usize> = match (classes, only) {
            (_, Some(only)) => vec![only],
            ([], None) => (0..model.classes().len()).collect(),
            _ => {
                classes.iter().map(|&own| model.class_or_only(Some(own))).collect::<Result<_>>()?
            }
        };
        let name = |&class: &usize| only.is_none().then(|| model.classes()[class].as_str());
        let classes = places.iter().map(name).collect();
        let scorer = ClassScorer::new(model, places)?.with_word_table()?;
        Ok(Self::of(Source::Model(Box::new(scorer)), frame, classes))
    }

    /// Sums the weights of a table, as deltaSVM does.
    pub fn of_table(table: &'a WeightTable) -> Self {
        Self::of(Source::Table(table), Frame::of_table(table), vec![None])
    }

    fn of(source: Source<'a>, frame: Frame, classes: Vec<Option<&'a str>>) -> Self {
        let background = vec![Vec::new(); classes.len()];
        let (name, motifs) = Default::default();
        Self { source, frame, name, classes, background, motifs }
    }

    /// Tells it from other scorers, in logos and in the log.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Its name, which is empty unless it was given one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sets the length of the window that is centred on REF, and forgets the background. The
    /// default is the model's [`sequence_length`](Model::sequence_length).
    ///
    /// ALT gets the same flanks, so an indel changes the length, unless the kernel is positional:
    /// then the window's end moves. A long REF keeps a quarter of the width on each side.
    pub fn with_width(mut self, width: usize) -> Result<Self> {
        self.background.iter_mut().for_each(Vec::clear);
        self.frame.set_width(width).map(|()| self)
    }

    /// The length of the window.
    pub fn width(&self) -> usize {
        self.frame.width
    }

    /// The classes that it follows. The only score of a model has no name, unless it was asked for.
    pub fn classes(&self) -> &[Option<&'a str>] {
        &self.classes
    }

    /// For each variant in turn, its effect on each of the [`classes`](Self::classes). It is an
    /// error if a REF is not what the genome has.
    ///
    /// A variant has one score, however it is padded and wherever in a repeat it is placed.
    pub fn score(
        &self,
        genome: &Genome,
        variants: &[Variant],
        monitor: &dyn Monitor,
    ) -> Result<Vec<Effect>> {
        self.check_genome(monitor)?;
        let mut effects = Vec::with_capacity(variants.len() * self.classes.len());
        for batch in variants.chunks(self.batch(self.width())) {
            let done = (effects.len() / self.classes.len()) as f64 / variants.len() as f64;
            monitor.report(Event::progress("scoring variants", done))?;
            let edits = self.edits(genome, batch)?;
            effects.extend(self.effects(&edits, &|at| batch[at].to_string(), monitor)?);
        }
        Ok(effects)
    }

    /// The same for the difference within each pair. The sequences are scored whole.
    pub fn score_pairs(&self, pairs: &[Pair], monitor: &dyn Monitor) -> Result<Vec<Effect>> {
        pairs.first().map_or(Ok(()), |one| self.frame.doubt(one.reference.len(), monitor))?;
        let edits: Vec<_> = pairs.iter().map(|pair| Edit::between(pair, self.frame.word)).collect();
        self.effects(&edits, &|at| pairs[at].id.clone(), monitor)
    }

    pub(super) fn edits(&self, genome: &Genome, variants: &[Variant]) -> Result<Vec<Edit>> {
        variants.iter().map(|one| Edit::in_genome(genome, one, &self.frame)).collect()
    }

    /// How many variants to score at once, in sequences of this length.
    pub(super) fn batch(&self, length: usize) -> usize {
        (BATCH_LETTERS / (length + 1)).min(BATCH_VALUES / self.classes.len()).clamp(1, BATCH)
    }

    pub(super) fn check_genome(&self, monitor: &dyn Monitor) -> Result<()> {
        let alphabet = &self.frame.alphabet;
        if !alphabet.is_nucleic() {
            return Err(Error::Usage(format!(
                "a genome takes a model of DNA or RNA, not of {alphabet}; give the sequences with \
                 {REF} and {ALT}"
            )));
        }
        self.frame.doubt(self.width(), monitor)
    }

    /// For each sequence in turn, each class's score. That of a table is its summed weights.
    pub(super) fn values(
        &self,
        sequences: &[&[u8]],
        name: &dyn Fn(usize) -> String,
        monitor: &dyn Monitor,
    ) -> Result<Vec<f64>> {
        let scorer = match &self.source {
            Source::Table(table) => {
                return Ok(sequences.par_iter().map(|x| table.sum(x)).collect());
            }
            Source::Model(scorer) => scorer,
        };
        let data = Dataset::from_sequences(sequences);
        // The records get their names only if an error needs them.
        match scorer.scores(&data, monitor) {
            Err(Error::Data(_)) => {
                scorer.scores(&data.with_ids((0..sequences.len()).map(name))?, monitor)
            }
            scores => scores,
        }
    }

    fn effects(
        &self,
        edits: &[Edit],
        name: &dyn Fn(usize) -> String,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Effect>> {
        let name = |at: usize| format!("{} {}", name(at / 2), ["REF", "ALT"][at % 2]);
        let words: Vec<&[u8]> = edits.iter().flat_map(|own| &own.words).map(|x| &x[..]).collect();
        let (scores, sums) = match &self.source {
            Source::Table(_) => (None, Some(self.values(&words, &name, monitor)?)),
            Source::Model(scorer) => {
                let windows = edits.iter().flat_map(|own| &own.windows).map(|x| &x[..]);
                let scores = self.values(&windows.collect::<Vec<_>>(), &name, monitor)?;
                (Some(scores), scorer.word_sums(&words, monitor)?)
            }
        };
        let is_known = |window: &Vec<u8>| window.iter().all(|&one| self.frame.knows(one));
        let is_whole = |edit: &Edit| !edit.is_clipped && edit.windows.iter().all(is_known);
        let (are_whole, classes) = (Vec::from_iter(edits.iter().map(is_whole)), self.classes.len());
        let effect = |at: usize| {
            let (variant, class) = (at / classes, at % classes);
            let both =
                |all: &Vec<f64>| [0, 1].map(|own| all[(2 * variant + own) * classes + class]);
            let [ref_score, alt_score] = scores.as_ref().map_or([f64::NAN; 2], both);
            let delta_svm = sums.as_ref().map(both).map(|[from, to]| to - from + 0.0);
            let (is_whole, percentile, motif) = (are_whole[variant], None, None);
            let mut own = Effect { delta_svm, ref_score, alt_score, percentile, is_whole, motif };
            own.percentile = rank(&self.background[class], own.change());
            own.motif =
                self.motifs.get(class).and_then(|all| all.find(&edits[variant], own.change()));
            own
        };
        Ok((0..edits.len() * classes).into_par_iter().with_min_len(256).map(effect).collect())
    }
}

/// The percentage of the background that is smaller than a change.
fn rank(background: &[f64], change: f64) -> Option<f64> {
    let smaller = background.partition_point(|&other| other < change.abs());
    (!background.is_empty()).then(|| 100.0 * smaller as f64 / background.len() as f64)
}
