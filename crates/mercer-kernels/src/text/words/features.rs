//! The spectrum's explicit feature map.

use mercer_gram::{Error, Result};
use sprs::CsMat;

use super::{Index, Words};
use crate::text::Symbols;

/// The most words that may be counted in one call; the matrix takes up to 16 bytes for each.
const MAX_COUNTED: usize = 200_000_000;

/// A row for each string, whose inner products are the spectrum kernel.
///
/// ```
/// # use mercer_gram::Silent;
/// # use mercer_kernels::text::*;
/// let kernel = TextKernel::spectrum(2).normalize(false).build()?;
/// let features = kernel.features(&["été été"].into_iter().collect(), &Silent)?;
/// assert_eq!(features.names().collect::<Vec<_>>(), [" é", "té", "é ", "ét"]);
/// assert_eq!(features.matrix().data(), [1.0, 2.0, 1.0, 2.0]);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Features {
    matrix: CsMat<f64>,
    columns: Symbols,
}

impl Features {
    pub(crate) fn new(words: &Words, normalize: bool, x: &Symbols) -> Result<Self> {
        if x.iter().map(<[u32]>::len).sum::<usize>() > MAX_COUNTED {
            return Err(Error::Limit(format!("a feature map may count {MAX_COUNTED} characters")));
        }
        let Index { dictionary, bags } = words.index(&x.iter().collect::<Vec<_>>())?;
        let mut sorted: Vec<(&[u32], usize)> = dictionary.iter().zip(0..).collect();
        sorted.sort_unstable();
        let mut column_of = vec![0; sorted.len()];
        sorted.iter().enumerate().for_each(|(column, &(_, word))| column_of[word] = column);

        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for bag in bags {
            let mut own: Vec<usize> = bag.left().iter().map(|&w| column_of[w as usize]).collect();
            own.sort_unstable();
            let runs = own.chunk_by(|a, b| a == b);
            let square: f64 = runs.clone().map(|run| (run.len() as f64).powi(2)).sum();
            let length = if normalize { square.sqrt() } else { 1.0 };
            indices.extend(runs.clone().map(|run| run[0]));
            values.extend(runs.map(|run| run.len() as f64 / length));
            starts.push(indices.len());
        }
        let matrix = CsMat::new((x.len(), sorted.len()), starts, indices, values);
        Ok(Self { matrix, columns: sorted.into_iter().map(|(word, _)| word).collect() })
    }

    /// The features, by rows. It has only the columns that occur, in the order of their symbols.
    pub fn matrix(&self) -> &CsMat<f64> {
        &self.matrix
    }

    /// The symbols that each column counts.
    pub fn columns(&self) -> &Symbols {
        &self.columns
    }

    /// The columns as text, for symbols that are characters. Any other symbol is shown as U+FFFD.
    pub fn names(&self) -> impl ExactSizeIterator<Item = String> {
        let shown = |&symbol: &u32| char::from_u32(symbol).unwrap_or(char::REPLACEMENT_CHARACTER);
        self.columns.iter().map(move |word| word.iter().map(shown).collect())
    }
}
