//! What [`Recipe::Rich`](crate::Recipe::Rich) makes of a vocabulary: which terms stay, and what
//! each weighs. The constants were chosen by cross-validation on six training sets.

use crate::gain::renumber;
use crate::segment::unspaced_letters;
use crate::{Counts, Labels};

/// The root-mean-square length of a document's words, of its word n-grams and of its runs of
/// characters, in proportion.
const LENGTHS: [f64; 3] = [0.6, 0.4, 0.7];
/// So many documents are added to those that hold a term, with the classes of all the documents.
const SMOOTHING: f64 = 4.0;
/// Added to each divergence, so that a term which tells nothing of the class still counts a little.
const FLOOR: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    WordNgram,
    Characters,
}

impl Kind {
    fn of(term: &str) -> Self {
        match term {
            _ if term.starts_with('[') => Self::Characters,
            _ if term.contains(' ') => Self::WordNgram,
            _ => Self::Word,
        }
    }
}

/// Whether a term overlaps its neighbours. Such terms of one document would chain into its text.
pub(crate) fn overlaps(term: &str) -> bool {
    Kind::of(term) != Kind::Word || unspaced_letters(term) > 1
}

/// Multiplies the `weights` of the `kept` terms, first so that each kind has its share of a
/// document's length, and then by how much each term tells of the labels.
pub(crate) fn reweigh(
    counts: &Counts,
    (rows, labels): (&[usize], Labels<'_>),
    kept: &[usize],
    weights: &mut [f64],
) {
    let (mut squares, tf) = (vec![0.0; counts.terms.len()], counts.vectorizer.term_frequency);
    for &row in rows {
        counts.row(row).for_each(|(term, count)| squares[term] += tf.weight(count).powi(2));
    }
    let kinds = Vec::from_iter(kept.iter().map(|&term| Kind::of(counts.terms.get(term)) as usize));
    let mut totals = [0.0; LENGTHS.len()];
    for ((&term, &kind), weight) in kept.iter().zip(&kinds).zip(&*weights) {
        totals[kind] += squares[term] * weight * weight / rows.len() as f64;
    }
    let divergences = divergences(counts, rows, labels);
    for ((&term, &kind), weight) in kept.iter().zip(&kinds).zip(weights) {
        *weight *= LENGTHS[kind] / totals[kind].sqrt() * (divergences[term] + FLOOR).sqrt();
    }
}

/// For each counted term, the Kullback–Leibler divergence of the classes of the documents that hold
/// it from those of all the documents. A document counts once for each of its labels, and those
/// that have none make a class of their own.
fn divergences(counts: &Counts, rows: &[usize], labels: Labels<'_>) -> Vec<f64> {
    let (sets, sizes) = renumber(rows, labels);
    let (mut classes, mut held) = (vec![Vec::new(); sizes.len() + 1], vec![0; counts.terms.len()]);
    for (&row, set) in rows.iter().zip(&sets) {
        let own = if set.is_empty() { &[sizes.len()][..] } else { set };
        own.iter().for_each(|&class| classes[class].push(row));
        counts.row(row).for_each(|(term, _)| held[term] += own.len());
    }
    let all: usize = classes.iter().map(Vec::len).sum();

    // In a class that lacks a term, only the smoothing counts. That is the start for every class,
    // and those that have the term correct it.
    let ratio = |term: usize, own: f64| (own + SMOOTHING) / (held[term] as f64 + SMOOTHING);
    let x_ln_x = |x: f64| x * x.ln();
    let lacking = Vec::from_iter((0..held.len()).map(|term| x_ln_x(ratio(term, 0.0))));
    let (mut sums, mut within, mut met) = (lacking.clone(), vec![0_usize; held.len()], Vec::new());
    for members in classes {
        for (term, _) in members.iter().flat_map(|&row| counts.row(row)) {
            within[term] += 1;
            met.extend((within[term] == 1).then_some(term));
        }
        let prior = members.len() as f64 / all as f64;
        for term in met.drain(..) {
            let own = std::mem::take(&mut within[term]) as f64 / prior;
            sums[term] += prior * (x_ln_x(ratio(term, own)) - lacking[term]);
        }
    }
    sums
}
