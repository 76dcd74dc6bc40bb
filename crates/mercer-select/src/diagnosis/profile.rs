//! The little that a diagnosis needs to know of the Gram matrix.

use mercer_gram::Gram;

use crate::random::some_of;
use crate::{Error, Result};

/// The samples whose entries are looked at.
const SAMPLES: usize = 32;
/// An estimate of the overlap below this is too rough to go by.
const DOUBTFUL: f64 = 0.1;

/// Two figures from a sample of a Gram matrix's entries. They are taken at training, and stored
/// with the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GramProfile {
    variance: f64,
    overlap: f64,
}

impl GramProfile {
    /// Figures that were taken earlier.
    pub fn new(variance: f64, overlap: f64) -> Result<Self> {
        if [variance, overlap].iter().all(|figure| (0.0..f64::INFINITY).contains(figure)) {
            return Ok(Self { variance, overlap });
        }
        let reason = format!("must be finite and not negative, not {variance} and {overlap}");
        Err(Error::parameter("the profile of a Gram matrix", reason))
    }

    /// Looks at the entries among 32 samples, and at their whole rows if those seem near zero.
    pub fn of(gram: &dyn Gram) -> Result<Self> {
        let (size, rows) = (gram.size(), some_of(gram.size(), SAMPLES));
        let count = rows.len();
        if count < 2 {
            return Self::new(0.0, 0.0);
        }
        let mut block = vec![0.0; count * count];
        gram.block(&rows, &rows, &mut block)?;
        let diagonal: Vec<f64> = block.iter().step_by(count + 1).copied().collect();
        let mean = diagonal.iter().sum::<f64>() / count as f64;
        // Half the mean squared distance between two samples.
        let variance =
            (mean * count as f64 - block.iter().sum::<f64>() / count as f64) / (count - 1) as f64;

        // The rest of a row, against its diagonal entry. A row of zeros overlaps with nothing.
        let mass = |row: &[f64], own: usize| {
            let others = row.iter().enumerate().filter(|&(j, _)| j != own);
            let mass = others.map(|(_, k)| (k / row[own] * (k / mean)).abs()).sum::<f64>();
            if mass.is_nan() { 0.0 } else { mass * (size - 1) as f64 / (row.len() - 1) as f64 }
        };
        let mut overlap =
            median(block.chunks(count).zip(0..).map(|(row, own)| mass(row, own)).collect());
        if overlap < DOUBTFUL && count < size {
            // A few close neighbours are enough, and a sample of the columns misses them.
            let (all, mut masses) = (Vec::from_iter(0..size), Vec::new());
            for rows in rows.chunks(8) {
                block.resize(rows.len() * size, 0.0);
                gram.block(rows, &all, &mut block)?;
                masses.extend(block.chunks(size).zip(rows).map(|(row, &own)| mass(row, own)));
            }
            overlap = median(masses);
        }
        Self::new(variance.max(0.0), overlap.min(f64::MAX))
    }

    /// The mean squared distance of a sample from the centre of them all, in feature space.
    pub fn variance(&self) -> f64 {
        self.variance
    }

    /// About the sum of a typical sample's squared cosines with all the others. It is zero for a
    /// diagonal matrix.
    pub fn overlap(&self) -> f64 {
        self.overlap
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
