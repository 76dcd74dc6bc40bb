//! Learns the vocabulary and its weights from the training rows.

use crate::gain::gains;
use crate::rich::{overlaps, reweigh};
use crate::{Counts, Error, Features, Labels, Pipeline, Recipe, Result, Vectorizer};

/// A term in the training documents.
#[derive(Clone, Copy, Default)]
struct Uses {
    documents: usize,
    total: u64,
    /// The sum of the squares of its frequencies.
    squares: f64,
}

impl Vectorizer {
    /// Counts the documents, fits a pipeline on all of them, and weighs them.
    pub fn fit_transform(
        &self,
        documents: &[impl AsRef<str> + Sync],
        labels: Labels<'_>,
    ) -> Result<(Pipeline, Features)> {
        let counts = self.count(documents)?;
        let pipeline = counts.fit(&Vec::from_iter(0..counts.len()), labels)?;
        let features = pipeline.weigh(&counts)?;
        Ok((pipeline, features))
    }
}

impl Counts {
    /// Learns the vocabulary and its weights from the documents at `rows` alone. Their order does not
    /// matter, and one given twice counts twice. A vocabulary that would be empty is an error.
    pub fn fit(&self, rows: &[usize], labels: Labels<'_>) -> Result<Pipeline> {
        if let Some(&row) = rows.iter().find(|&&row| row >= self.len()) {
            return Err(Error::Row { row, documents: self.len() });
        }
        if self.vectorizer.top_terms.is_some() || !matches!(labels, Labels::None) {
            labels.check(self.len())?;
        }
        let (mut uses, tf) =
            (vec![Uses::default(); self.terms.len()], self.vectorizer.term_frequency);
        for &row in rows {
            for (term, count) in self.row(row) {
                let own = &mut uses[term];
                (own.documents, own.total) = (own.documents + 1, own.total + count);
                own.squares += tf.weight(count).powi(2);
            }
        }
        let df = Vec::from_iter(uses.iter().map(|own| own.documents));
        let kept = self.choose(rows, labels, &df)?;
        // Leaving one document out would drop its terms whose df is only just enough.
        let safe = kept.iter().filter(|&&term| self.is_common(term, df[term] - 1));
        let known: u64 = safe.map(|&term| uses[term].total).sum();

        let is_rich = self.vectorizer.get_recipe() == Recipe::Rich;
        let idf = |&term: &usize| match self.vectorizer.idf {
            true => f64::from(is_rich) + (rows.len() as f64 / df[term] as f64).ln(),
            false => 1.0,
        };
        let mut weights = Vec::from_iter(kept.iter().map(idf));
        if is_rich {
            let squares = kept.iter().map(|&term| uses[term].squares);
            reweigh(self, (rows, labels), &kept, squares, &mut weights);
        }
        Ok(Pipeline {
            vectorizer: self.vectorizer.clone(),
            terms: kept.iter().map(|&term| self.terms.get(term).into()).collect(),
            spellings: self.commonest_spellings(rows, &kept),
            weights,
            expected_unknown_share: 1.0
                - known as f64 / uses.iter().map(|own| own.total).sum::<u64>() as f64,
        })
    }

    /// For each of these terms. Among equals it is the first.
    fn commonest_spellings(&self, rows: &[usize], terms: &[usize]) -> Vec<String> {
        let name = |spelling| self.spellings.get(spelling).to_owned();
        if self.merged.is_none() {
            return terms.iter().copied().map(name).collect();
        }
        let (mut uses, mut commonest) =
            (vec![0; self.spellings.len()], vec![None; self.terms.len()]);
        for entry in rows.iter().flat_map(|&row| &self.rows[row]) {
            uses[entry.spelling as usize] += u64::from(entry.count);
        }
        for (spelling, &term) in self.term_of.iter().enumerate() {
            let best = commonest[term as usize].get_or_insert(spelling);
            *best = if uses[spelling] > uses[*best] { spelling } else { *best };
        }
        terms.iter().filter_map(|&term| commonest[term]).map(name).collect()
    }

    /// Whether a term that so many documents hold is kept.
    fn is_common(&self, term: usize, df: usize) -> bool {
        df >= self.vectorizer.min_df.max(1) && (df > 1 || self.min_df(term) <= 1)
    }

    /// The fewest training documents that must hold a term.
    fn min_df(&self, term: usize) -> usize {
        let Vectorizer { analysis, min_df, .. } = &self.vectorizer;
        let is_telltale = analysis.recipe == Recipe::Rich && overlaps(self.terms.get(term));
        if is_telltale { (*min_df).max(2) } else { *min_df }
    }

    /// The terms to keep, in rising order.
    fn choose(&self, rows: &[usize], labels: Labels<'_>, df: &[usize]) -> Result<Vec<usize>> {
        let mut kept = Vec::from_iter((0..df.len()).filter(|&term| self.is_common(term, df[term])));
        if kept.is_empty() {
            return Err(
                match (0..df.len()).max_by_key(|&term| df[term]).filter(|&term| df[term] > 0) {
                    None => Error::NoTerms,
                    Some(term) => Error::RareTerms { min_df: self.min_df(term), most: df[term] },
                },
            );
        }
        let Some(top) = self.vectorizer.top_terms else { return Ok(kept) };
        if top < kept.len() {
            let gains = gains(self, rows, labels, df, &kept);
            let mut ranked: Vec<(f64, usize)> = gains.into_iter().zip(kept).collect();
            ranked.select_nth_unstable_by(top, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            kept = ranked[..top].iter().map(|&(_, term)| term).collect();
            kept.sort_unstable();
        }
        Ok(kept)
    }
}
