//! The fitted pipeline, and the matrix that it makes.

use rayon::prelude::*;
use sprs::CsMat;

use crate::{Counts, Error, Recipe, Result, Vectorizer};

/// A vocabulary with its weights, and the settings under which documents are read.
#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    pub(crate) vectorizer: Vectorizer,
    pub(crate) terms: Vec<String>,
    pub(crate) spellings: Vec<String>,
    pub(crate) weights: Vec<f64>,
    pub(crate) expected_unknown_share: f64,
}

impl Pipeline {
    /// Restores a pipeline from what its getters gave, and checks that the parts fit together.
    ///
    /// `stop_list` is [`Vectorizer::get_stop_list`] as it was when the pipeline was fitted. It
    /// replaces the language's, which may differ in a later release.
    #[doc(hidden)]
    pub fn from_parts(
        vectorizer: Vectorizer,
        stop_list: Vec<String>,
        terms: Vec<String>,
        spellings: Vec<String>,
        weights: Vec<f64>,
        expected_unknown_share: f64,
    ) -> Result<Self> {
        vectorizer.check()?;
        // No weight is outside these bounds, and within them no length overflows or vanishes.
        let possible = |weight: f64| match (vectorizer.get_recipe(), vectorizer.idf) {
            (Recipe::Rich, _) => (1e-20..=1e20).contains(&weight),
            (Recipe::Plain, true) => weight == 0.0 || (1e-20..=50.0).contains(&weight),
            (Recipe::Plain, false) => weight == 1.0,
        };
        let fault = if terms.is_empty() {
            "it has no terms".to_owned()
        } else if spellings.len() != terms.len() || weights.len() != terms.len() {
            let (terms, spellings, weights) = (terms.len(), spellings.len(), weights.len());
            format!("it has {terms} terms, {spellings} spellings and {weights} weights")
        } else if let Some(pair) = terms.windows(2).find(|pair| pair[0] >= pair[1]) {
            format!("the term {:?} is repeated or out of order", pair[1])
        } else if let Some(column) = weights.iter().position(|&weight| !possible(weight)) {
            format!("the term {:?} cannot weigh {:e}", terms[column], weights[column])
        } else if !(0.0..=1.0).contains(&expected_unknown_share) {
            format!("its share of unknown terms is {expected_unknown_share}")
        } else if !vectorizer.get_drop_stop_words() && !stop_list.is_empty() {
            "it keeps stop words, yet lists some to drop".to_owned()
        } else {
            let vectorizer = vectorizer.stop_list(stop_list);
            return Ok(Self { vectorizer, terms, spellings, weights, expected_unknown_share });
        };
        Err(Error::Parts(fault))
    }

    /// The settings.
    pub fn vectorizer(&self) -> &Vectorizer {
        &self.vectorizer
    }

    /// The name of each column, in the order of their bytes.
    pub fn terms(&self) -> &[String] {
        &self.terms
    }

    /// A readable form of each term, such as `acquisition` for `acquisit`: its commonest normalised
    /// spelling in the training documents, and of equally common ones the first in order.
    pub fn spellings(&self) -> &[String] {
        &self.spellings
    }

    /// What each term's frequency is multiplied by. In the plain recipe that is ln(N/df), or 1 if idf
    /// is off, and a term in every training document weighs nothing.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The [`Features::unknown_share`] to expect of new documents like the training ones: theirs,
    /// had each in turn been left out of the document frequencies. It is high for a small training
    /// set, for n-grams and for few top terms, so only a share well above it is a sign of trouble.
    pub fn expected_unknown_share(&self) -> f64 {
        self.expected_unknown_share
    }

    /// Reads documents and weighs them. A row does not depend on the other documents.
    pub fn transform(&self, documents: &[impl AsRef<str> + Sync]) -> Result<Features> {
        self.weigh(&self.vectorizer.count(documents)?)
    }

    /// Weighs all the counted documents. They must have been counted with this pipeline's language,
    /// stemming, stop words, numbers and n-grams.
    pub fn weigh(&self, counts: &Counts) -> Result<Features> {
        if counts.vectorizer.analysis != self.vectorizer.analysis {
            return Err(Error::OtherSettings);
        }
        let (columns, weight) = (self.columns(counts), |column: u32| self.weights[column as usize]);
        // For each row: its entries, its uses of unknown terms, and its uses of all terms.
        let add = |(entries, unknown, all), (term, count): (usize, u64)| match columns[term] {
            Some(column) => (entries + usize::from(weight(column) > 0.0), unknown, all + count),
            None => (entries, unknown + count, all + count),
        };
        let measure = |row| counts.row(row).fold((0, 0, 0), add);
        let sizes: Vec<_> = (0..counts.len()).into_par_iter().map(measure).collect();
        let (mut bounds, mut entries, mut unknown, mut uses) = (vec![0], 0, 0, 0);
        for size in &sizes {
            (entries, unknown, uses) = (entries + size.0, unknown + size.1, uses + size.2);
            bounds.push(entries);
        }

        let (mut indices, mut values) = (vec![0; entries], vec![0.0; entries]);
        let (mut later_indices, mut later_values) = (&mut indices[..], &mut values[..]);
        let carve = |size: &(usize, u64, u64)| {
            later_indices.split_off_mut(..size.0).zip(later_values.split_off_mut(..size.0))
        };
        let rows: Vec<_> = sizes.iter().filter_map(carve).collect();
        rows.into_par_iter().enumerate().for_each(|(row, (indices, values))| {
            let weights = counts.row(row).filter_map(|(term, count)| {
                let column = columns[term].filter(|&column| weight(column) > 0.0)?;
                Some((
                    column as usize,
                    self.vectorizer.term_frequency.weight(count) * weight(column),
                ))
            });
            for (at, weight) in weights.enumerate() {
                (indices[at], values[at]) = weight;
            }
            if self.vectorizer.unit_length {
                let length = values.iter().map(|value| value * value).sum::<f64>().sqrt();
                values.iter_mut().for_each(|value| *value /= length);
            }
        });
        let matrix = CsMat::new((counts.len(), self.terms.len()), bounds, indices, values);
        Ok(Features { matrix, unknown, uses })
    }

    /// The column of each counted term. Both lists are sorted, and doubling steps make the
    /// merge quick even for one short document.
    fn columns(&self, counts: &Counts) -> Vec<Option<u32>> {
        let mut at = 0;
        let find = |term: &str| {
            let mut step = 1;
            while self.terms.get(at + step - 1).is_some_and(|known| known.as_str() < term) {
                at += step;
                step *= 2;
            }
            let end = self.terms.len().min(at + step - 1);
            at += self.terms[at..end].partition_point(|known| known.as_str() < term);
            (self.terms.get(at)? == term).then_some(at as u32)
        };
        counts.terms.iter().map(find).collect()
    }
}

/// Documents as the rows of a sparse matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    matrix: CsMat<f64>,
    unknown: u64,
    uses: u64,
}

impl Features {
    /// The matrix, in CSR, with a column for each of [`Pipeline::terms`]. Its entries are positive.
    pub fn matrix(&self) -> &CsMat<f64> {
        &self.matrix
    }

    /// Gives up the matrix.
    pub fn into_matrix(self) -> CsMat<f64> {
        self.matrix
    }

    /// The documents that hold no known term of any weight, in rising order.
    pub fn empty_rows(&self) -> Vec<usize> {
        let rows = self.matrix.outer_iterator().enumerate();
        rows.filter(|(_, row)| row.nnz() == 0).map(|(place, _)| place).collect()
    }

    /// How many terms the documents hold, with repeats: the weight of [`Features::unknown_share`]
    /// when batches are joined. Dropped words are not terms.
    pub fn occurrences(&self) -> u64 {
        self.uses
    }

    /// The share of those that are not in the vocabulary, or 0 if there are none.
    pub fn unknown_share(&self) -> f64 {
        self.unknown as f64 / self.uses.max(1) as f64
    }
}
