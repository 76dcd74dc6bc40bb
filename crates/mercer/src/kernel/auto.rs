//! The default for DNA and RNA: a sum of kernels, with weights that are learnt.

use mercer_gram::setting::KERNEL;
use mercer_seq::{Sequences, UNKNOWN};
use mercer_weights::Evidence;

use super::weighing::Witnesses;
use super::{KernelSettings, KernelSpec, Term};
use crate::encode::{Fold, Letters, median_length};
use crate::{Alphabet, Monitor, Result};

/// The lengths of the long words, which are LS-GKM's, and of the short ones.
const LONG: usize = 11;
const SHORT: usize = 8;
/// The first term keeps this weight, as motifs and tables of words are read from it.
const LEAST_OF_WORDS: f64 = 0.1;
/// The standard errors that a term needs if it limits the model, or if it can do harm.
const CLEAR_NEED: f64 = 3.0;
/// The shares that those terms need. One strand got up to 9% by chance on unstranded peaks, while
/// positions are offered only to sequences that have a direction.
const SHARE_OF_STRAND: f64 = 0.2;
const SHARE_OF_POSITION: f64 = 0.05;
/// Sequences have a direction if they differ from their mirror images by so many times what chance
/// gives: over all positions, or at one. The second has a chance of one in twenty million.
const ASYMMETRY: (f64, f64) = (2.0, 30.0);

/// If up to one sequence in so many has another length, that is probably a slip.
const ODD: usize = 10;

/// The terms that are weighed, and the places of some.
struct Candidates {
    sum: KernelSpec,
    /// Short words on either strand, and on one.
    short: usize,
    strand: Option<usize>,
    position: Option<usize>,
    composition: usize,
}

impl Candidates {
    fn new(
        alphabet: &Alphabet,
        all: &Sequences,
        (fold, witnesses): (&Fold<'_>, &Witnesses),
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let (length, mut terms) =
            (median_length(witnesses.rows.iter().map(|&row| &all[row])), Vec::new());
        let mut offer = |text: &str| {
            terms.push(Term::parse(text));
            terms.len() - 1
        };
        if length >= LONG {
            offer("gkm");
        }
        let l = length.clamp(1, SHORT);
        let words = format!("gkm:l={l},k={}", l.saturating_sub(3).max(l.div_ceil(2)));
        let short = offer(&words);
        let strand = (*alphabet == Alphabet::dna()).then(|| offer(&(words + ",strands=1")));
        let odd = Vec::from_iter((0..all.len()).filter(|&row| all[row].len() != length));
        let are_aligned =
            odd.len() <= all.len() / ODD && has_direction(all, length, alphabet, witnesses);
        if let Some(&first) = odd.first().filter(|_| are_aligned) {
            monitor.warn(&format!(
                "the sequences look aligned, but their positions cannot be used, as {} of them, such as \
                 `{}`, {} not of {length} letters; mend or drop those for what may be a far better model",
                odd.len(),
                &fold.data.origins().ids[first],
                if odd.len() == 1 { "is" } else { "are" }
            ))?;
        }
        let position = (are_aligned && odd.is_empty()).then(|| offer("degree:d=6"));
        let composition = offer("composition:landmarks=200");
        let sum = KernelSpec::new(terms.into_iter().collect::<Result<_>>()?)?;
        Ok(Self { sum, short, strand, position, composition })
    }
}

impl KernelSettings {
    /// Two of the terms limit the model, to one length or to one strand. They enter only where the
    /// targets clearly call for them.
    pub(super) fn choose_for_nucleotides(
        &self,
        (letters, all): (&Letters, &Sequences),
        (fold, witnesses): (&Fold<'_>, &Witnesses),
        monitor: &dyn Monitor,
    ) -> Result<KernelSpec> {
        let Candidates { sum, short, strand, position, composition } =
            Candidates::new(&letters.alphabet, all, (fold, witnesses), monitor)?;
        let mut evidence = self.weigh(&sum, (fold, witnesses), monitor)?;
        let is_positional =
            position.is_some_and(|own| admit(&mut evidence, own, CLEAR_NEED, SHARE_OF_POSITION));
        // Positions are read on one strand, so with them the strand is no further limit.
        if let Some(strand) = strand
            && (is_positional || admit(&mut evidence, strand, CLEAR_NEED, SHARE_OF_STRAND))
        {
            // The two say much the same, so the better one takes the weight of both.
            let is_better = evidence.need_of(&[strand]) > evidence.need_of(&[short]);
            evidence = evidence.without(&[if is_better { short } else { strand }]);
        }
        // Composition has so few directions that even a small weight lets a machine lean on it. Where
        // it adds nothing, the machine then learns the words less well. The need that counts is that
        // of all the records.
        let heard = (Evidence::MOST_RECORDS as f64 / fold.rows.len() as f64).min(1.0);
        admit(&mut evidence, composition, CLEAR_NEED * heard.sqrt(), 0.0);

        let mut weights = evidence.weights();
        weights[0] = weights[0].max(LEAST_OF_WORDS);
        let limit = match strand.map(|strand| weights[strand] > 0.0) {
            _ if is_positional => {
                format!("takes only sequences of {} letters, aligned as these are", all[0].len())
            }
            Some(true) => "scores a sequence and its reverse complement differently".into(),
            _ => return sum.with_weights(&weights),
        };
        let free = KERNEL.to(&sum.terms[0]);
        monitor.note(&format!("the model {limit}; for one without that limit, give {free}"))?;
        sum.with_weights(&weights)
    }
}

/// Leaves a term out unless it is needed by so many standard errors, and has this share.
fn admit(evidence: &mut Evidence, term: usize, need: f64, share: f64) -> bool {
    let is_needed = evidence.need_of(&[term]) >= need && evidence.shares()[term] >= share;
    if !is_needed {
        *evidence = evidence.without(&[term]);
    }
    is_needed
}

/// Whether the sequences of this length are all read in one direction, as aligned sites are.
///
/// The sites of unstranded peaks lie at the centre too, but on either strand. In each class a letter
/// is then as common at a position as its complement is at the mirrored one. This is McNemar's test of that.
fn has_direction(
    all: &Sequences,
    length: usize,
    alphabet: &Alphabet,
    witnesses: &Witnesses,
) -> bool {
    let (codes, targets) = (alphabet.codes(), &witnesses.targets);
    // For each side, position and letter: how often only the sequence has it, and only its mirror image.
    let mut counts = vec![[[[0.0_f64; 2]; 4]; 2]; length.div_ceil(2)];
    for (place, &row) in witnesses.rows.iter().enumerate().filter(|own| all[*own.1].len() == length)
    {
        let side = targets.strata(place).any(|stratum| 2 * stratum < targets.class_count());
        let own = || all[row].iter().map(|&letter| codes[usize::from(letter)]);
        for ((counts, own), mirrored) in counts.iter_mut().zip(own()).zip(own().rev()) {
            if own != UNKNOWN && mirrored != UNKNOWN && own != 3 - mirrored {
                counts[usize::from(side)][usize::from(own)][0] += 1.0;
                counts[usize::from(side)][usize::from(3 - mirrored)][1] += 1.0;
            }
        }
    }
    let cells = counts.iter().flatten().flatten().filter(|[a, b]| a + b > 0.0);
    let squares = Vec::from_iter(cells.map(|[a, b]| (a - b).powi(2) / (a + b)));
    squares.iter().sum::<f64>() > ASYMMETRY.0 * squares.len() as f64
        || squares.iter().any(|&square| square > ASYMMETRY.1)
}
