//! Which letters of a sequence make its score.

use std::collections::HashMap;
use std::fmt;

use mercer_gram::setting::MODE;
use mercer_seq::Sequences;

use super::class_score::ClassScore;
use super::homologues::Homologue;
use super::mutator::Mutator;
use super::shares::{Rows, Shared, Shares, part};
use crate::encode::Encoder;
use crate::kernel::SequenceKernel;
use crate::predict::each_batch;
use crate::warnings::WarningCollector;
use crate::{Dataset, Error, Event, Model, Monitor, Predictions, Result, Source};

/// The most values that are held at once, unless one record has more.
const CHUNK: usize = 1 << 21;
/// The same where several classes are explained, as each chunk builds the tables of each anew.
const CHUNK_OF_SEVERAL: usize = 1 << 23;
/// Under some kernels, mutagenesis scores the whole sequence again for each change.
const MOST_MUTATED: usize = 10_000;

/// What the values of [`Importances`] mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// What each letter adds to the score, and zero for the letters that are not there. The values
    /// add up to the score less that of an empty sequence, which is the bias.
    Observed,
    /// What each letter of the alphabet would add, if it stood there.
    Hypothetical,
    /// How the score changes when that letter is put there. It works for any kernel, on sequences
    /// of up to 10,000 letters.
    Mutagenesis,
}

/// Tells which letters of sequences make a [`Model`]'s scores.
///
/// [`Importance`](mercer_kernels::string::Importance) has the definitions. What a term that counts no
/// patterns adds to a sum of kernels, as `subsequence` does, is spread evenly over the known letters.
///
/// A class's score is its decision value, as for an [`Explainer`](crate::Explainer).
///
/// ```
/// use mercer::{Dataset, Mode, Silent, Trainer};
///
/// let data = Dataset::from_sequences(["MWWWA", "KWWWL", "MPPPA", "KPPPL"]);
/// let data = data.with_labels(["p", "p", "n", "n"])?;
/// let model = Trainer::new().kernel("spectrum:k=3".parse()?).fit(&data, &Silent)?;
/// let new = Dataset::from_sequences(["GWWWG"]);
/// model.letter_explainer(Mode::Observed)?.explain(&new, &Silent, |one| {
///     let sums: Vec<f64> = one.rows().map(|row| row.iter().sum()).collect();
///     assert!(sums[0] == 0.0 && sums[2] > 0.0);
///     Ok(())
/// })?;
/// # Ok::<(), mercer::Error>(())
/// ```
pub struct LetterExplainer<'a> {
    model: &'a Model,
    letters: &'a [u8],
    mode: Mode,
    class: Option<usize>,
}

/// Why one sequence has its score for one class.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Importances<'a> {
    /// The record's id.
    pub id: &'a str,
    /// The class.
    pub class: &'a str,
    /// The class's score.
    pub score: f64,
    /// The sequence, as it was typed.
    pub sequence: &'a [u8],
    /// For each of its letters in turn, a value for each letter of the model's alphabet.
    pub values: &'a [f64],
    /// If the kernel aligns, the training sequences with the most say for or against, the strongest
    /// first. Mutagenesis gives none.
    pub homologues: &'a [Homologue],
}

impl<'a> Importances<'a> {
    /// The values of each letter of the sequence.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &'a [f64]> + use<'a> {
        self.values.chunks(self.values.len().checked_div(self.sequence.len()).unwrap_or(1))
    }
}

/// A record, and a class to explain it for.
struct Request {
    record: usize,
    class: usize,
}

/// What gives one class's values, and the bias of its score.
enum Method<'a> {
    Sharing(Shares<'a>, f64),
    Mutating(Mutator<'a>, f64),
}

/// The last class that was explained, and its method. The tables of all would take too much memory.
type Tools<'a> = Option<(usize, Method<'a>)>;

type Visit<'v> = &'v mut dyn FnMut(&Importances<'_>) -> Result<()>;

impl<'a> LetterExplainer<'a> {
    pub(super) fn new(model: &'a Model, mode: Mode) -> Result<Self> {
        let fitted = model.on_sequences()?;
        let is_opaque =
            |(_, term): &(f64, SequenceKernel)| matches!(term, SequenceKernel::Other(_));
        if mode != Mode::Mutagenesis
            && !model.has_homologues()
            && fitted.terms()?.iter().all(is_opaque)
        {
            return Err(Error::usage(format!(
                "kernel {} has no words whose letters could share the score; use {}",
                model.kernel(),
                MODE.to("ism")
            )));
        }
        let (letters, class) =
            (fitted.encoder.alphabet.letters().as_bytes(), model.class_or_only(None).ok());
        Ok(LetterExplainer { model, letters, mode, class })
    }

    /// Explains the score of this class, for every record.
    pub fn class(self, name: &str) -> Result<Self> {
        Ok(Self { class: Some(self.model.find_class(name)?), ..self })
    }

    /// Shows `visit` each record's importances, in order.
    pub fn explain(
        &self,
        data: &Dataset,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&Importances<'_>) -> Result<()>,
    ) -> Result<()> {
        let tools = &mut None;
        WarningCollector::run(data, monitor, |collector| {
            self.explain_batch(data, true, tools, collector, &mut visit)
        })
    }

    /// [`explain`](Self::explain) for files of any size, which it reads in batches.
    pub fn explain_files(
        &self,
        source: &Source,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&Importances<'_>) -> Result<()>,
    ) -> Result<()> {
        let tools = &mut None;
        each_batch(self.model, source, monitor, &mut |data, starts_file, monitor| {
            self.explain_batch(data, starts_file, tools, monitor, &mut visit)
        })
    }

    fn explain_batch(
        &self,
        data: &Dataset,
        starts_file: bool,
        tools: &mut Tools<'a>,
        monitor: &dyn Monitor,
        visit: Visit<'_>,
    ) -> Result<()> {
        let x = self.model.on_sequences()?.encode(data, false, monitor)?;
        let too_long = x.iter().position(|letters| letters.len() > MOST_MUTATED);
        if let (Mode::Mutagenesis, Some(record)) = (self.mode, too_long) {
            return Err(data.error(record, format!(
                "has {} letters, but mutagenesis takes up to {MOST_MUTATED}; cut it into pieces",
                x[record].len()
            )).into());
        }
        let requests = self.requests(data, &x, starts_file, tools, monitor)?;
        let size = |request: &Request| x[request.record].len() * self.letters.len();
        let (mut rest, mut done) = (&requests[..], 0);
        while !rest.is_empty() {
            let mut room = if self.class.is_some() { CHUNK } else { CHUNK_OF_SEVERAL };
            let fits = |request| room.checked_sub(size(request)).map(|left| room = left);
            let chunk;
            (chunk, rest) = rest.split_at(rest.iter().map_while(fits).count().max(1));

            let mut classes: Vec<usize> = chunk.iter().map(|request| request.class).collect();
            classes.sort_unstable();
            classes.dedup();
            let mut results = HashMap::new();
            for class in classes {
                let own = chunk.iter().filter(|request| request.class == class);
                let own: Sequences = own.map(|request| &x[request.record]).collect();
                let part = part(monitor, done..done + own.len(), requests.len());
                let (values, scores, homologues) = self.values(class, &own, tools, &part)?;
                results.insert(class, (values, scores.into_iter().zip(homologues), 0));
                done += own.len();
            }
            for request @ &Request { record, class } in chunk {
                let (values, scores, used) =
                    results.get_mut(&class).expect("each class has its values");
                let (score, homologues) = &scores.next().expect("each request has a score");
                let (id, class) = (&data.origins().ids[record], &self.model.classes[class]);
                let values = &values[*used..][..size(request)];
                visit(&Importances {
                    id,
                    class,
                    score: *score,
                    sequence: &x[record],
                    values,
                    homologues,
                })?;
                *used += values.len();
            }
        }
        Ok(())
    }

    /// Gives the warnings of prediction, and finds the classes to explain.
    fn requests(
        &self,
        data: &Dataset,
        x: &Sequences,
        starts_file: bool,
        tools: &mut Tools<'a>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Request>> {
        let (model, mut requests, mut record) = (self.model, Vec::new(), 0);
        if let Some(class) = self.class
            && let Method::Sharing(shares, _) = self.method(class, tools)?
        {
            let encoder = &model.on_sequences()?.encoder;
            if starts_file {
                encoder.check_files(data, monitor)?;
            }
            encoder.check_samples(x, monitor)?;
            shares.check(x, monitor)?;
            return Ok((0..x.len()).map(|record| Request { record, class }).collect());
        }
        if self.class.is_none() {
            *tools = None;
        }
        let scorer = model.scorer()?;
        let no_progress = |event: &Event<'_>| match event {
            Event::Progress(_) => monitor.event(&Event::progress("explaining", 0.0)),
            other => monitor.event(other),
        };
        scorer(data, starts_file, &no_progress, &mut |values| {
            let mut predictions = Predictions::new(model, None);
            predictions.extend(values, data)?;
            for prediction in predictions.iter() {
                let classes = prediction.to_explain(self.class, prediction.scores);
                requests.extend(classes.into_iter().map(|class| Request { record, class }));
                record += 1;
            }
            Ok(())
        })?;
        Ok(requests)
    }

    /// The sequences' values, their scores and their homologues.
    fn values(
        &self,
        class: usize,
        x: &Sequences,
        tools: &mut Tools<'a>,
        monitor: &dyn Monitor,
    ) -> Result<Shared> {
        let ((total, scores, homologues), bias) = match self.method(class, tools)? {
            Method::Mutating(mutator, bias) => {
                let (changes, scores) = mutator.values(x, monitor)?;
                ((changes, scores, vec![Vec::new(); x.len()]), *bias)
            }
            Method::Sharing(shares, bias) => {
                let rows =
                    if self.mode == Mode::Observed { Rows::Observed } else { Rows::Hypothetical };
                (shares.values(x, rows, monitor)?, *bias)
            }
        };
        Ok((total, scores.into_iter().map(|sum| sum + bias).collect(), homologues))
    }

    fn method<'t>(&self, class: usize, tools: &'t mut Tools<'a>) -> Result<&'t mut Method<'a>> {
        let method = match tools.take().filter(|kept| kept.0 == class) {
            Some((_, method)) => method,
            None => {
                let score = ClassScore::new(self.model, class)?;
                match self.mode {
                    Mode::Mutagenesis => Method::Mutating(Mutator::new(&score)?, score.bias),
                    _ => Method::Sharing(Shares::new(&score, &|_| true)?, score.bias),
                }
            }
        };
        Ok(&mut tools.insert((class, method)).1)
    }
}

impl fmt::Debug for LetterExplainer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LetterExplainer")
            .field("model", self.model)
            .field("mode", &self.mode)
            .finish_non_exhaustive()
    }
}
