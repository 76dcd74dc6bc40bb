//! Learns the vocabulary and its weights from the training rows.

use crate::gain::gains;
use crate::rich::{overlaps, reweigh};
use crate::{Counts, Error, Features, Labels, Pipeline, Recipe, Result, Vectorizer};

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
        let mut df = vec![0; self.terms.len()];
        let mut uses = vec![0; self.spellings.len()];
        for &row in rows {
            let mut last = None;
            for entry in &self.rows[row] {
                let term = self.term_of[entry.spelling as usize];
                df[term as usize] += usize::from(last.replace(term) != Some(term));
                uses[entry.spelling as usize] += u64::from(entry.count);
            }
        }
        let kept = self.choose(rows, labels, &df)?;

        // Each term's commonest spelling, which is the first among equals, and its uses in all.
        let mut usage = vec![(0, 0); df.len()];
        for (spelling, &term) in self.term_of.iter().enumerate() {
            let (commonest, total) = &mut usage[term as usize];
            if *total == 0 || uses[spelling] > uses[*commonest] {
                *commonest = spelling;
            }
            *total += uses[spelling];
        }
        // Leaving one document out would drop its terms whose df is only just enough.
        let safe = kept.iter().filter(|&&term| df[term] > self.min_df(term));
        let known: u64 = safe.map(|&term| usage[term].1).sum();

        let is_rich = self.vectorizer.get_recipe() == Recipe::Rich;
        let idf = |&term: &usize| match self.vectorizer.idf {
            true => f64::from(is_rich) + (rows.len() as f64 / df[term] as f64).ln(),
            false => 1.0,
        };
        let mut weights = Vec::from_iter(kept.iter().map(idf));
        if is_rich {
            reweigh(self, (rows, labels), &kept, &mut weights);
        }
        Ok(Pipeline {
            vectorizer: self.vectorizer.clone(),
            terms: kept.iter().map(|&term| self.terms.get(term).into()).collect(),
            spellings: kept.iter().map(|&term| self.spellings.get(usage[term].0).into()).collect(),
            weights,
            expected_unknown_share: 1.0 - known as f64 / uses.iter().sum::<u64>() as f64,
        })
    }

    /// The fewest training documents that must hold a term.
    fn min_df(&self, term: usize) -> usize {
        let Vectorizer { analysis, min_df, .. } = &self.vectorizer;
        let is_telltale = analysis.recipe == Recipe::Rich && overlaps(self.terms.get(term));
        if is_telltale { (*min_df).max(2) } else { *min_df }
    }

    /// The terms to keep, in rising order.
    fn choose(&self, rows: &[usize], labels: Labels<'_>, df: &[usize]) -> Result<Vec<usize>> {
        let is_kept = |&term: &usize| df[term] > 0 && df[term] >= self.min_df(term);
        let mut kept = Vec::from_iter((0..df.len()).filter(is_kept));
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
