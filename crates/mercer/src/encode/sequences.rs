//! Sequences are samples as they are. Their alphabet is chosen here, and new ones are checked.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use mercer_data::Origins;
use mercer_gram::setting::ALPHABET;
use mercer_seq::Sequences;

use super::encoder::Sampled;
use super::{Encoded, Encoder, Fold};
use crate::{Alphabet, Dataset, Error, Event, Kind, Monitor, Result, Warning, WarningKind};

/// How many records, spread over a file, speak for it.
const SAMPLED: usize = 200;
/// A, C, G and T make a quarter of a protein, and most of even the untidiest DNA.
const FOREIGN_SHARE: f64 = 0.5;
/// Below this share of known letters, most words are lost.
const DOUBTFUL_SHARE: f64 = 0.9;
/// An alphabet that holds less than this share of the letters is a mistake, such as a misspelt name.
const MISTAKEN_SHARE: f64 = 2.0 / 3.0;
/// A peptide that is shorter than this may hold only A, C, G and T by chance.
const TELLING_LETTERS: usize = 20;
/// Not even a repeat of alanine and glycine is this long without another amino acid.
const PROVING_LETTERS: usize = 100;

pub(crate) struct Letters {
    pub alphabet: Alphabet,
    /// The usual lengths in training.
    pub lengths: RangeInclusive<usize>,
}

impl Letters {
    pub fn fit(
        given: Option<&Alphabet>,
        all: &Arc<Sequences>,
        fold: &Fold<'_>,
        monitor: &dyn Monitor,
    ) -> Result<Encoded<Self>> {
        fold.shared.get((), || {
            let alphabet = choose_alphabet(given, all, fold.data.origins(), monitor)?;
            Ok((Arc::new(Self { alphabet, lengths: usual_lengths(all) }), all.clone()))
        })
    }
}

impl Encoder for Letters {
    type Samples = Sequences;
    const KIND: Kind = Kind::Sequences;

    fn encode<'d>(self: &Arc<Self>, data: &'d Dataset, _: &dyn Monitor) -> Sampled<'d, Self> {
        Ok(data.sequences().map(Cow::Borrowed))
    }

    fn select(self: &Arc<Self>, samples: &Sequences, kept: &[usize]) -> Result<Encoded<Self>> {
        Ok((self.clone(), samples.select(kept)?.into()))
    }

    /// Refuses protein for a model of nucleic acids and the reverse, and warns of other alphabets.
    fn check_files(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<()> {
        let Some(sequences) = data.sequences() else { return Ok(()) };
        let alphabet = &self.alphabet;
        let trained = match alphabet.is_nucleic() {
            true => alphabet.to_string().to_uppercase(),
            false => alphabet.to_string(),
        };
        for (file, records) in data.origins().parts() {
            let sample = sample(sequences, records)?;
            if alphabet.is_nucleic() && is_protein(&sample) {
                return Err(Error::data(format!(
                    "{file} holds protein, but the model was trained on {trained}; give it \
                     {trained}, or train a model on proteins"
                )));
            }
            let looks_nucleic = alphabet.is_protein() && is_nucleic(&sample);
            if looks_nucleic && sample.total_letters() >= PROVING_LETTERS {
                return Err(Error::data(format!(
                    "{file} looks like DNA or RNA, but the model was trained on protein; translate \
                     it, or train a model on DNA"
                )));
            }
            let share = alphabet.coverage(&sample);
            let doubt = if looks_nucleic {
                format!("{file} looks like DNA or RNA")
            } else if share < DOUBTFUL_SHARE {
                let percent = 100.0 * (1.0 - share);
                format!("{percent:.0}% of the letters in {file} are outside the alphabet")
            } else {
                continue;
            };
            let message = format!(
                "{doubt}, but the model was trained on {trained}; the scores may mean nothing"
            );
            monitor.report(Event::Warning(&Warning::new(WarningKind::UnlikeTraining, message)))?;
        }
        Ok(())
    }

    /// Warns of sequences that are under half or over twice the usual lengths.
    fn check_samples(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<()> {
        let (&low, &high) = (self.lengths.start(), self.lengths.end());
        let near = low / 2..=high.saturating_mul(2);
        let far = (0..x.len()).filter(|&i| !near.contains(&x[i].len())).collect();
        let usual = if low == high { low.to_string() } else { format!("{low} to {high}") };
        let message = format!(
            "the model was trained on lengths of {usual}; much shorter or longer sequences get \
             less reliable scores"
        );
        Ok(monitor.warn_of(far, WarningKind::UnlikeTraining, &message)?)
    }
}

/// The given alphabet, or else the one that all the files are in.
pub(crate) fn choose_alphabet(
    given: Option<&Alphabet>,
    sequences: &Sequences,
    origins: &Origins,
    monitor: &dyn Monitor,
) -> Result<Alphabet> {
    if let Some(given) = given {
        let share = given.coverage(&sample(sequences, 0..sequences.len())?);
        if share < DOUBTFUL_SHARE {
            let (percent, letters) = (100.0 * share, given.letters());
            let message = format!(
                "only {percent:.0}% of the letters are among {letters}; check {ALPHABET}, which \
                 takes dna, rna, protein or the letters themselves"
            );
            if share < MISTAKEN_SHARE {
                return Err(Error::usage(message));
            }
            monitor.report(Event::Warning(&Warning::new(WarningKind::UnknownLetters, message)))?;
        }
        monitor.note(&format!("alphabet: {given}"))?;
        return Ok(given.clone());
    }

    let (mut nucleic, mut protein) = (None, None);
    for (file, records) in origins.parts() {
        let sample = sample(sequences, records)?;
        nucleic = nucleic.or(is_nucleic(&sample).then_some(file));
        protein = protein.or(is_protein(&sample).then_some(file));
    }
    if let (Some(nucleic), Some(protein)) = (nucleic, protein) {
        return Err(Error::data(format!(
            "{nucleic} holds DNA or RNA, but {protein} holds protein; give files of one kind, or \
             name their alphabet with {ALPHABET}"
        )));
    }
    let Some(alphabet) = Alphabet::detect(sequences) else {
        return Err(Error::data(match sequences.total_letters() {
            0 => "every sequence is empty".into(),
            _ => format!(
                "the sequences do not look like DNA, RNA or protein; give their letters with {ALPHABET}"
            ),
        }));
    };
    monitor.note(&format!("alphabet: {alphabet}, from the content"))?;
    Ok(alphabet)
}

/// The range that holds the middle nine tenths of the lengths of one or more sequences.
pub(crate) fn usual_lengths(sequences: &Sequences) -> RangeInclusive<usize> {
    let mut lengths = lengths(sequences.iter());
    let (tail, last) = (lengths.len() / 20, lengths.len() - 1);
    *lengths.select_nth_unstable(tail).1..=*lengths.select_nth_unstable(last - tail).1
}

/// The length of a typical sequence, whatever stubs there are among them.
pub(crate) fn median_length<'a>(sequences: impl Iterator<Item = &'a [u8]>) -> usize {
    let mut lengths = lengths(sequences);
    let middle = (lengths.len() - 1) / 2;
    *lengths.select_nth_unstable(middle).1
}

/// An empty sequence is a missing one. If all are, the only length is 0.
fn lengths<'a>(sequences: impl Iterator<Item = &'a [u8]>) -> Vec<usize> {
    let lengths = Vec::from_iter(sequences.map(<[u8]>::len).filter(|&own| own > 0));
    if lengths.is_empty() { vec![0] } else { lengths }
}

fn sample(sequences: &Sequences, records: Range<usize>) -> Result<Sequences> {
    let step = records.len().div_ceil(SAMPLED).max(1);
    Ok(sequences.select(&records.step_by(step).collect::<Vec<_>>())?)
}

fn is_nucleic(sample: &Sequences) -> bool {
    sample.total_letters() >= TELLING_LETTERS
        && Alphabet::detect(sample).is_some_and(|a| a.is_nucleic())
}

fn is_protein(sample: &Sequences) -> bool {
    Alphabet::dna().coverage(sample) < FOREIGN_SHARE && Alphabet::detect(sample).is_some()
}
