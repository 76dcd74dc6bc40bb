//! What a Gram matrix says about its own speed.

/// Estimated seconds on one core, from which a solver chooses between rows and products.
///
/// Only the ratios matter, and a factor of two is close enough. The estimates come from counting
/// operations, never from a clock, so that the same input always takes the same route.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// For each entry of a block.
    pub entry: f64,
    /// For each row of a block, however few its columns.
    pub row: f64,
    /// How many rows a block should have for `entry` and `row` to hold.
    pub batch: usize,
    /// For one product with the [`Operator`](crate::Operator), if there is one.
    pub product: Option<f64>,
    /// For [`restrict`](crate::Gram::restrict) to all the samples and a first product, if products
    /// with fewer samples are cheaper in proportion.
    pub restrict: Option<f64>,
    /// For each entry of the diagonal, where that is too much to ignore.
    pub diagonal: f64,
    /// The bytes that it holds only to save time. They count against a solver's cache size.
    pub cached: u64,
}

impl Cost {
    /// Entries that take `seconds` each, in blocks of any shape, and no operator.
    pub fn per_entry(seconds: f64) -> Self {
        Self {
            entry: seconds,
            row: 0.0,
            batch: 1,
            product: None,
            restrict: None,
            diagonal: 0.0,
            cached: 0,
        }
    }

    /// Adds a fixed cost for each row.
    #[must_use]
    pub fn with_row(self, seconds: f64) -> Self {
        Self { row: seconds, ..self }
    }

    /// Says that rows are cheapest `rows` at a time.
    #[must_use]
    pub fn with_batch(self, rows: usize) -> Self {
        Self { batch: rows.max(1), ..self }
    }

    /// Says that there is an operator, whose products take `seconds` each.
    #[must_use]
    pub fn with_product(self, seconds: f64) -> Self {
        Self { product: Some(seconds), ..self }
    }

    /// Says that a solver can have cheaper products with fewer samples, and what that costs for all.
    #[must_use]
    pub fn with_restrict(self, seconds: f64) -> Self {
        Self { restrict: Some(seconds), ..self }
    }

    /// Says that each entry of the diagonal takes `seconds`, so that a solver may do without it.
    #[must_use]
    pub fn with_diagonal(self, seconds: f64) -> Self {
        Self { diagonal: seconds, ..self }
    }

    /// Says that the matrix has taken so many bytes of the solver's cache size.
    #[must_use]
    pub fn with_cached(self, bytes: u64) -> Self {
        Self { cached: bytes, ..self }
    }

    /// The seconds for a block of this shape.
    pub fn block(&self, rows: usize, cols: usize) -> f64 {
        rows as f64 * (self.row + cols as f64 * self.entry)
    }
}
