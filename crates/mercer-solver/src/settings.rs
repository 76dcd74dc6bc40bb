//! The settings of a solver.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;
use mercer_cache::PolicyKind;
use mercer_gram::{Error, Result, not_one_of};

/// The default cache size, in bytes.
pub(crate) const CACHE_SIZE: u64 = 500_000_000;

/// A method of solving. On a convex problem, all give the same objective and scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The engine that [`Gram::cost`](crate::gram::Gram::cost) says is fastest. If it is slow or stalls, another takes over.
    #[default]
    Auto,
    /// Sequential minimal optimisation on cached rows. It works on any symmetric matrix.
    Smo,
    /// `smo` on working sets of hundreds of variables, whose entries are computed in large blocks:
    /// the fastest for thousands of vectors. It works on any symmetric matrix.
    Block,
    /// Projected gradient steps that need only products `K·v`, from [`Gram::operator`](crate::gram::Gram::operator).
    MatrixFree,
    /// Dual coordinate descent on the explicit vectors of [`Gram::feature_rows`](crate::gram::Gram::feature_rows): the fastest for text.
    /// If it is slow, another takes over.
    Coordinate,
}

impl Engine {
    const ALL: [Self; 5] = [Self::Auto, Self::Smo, Self::Block, Self::MatrixFree, Self::Coordinate];
    /// In the order of the variants.
    const NAMES: [&str; 5] = ["auto", "smo", "block", "matrix-free", "coordinate"];
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|engine| engine.to_string() == name);
        found.ok_or_else(|| not_one_of("the solver", &Self::NAMES, name))
    }
}

/// How to solve a [`Problem`](crate::Problem). The settings are checked when solving starts.
///
/// The result never depends on the number of threads. Rows and products are in single precision
/// while that is safe; when rounding errors near the tolerance, the solver goes on in double.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    pub(crate) engine: Engine,
    pub(crate) tolerance: f64,
    pub(crate) has_own_tolerance: bool,
    pub(crate) cache_size: u64,
    pub(crate) cache_policy: Option<PolicyKind>,
    pub(crate) shrinking: bool,
    pub(crate) max_iterations: Option<u64>,
    pub(crate) level: Level,
}

impl Default for Solver {
    fn default() -> Self {
        Self {
            engine: Engine::Auto,
            tolerance: 1e-3,
            has_own_tolerance: false,
            cache_size: CACHE_SIZE,
            cache_policy: None,
            shrinking: true,
            max_iterations: None,
            level: Level::new(),
        }
    }
}

impl Solver {
    /// The defaults: [`Engine::Auto`], a tolerance of 0.001, 500 MB, and shrinking.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the engine.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The largest violation of the optimality conditions that counts as solved, as in LIBSVM.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, has_own_tolerance: true, ..self }
    }

    /// Sets the [`tolerance`](Self::tolerance), unless one has been set.
    #[must_use]
    pub fn or_tolerance(self, tolerance: f64) -> Self {
        if self.has_own_tolerance { self } else { self.tolerance(tolerance) }
    }

    /// The [`tolerance`](Self::tolerance) that is set.
    pub fn get_tolerance(&self) -> f64 {
        self.tolerance
    }

    /// The bytes for kernel rows and for the matrix-free engine's metric, over all threads.
    #[must_use]
    pub fn cache_size(self, bytes: u64) -> Self {
        Self { cache_size: bytes, ..self }
    }

    /// What [`cache_size`](Self::cache_size) was set to.
    pub fn get_cache_size(&self) -> u64 {
        self.cache_size
    }

    /// Puts all the rows of `smo` or `block` under one policy, as [`observe`](Self::observe) studies it.
    ///
    /// Rows are then computed only on demand, and each thread has a cache of its own. Without this,
    /// `smo` uses LRU, computes ahead where batches are cheaper, and lets problems share whole rows.
    /// The solution is the same. It makes [`Engine::Auto`] choose `smo`, and is an error with the
    /// engines that keep no rows.
    #[must_use]
    pub fn cache_policy(self, policy: PolicyKind) -> Self {
        Self { cache_policy: Some(policy), ..self }
    }

    /// Whether `smo` and `block` set aside the variables that have settled on a bound.
    ///
    /// Turning it off makes [`Engine::Auto`] choose one of them, and is an error with the others.
    #[must_use]
    pub fn shrinking(self, shrinking: bool) -> Self {
        Self { shrinking, ..self }
    }

    /// The most steps for an engine on one problem. By default `smo` may take ten million, or a
    /// hundred for each variable if that is more; `block` five hundred for each; and `matrix-free`
    /// 5,000. `coordinate` hands over.
    #[must_use]
    pub fn max_iterations(self, steps: u64) -> Self {
        Self { max_iterations: Some(steps), ..self }
    }

    /// The most steps for `smo` or `block`: by default `steps`, or ten million if that is more.
    pub(crate) fn iteration_limit(&self, steps: usize) -> u64 {
        self.max_iterations.unwrap_or((steps as u64).max(10_000_000))
    }
}
