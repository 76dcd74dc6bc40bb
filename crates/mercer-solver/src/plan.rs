//! Choosing the engine, and how problems share rows and memory.
//!
//! Every estimate is a count of operations, so the same input always takes the same route. The
//! number of threads decides only how many problems run at once.

use mercer_gram::{Cost, Error, Gram, Result};

use crate::block::BlockPlan;
use crate::rows::Sharing;
use crate::{Engine, Problem, Solver, matrix_free, newton};

/// Products for a typical problem; real ones take from 15 to 200.
const PRODUCTS: f64 = 50.0;
/// Under this many variables, the products with a string kernel fall with the root of their number, down to a quarter.
const TYPICAL: f64 = 10_000.0;
/// Seconds of the matrix-free engine's own arithmetic in a step: fixed, and for each variable.
const STEP: (f64, f64) = (5e-5, 2e-8);
/// Steps of `smo` for each row that it touches, and the seconds of a step for each variable.
const SMO_STEPS: (f64, f64) = (4.0, 7e-10);
/// `smo` or `coordinate` is slow once its steps have cost this many typical fits by `matrix-free`.
const PATIENCE: f64 = 4.0;
/// The passes of `coordinate` over all the vectors, and its steps for each that `smo` would touch.
const COORDINATE: (f64, f64) = (6.0, 40.0);
/// Seconds of the arithmetic of `coordinate` for each vector that it reads.
const READ: f64 = 5e-9;
/// In fewer dimensions than this, the support vectors are nearly dependent. That slows `coordinate`,
/// while the metric of `matrix-free` can learn much of the matrix.
const WIDE: usize = 1000;
/// [`WIDE`] for very sparse vectors, whose steps are cheap: the metric's largest rank.
const WIDE_IF_SPARSE: usize = 128;
/// Vectors are very sparse if reading one takes under this many seconds for each dimension.
const SPARSE: f64 = 1e-10;
/// Sparsity counts from this many variables on, as the metric costs time for each variable.
const MANY: f64 = 2000.0;
/// The fewest variables for which `block` beats `smo`.
const LARGE: f64 = 2000.0;
/// [`LARGE`] where entries come in tiles.
const LARGE_IN_TILES: f64 = 500.0;
/// The fewest rows in a batch that is a tile.
const TILE: usize = 8;
/// Costly tiles are worth sharing once each entry lies in this many problems. Pairs of classes
/// make it less than two.
const OVERLAP: f64 = 3.0;
/// The seconds for an entry below which the steps of `smo` are a large part of its time.
const QUICK: f64 = 5e-8;
/// How many times the cost of its entries a row must have for its length not to matter.
const WHOLE_ANYWAY: f64 = 3.0;
/// Problems run at once only while each has room for this many rows in double precision.
const ROWS_FOR_A_WORKER: u64 = 64;
/// A sketch pays once a step of each problem costs this many products with the whole matrix.
const SKETCH: f64 = 4.0;

/// The typical problem of a batch.
struct Workload {
    problems: f64,
    variables: f64,
    /// The rows that `smo` is likely to ask for.
    touched: f64,
    /// The most variables that a problem is likely to have.
    largest: usize,
}

impl Workload {
    /// Looks at a few of the problems, evenly spread.
    fn sample(count: usize, problem: &dyn Fn(usize) -> Result<Problem>) -> Result<Self> {
        let samples = count.min(16 + count / 256);
        let mut all = Self { problems: count as f64, variables: 0.0, touched: 0.0, largest: 0 };
        for k in 0..samples {
            let problem = problem(k * (count / samples))?;
            let rising = problem.hi.iter().filter(|&&hi| hi > 0.0).count();
            let movable = problem.lo.iter().zip(&problem.hi).filter(|(lo, hi)| lo < hi).count();
            // A small class needs few support vectors, however large the other is.
            let minority = rising.min(movable.saturating_sub(rising));
            let fence = if minority > 0 { 40 + 4 * minority } else { usize::MAX };
            all.variables += problem.len() as f64 / samples as f64;
            all.touched += fence.min(movable / 2 + 2) as f64 / samples as f64;
            all.largest = all.largest.max(problem.len());
        }
        Ok(all)
    }

    /// Whether entries come in tiles that each problem computes faster than it would read shared rows.
    fn works_apart(&self, solver: &Solver, cost: &Cost, samples: usize) -> bool {
        let by_entries = cost.product.is_none() && cost.row < LARGE * cost.entry;
        let is_tiled = by_entries && cost.batch >= TILE && cost.entry < QUICK;
        let overlap = self.problems * (self.variables / samples as f64).powi(2);
        is_tiled && (overlap < OVERLAP || !BlockPlan::new(solver, cost, self.largest).is_costly)
    }
}

pub(crate) struct Plan {
    /// How many vectors `coordinate` may read before `engine` takes over, if it goes first.
    pub coordinate: Option<f64>,
    /// `Smo`, `Block` or `MatrixFree`.
    pub engine: Engine,
    /// `Smo` or `Block`: the engine that works on rows, first or when another has stalled.
    pub by_rows: Engine,
    pub sharing: Sharing,
    /// How many problems run at once.
    pub workers: usize,
    /// The bytes for each one's own rows.
    pub budget: u64,
    /// The estimated seconds of steps after which `smo` hands over to `matrix-free`, if it may.
    pub patience: Option<f64>,
    /// How many products `matrix-free` may take before it turns to Newton's steps.
    pub before_newton: u64,
    /// Whether `matrix-free` learns the stiffest directions once, for all the problems.
    pub sketches: bool,
}

impl Plan {
    pub fn new(
        solver: &Solver,
        gram: &dyn Gram,
        count: usize,
        problem: &dyn Fn(usize) -> Result<Problem>,
    ) -> Result<Self> {
        let (cost, workload) = (gram.cost(), Workload::sample(count, problem)?);
        let (mut sharing, rows) = share_rows(gram, &cost, &workload, solver.cache_size);
        let works_apart = workload.works_apart(solver, &cost, gram.size());
        let is_large = match works_apart {
            true => workload.variables >= LARGE_IN_TILES,
            false => workload.variables >= LARGE && sharing != Sharing::Whole,
        };
        // `block` asks for square blocks, in which a fixed cost for each row weighs much.
        let is_quick = cost.entry + cost.row / LARGE_IN_TILES < QUICK && gram.as_slice().is_none();
        let row_engine = match solver.engine {
            Engine::Auto if is_large && is_quick && solver.cache_policy.is_none() => Engine::Block,
            Engine::Block => Engine::Block,
            _ => Engine::Smo,
        };
        let is_apart =
            solver.cache_policy.is_some() || (works_apart && row_engine == Engine::Block);
        if is_apart && sharing != Sharing::Alone {
            sharing = Sharing::Nothing;
        }
        let any_engine = solver.shrinking && solver.cache_policy.is_none();
        let longest = workload.largest.max(gram.size()).max(1);
        let metric = matrix_free::bytes(longest, solver.cache_size);

        let Workload { problems, variables, touched, .. } = workload;
        let by_rows = rows + problems * SMO_STEPS.0 * touched * SMO_STEPS.1 * variables;
        let by_products = |product| problems * PRODUCTS * (product + STEP.0 + STEP.1 * variables);
        let product = cost.product.filter(|_| any_engine && metric.is_some());
        // The cost of Newton's equations, in typical fits by products.
        let factoring = matrix_free::bytes(variables as usize, solver.cache_size)
            .and_then(|bytes| newton::factoring_seconds(gram, variables, bytes))
            .zip(product)
            .map_or(f64::INFINITY, |(seconds, one)| problems * seconds / by_products(one));
        // If they cost more than one, products go first until they have cost as much.
        let before_newton = if factoring > 1.0 { (PRODUCTS * factoring) as u64 } else { 0 };
        // A product reads each vector twice.
        let read = |product| product / (2 * gram.size().max(1)) as f64 + READ;
        let by_steps =
            |one| problems * read(one) * (COORDINATE.0 * variables + COORDINATE.1 * touched);
        let is_wide = |one: f64, dimension: usize| {
            let is_sparse = read(one) < SPARSE * dimension as f64;
            dimension >= WIDE || (dimension > WIDE_IF_SPARSE && is_sparse && variables >= MANY)
        };
        let suits_coordinate = any_engine
            && before_newton > 0
            && cost.product.is_some_and(|one| {
                by_steps(one) < by_rows
                    && gram
                        .feature_rows()
                        .is_some_and(|features| is_wide(one, features.dimension()))
            });
        let coordinate = match (solver.engine, suits_coordinate) {
            (Engine::Coordinate, _) | (Engine::Auto, true) => {
                let one = cost.product.unwrap_or(0.0);
                Some(PATIENCE * by_products(one) / problems / read(one))
            }
            _ => None,
        };
        let fewer = match gram.feature_rows() {
            Some(_) => 1.0,
            None => (variables / TYPICAL).sqrt().clamp(0.25, 1.0),
        };
        let engine = match solver.engine {
            other @ (Engine::MatrixFree | Engine::Coordinate) if !solver.shrinking => {
                let reason = format!(
                    "can be turned off only for the solvers smo and block, not for {other}"
                );
                return Err(Error::parameter("shrinking", reason));
            }
            other @ (Engine::MatrixFree | Engine::Coordinate) if !any_engine => {
                let reason =
                    format!("applies only to the solvers smo and block, as {other} keeps no rows");
                return Err(Error::parameter("a cache policy", reason));
            }
            _ if coordinate.is_some() && product.is_some() => Engine::MatrixFree,
            Engine::Auto if product.is_some_and(|one| by_products(fewer * one) < by_rows) => {
                Engine::MatrixFree
            }
            Engine::Auto | Engine::Coordinate => row_engine,
            chosen => chosen,
        };

        let (sharing, each) = match engine {
            Engine::MatrixFree => (Sharing::Alone, metric.unwrap_or(u64::MAX)),
            Engine::Block => {
                let own = BlockPlan::new(solver, &cost, workload.largest).bytes(workload.largest);
                (sharing, own + ROWS_FOR_A_WORKER * 8 * workload.largest as u64)
            }
            _ => (sharing, ROWS_FOR_A_WORKER * 8 * longest as u64),
        };
        let spare = solver.cache_size - sharing.bytes(gram.size());
        let room = metric.filter(|&bytes| solver.engine == Engine::Auto && bytes <= spare);
        let patience = room.and(product).map(|one| PATIENCE * by_products(one) / problems);
        let each = each.max(patience.and(room).unwrap_or(0));
        // Under a third of a product does not depend on the samples, if that can be restricted.
        let share = cost.restrict.map_or(1.0, |_| 0.25 + 0.75 * variables / gram.size() as f64);
        let sketches = engine == Engine::MatrixFree
            && product.is_some()
            && problems * share.min(1.0) >= SKETCH
            && gram.feature_rows().is_none();
        let workers = (spare / each).clamp(1, count.min(rayon::current_num_threads()) as u64);
        Ok(Self {
            coordinate,
            engine,
            by_rows: row_engine,
            sharing,
            workers: workers as usize,
            budget: spare / workers,
            patience,
            before_newton,
            sketches,
        })
    }

    /// Lowers the number of workers to at most this, and shares all the memory among them.
    pub fn for_at_most(self, workers: usize) -> Self {
        let workers = workers.min(self.workers);
        Self { workers, budget: self.budget * self.workers as u64 / workers as u64, ..self }
    }
}

/// The cheapest way for `smo` to get its rows, and the seconds that they take.
fn share_rows(gram: &dyn Gram, cost: &Cost, workload: &Workload, budget: u64) -> (Sharing, f64) {
    let n = gram.size();
    let requests = workload.problems * workload.touched;
    let apart = requests * (cost.row + cost.entry * workload.variables);
    // Where a short row costs as much as a whole one, even one problem keeps whole rows. Else
    // unshrinking would compute them again.
    let is_whole_anyway = cost.row > WHOLE_ANYWAY * cost.entry * n as f64;
    if (workload.problems == 1.0 && !is_whole_anyway) || gram.as_slice().is_some() {
        return (Sharing::Alone, apart);
    }
    // Each problem keeps a share of the budget for its own shortened rows.
    let room = (budget - budget / 8).min(budget.saturating_sub(32 * n as u64));
    let held = (room as f64 / Sharing::Whole.bytes(n) as f64).min(1.0);
    let whole = n as f64 * (cost.row + cost.entry * n as f64 / 2.0);
    // Rows are asked for at random, as far as this estimate knows.
    let distinct = n as f64 * (1.0 - (-requests / n as f64).exp());
    let recent = (distinct + (1.0 - held) * (requests - distinct)) * cost.block(1, n);
    if held == 1.0 && whole <= recent.min(apart) {
        (Sharing::Whole, whole)
    } else if (recent < apart || is_whole_anyway) && room >= 8 * n as u64 {
        (Sharing::Recent(room), recent)
    } else {
        (Sharing::Nothing, apart)
    }
}
