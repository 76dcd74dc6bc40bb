//! The terms of a kernel, in a model file.

use std::collections::BTreeMap;
use std::sync::Arc;

use mercer_seq::Substitution;
use serde::{Deserialize, Serialize};

use super::arrays::{ByteStrings, Floats, SparseRows, require};
use crate::kernel::{FittedKernel, Term};
use crate::{KernelSpec, Result};

const KERNELS_OF_VERSION_2: &[&str] = &["alignment"];

#[derive(Serialize, Deserialize)]
pub(super) struct StoredTerms(Vec<StoredTerm>);

#[derive(Serialize, Deserialize)]
struct StoredTerm {
    name: String,
    keys: BTreeMap<String, String>,
    matrix: Option<StoredMatrix>,
    #[serde(skip_serializing_if = "Option::is_none")]
    landmarks: Option<ByteStrings>,
    /// A row for each support vector, and a column for each landmark.
    #[serde(skip_serializing_if = "Option::is_none")]
    neighbours: Option<SparseRows>,
}

#[derive(Serialize, Deserialize)]
struct StoredMatrix {
    letters: String,
    scores: Floats,
}

impl StoredTerms {
    pub fn new(kernel: &FittedKernel) -> Self {
        Self(kernel.spec().terms.iter().map(|term| StoredTerm::new(term, kernel)).collect())
    }

    pub fn needs_version_2(&self) -> bool {
        self.0
            .iter()
            .any(|term| term.landmarks.is_some() || KERNELS_OF_VERSION_2.contains(&&*term.name))
    }

    /// The kernel that `fit` makes of them and the support vectors.
    pub fn into_kernel(
        mut self,
        fit: impl FnOnce(KernelSpec) -> Result<FittedKernel>,
    ) -> Result<FittedKernel> {
        let neighbours = Vec::from_iter(self.0.iter_mut().map(|term| term.neighbours.take()));
        let terms = self.0.into_iter().map(StoredTerm::into_term).collect::<Result<_>>()?;
        let kernel = fit(KernelSpec::new(terms)?)?;
        restore_neighbours(&kernel, neighbours).map(|()| kernel)
    }
}

/// Tells each term that has them the neighbours of the support vectors.
fn restore_neighbours(kernel: &FittedKernel, stored: Vec<Option<SparseRows>>) -> Result<()> {
    let FittedKernel::Sequences(fitted) = kernel else { return Ok(()) };
    for (term, rows) in fitted.spec.terms.iter().zip(stored) {
        let Some((rows, landmarks)) = rows.zip(term.drawn.as_ref()) else { continue };
        let rows = rows.matrix(landmarks.len())?;
        let are_weights = rows.data().iter().all(|weight| (0.0..=1.0).contains(weight));
        require(are_weights && rows.rows() == fitted.samples.len(), "neighbours")?;
        term.neighbours.extend(&fitted.samples, &rows);
    }
    Ok(())
}

impl StoredTerm {
    fn new(term: &Term, kernel: &FittedKernel) -> Self {
        let neighbours = |own: &[u8]| {
            let row = term.neighbours.get(own)?.into_iter();
            Some(row.map(|(landmark, weight)| (landmark as u64, weight)))
        };
        let support = match kernel {
            FittedKernel::Sequences(fitted) if term.kernel.finds_neighbours() => Some(fitted),
            _ => None,
        };
        let rows: Option<Vec<_>> =
            support.and_then(|own| own.samples.iter().map(neighbours).collect());
        let matrix = term.kernel.matrix().and_then(|file| file.scores.as_ref());
        Self {
            name: term.name.to_owned(),
            keys: term.values().map(|(key, value)| (key.to_owned(), value)).collect(),
            matrix: matrix.map(|matrix| StoredMatrix {
                letters: matrix.letters().to_owned(),
                scores: Floats::new(matrix.scores()),
            }),
            landmarks: term.drawn.as_ref().map(|all| ByteStrings::new(all.iter())),
            neighbours: rows.map(|rows| SparseRows::new(rows.into_iter())),
        }
    }

    fn into_term(self) -> Result<Term> {
        let keys = self.keys.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let mut term = Term::new(&self.name, keys.collect())?;
        // A model must never make Mercer open the file that it names.
        require(term.kernel.matrix().is_some() == self.matrix.is_some(), "substitution scores")?;
        if let Some(StoredMatrix { letters, scores }) = self.matrix {
            term.kernel.set_matrix(Substitution::new(&letters, scores.values()?)?);
        }
        require(term.landmarks().is_some() == self.landmarks.is_some(), "landmarks")?;
        if let Some(landmarks) = self.landmarks {
            term.drawn = Some(Arc::new(landmarks.values()?.collect()));
        }
        Ok(term)
    }
}
