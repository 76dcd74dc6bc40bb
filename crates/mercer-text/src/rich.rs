//! What [`Recipe::Rich`](crate::Recipe::Rich) makes of a vocabulary: which terms stay, and what
//! each weighs. The constants were chosen by cross-validation on six training sets.

use crate::gain::renumber;
use crate::segment::has_unspaced_pair;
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
    Kind::of(term) != Kind::Word || has_unspaced_pair(term)
}

/// Multiplies the `weights` of the `kept` terms, first so that each kind has its share of a
/// document's length, and then by how much each term tells of the labels. `squares` are the sums
/// of the squares of the terms' frequencies.
pub(crate) fn reweigh(
    counts: &Counts,
    (rows, labels): (&[usize], Labels<'_>),
    kept: &[usize],
    squares: impl Iterator<Item = f64>,
    weights: &mut [f64],
) {
    let kinds = Vec::from_iter(kept.iter().map(|&term| Kind::of(counts.terms.get(term)) as usize));
    let mut totals = [0.0; LENGTHS.len()];
    for ((square, &kind), weight) in squares.zip(&kinds).zip(&*weights) {
        totals[kind] += square * weight * weight / rows.len() as f64;
    }
    let divergences = divergences(counts, (rows, labels), kept);
    for ((divergence, &kind), weight) in divergences.into_iter().zip(&kinds).zip(weights) {
        *weight *= LENGTHS[kind] / totals[kind].sqrt() * (divergence + FLOOR).sqrt();
    }
}

/// For each kept term, the Kullback–Leibler divergence of the classes of the documents that hold
/// it from those of all the documents. A document counts once for each of its labels, and those
/// that have none make a class of their own.
fn divergences(
    counts: &Counts,
    (rows, labels): (&[usize], Labels<'_>),
    kept: &[usize],
) -> Vec<f64> {
    let (sets, sizes) = renumber(rows, labels);
    let mut classes = vec![Vec::new(); sizes.len() + 1];
    for (&row, set) in rows.iter().zip(&sets) {
        let own = if set.is_empty() { &[sizes.len()][..] } else { set };
        own.iter().for_each(|&class| classes[class].push(row));
    }
    let all: usize = classes.iter().map(Vec::len).sum();

    // Each term's count in each class that has it, with the share of that class.
    let (mut within, mut held) = (vec![0_u32; counts.terms.len()], vec![0.0; kept.len()]);
    let (mut places, mut found, mut met) = (vec![None; within.len()], Vec::new(), Vec::new());
    kept.iter().zip(0_u32..).for_each(|(&term, place)| places[term] = Some(place));
    for members in classes {
        for &row in &members {
            for (term, _) in counts.row(row) {
                within[term] += 1;
                if within[term] == 1 {
                    met.push(term);
                }
            }
        }
        for term in met.drain(..) {
            let count = std::mem::take(&mut within[term]);
            if let Some(place) = places[term] {
                held[place as usize] += f64::from(count);
                found.push((place, count, members.len() as f64 / all as f64));
            }
        }
    }

    // In a class that lacks a term, only the smoothing counts. That is the start for every class,
    // and those that have the term correct it.
    let part = |place: usize, own: f64| {
        let ratio = (own + SMOOTHING) / (held[place] + SMOOTHING);
        ratio * ratio.ln()
    };
    let lacking = Vec::from_iter((0..kept.len()).map(|place| part(place, 0.0)));
    let mut sums = lacking.clone();
    for (place, count, prior) in found {
        let place = place as usize;
        sums[place] += prior * (part(place, f64::from(count) / prior) - lacking[place]);
    }
    sums
}
