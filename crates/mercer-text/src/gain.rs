//! Information gain: how much a term's presence tells of a document's labels.

use rayon::prelude::*;

use crate::{Counts, Error, Result};

/// The documents' labels, by which [`Vectorizer::top_terms`] ranks terms, and the rich
/// [`Recipe`](crate::Recipe) weighs them. Labels are any numbers. There is an item for each counted document, though only those of the
/// training rows matter.
///
/// Below, T is whether a training document holds the term, and I(X; T) = H(X) − H(X | T) is the
/// mutual information, with probabilities taken as plain shares of the training documents.
///
/// [`Vectorizer::top_terms`]: crate::Vectorizer::top_terms
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Labels<'a> {
    /// No labels.
    None,
    /// One class C a document. A term's gain is I(C; T).
    Classes(&'a [usize]),
    /// Any number of labels a document. A term's gain is the sum over the labels of I(L; T), with
    /// L whether the document has that label.
    Sets(&'a [Vec<usize>]),
}

impl Labels<'_> {
    pub(crate) fn check(self, documents: usize) -> Result<()> {
        let labels = match self {
            Self::None => return Err(Error::NoLabels),
            Self::Classes(classes) => classes.len(),
            Self::Sets(sets) => sets.len(),
        };
        if labels == documents { Ok(()) } else { Err(Error::LabelCount { labels, documents }) }
    }

    fn of(&self, row: usize) -> &[usize] {
        match self {
            Self::None => &[],
            Self::Classes(classes) => &classes[row..=row],
            Self::Sets(sets) => &sets[row],
        }
    }
}

/// The gain of each of `terms`, times the number of rows. `df` covers all the counted terms.
pub(crate) fn gains(
    counts: &Counts,
    rows: &[usize],
    labels: Labels<'_>,
    df: &[usize],
    terms: &[usize],
) -> Vec<f64> {
    let (sets, sizes) = renumber(rows, labels);

    // The places in `rows` that hold each term, term after term.
    let mut ends = Vec::with_capacity(df.len());
    let mut total = 0;
    for &count in df {
        ends.push(total);
        total += count;
    }
    let mut holders = vec![0; total];
    for (place, &row) in rows.iter().enumerate() {
        for (term, _) in counts.row(row) {
            holders[ends[term]] = place;
            ends[term] += 1;
        }
    }

    // n times the entropy of T among n documents, of which `with` hold the term.
    let n = rows.len();
    let x_ln_x: Vec<f64> = (0..=n).map(|x| x as f64 * (x.max(1) as f64).ln()).collect();
    let entropy = |n: usize, with: usize| x_ln_x[n] - (x_ln_x[with] + x_ln_x[n - with]);

    let gain = |both: &mut Vec<usize>, &term: &usize| {
        let with = df[term];
        both.fill(0);
        for &place in &holders[ends[term] - with..ends[term]] {
            sets[place].iter().for_each(|&label| both[label] += 1);
        }
        // I(X; T) = H(T) − H(T | X).
        let cells = sizes.iter().copied().zip(both.iter().copied());
        if let Labels::Sets(_) = labels {
            let given = |(size, both)| entropy(size, both) + entropy(n - size, with - both);
            cells.map(|cell| entropy(n, with) - given(cell)).sum()
        } else {
            entropy(n, with) - cells.map(|(size, both)| entropy(size, both)).sum::<f64>()
        }
    };
    terms.par_iter().map_init(|| vec![0; sizes.len()], gain).collect()
}

/// Each row's distinct labels, numbered from zero, and the number of rows with each label.
pub(crate) fn renumber(rows: &[usize], labels: Labels<'_>) -> (Vec<Vec<usize>>, Vec<usize>) {
    let distinct = |mut labels: Vec<usize>| {
        labels.sort_unstable();
        labels.dedup();
        labels
    };
    let known = distinct(rows.iter().flat_map(|&row| labels.of(row)).copied().collect());
    let number = |label: &usize| known.partition_point(|other| other < label);
    let sets: Vec<Vec<usize>> =
        rows.iter().map(|&row| distinct(labels.of(row).iter().map(number).collect())).collect();
    let mut sizes = vec![0; known.len()];
    sets.iter().flatten().for_each(|&label| sizes[label] += 1);
    (sets, sizes)
}
