//! Explicit feature vectors behind a Gram matrix.

/// The vectors `xᵢ` of a Gram matrix `K[i][j] = xᵢ·xⱼ`. With them, a solver can keep `w = Σᵢ βᵢ xᵢ`
/// and read one entry of `K·β` in the time that one vector takes.
///
/// The methods sit in inner loops, and may panic unless `i` is below the matrix's size and `w` has
/// [`dimension`](Self::dimension) entries.
pub trait FeatureRows: Sync {
    /// The length of each vector.
    fn dimension(&self) -> usize;

    /// `xᵢ·w`
    fn dot(&self, i: usize, w: &[f64]) -> f64;

    /// `w += factor·xᵢ`
    fn add_to(&self, i: usize, factor: f64, w: &mut [f64]);

    /// The columns of `xᵢ` that may not be zero, in rising order, and their values, if it is stored
    /// so. A solver can then sum `xᵢxᵢᵀ` without reading the zeros.
    fn sparse_row(&self, _i: usize) -> Option<(&[u32], &[f64])> {
        None
    }
}

impl<F: FeatureRows + ?Sized> FeatureRows for &F {
    fn dimension(&self) -> usize {
        (**self).dimension()
    }

    fn dot(&self, i: usize, w: &[f64]) -> f64 {
        (**self).dot(i, w)
    }

    fn add_to(&self, i: usize, factor: f64, w: &mut [f64]) {
        (**self).add_to(i, factor, w);
    }

    fn sparse_row(&self, i: usize) -> Option<(&[u32], &[f64])> {
        (**self).sparse_row(i)
    }
}
