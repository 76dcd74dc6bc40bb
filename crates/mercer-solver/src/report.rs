//! What engines tell the caller and the monitor.

use std::cell::Cell;
use std::fmt;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use mercer_cache::Statistics;
use mercer_gram::{Error, Event, Monitor, Result, Warning, WarningKind};

use crate::Engine;

/// Where an engine ended.
pub(crate) struct Outcome {
    pub beta: Vec<f64>,
    pub gradient: Vec<f64>,
    pub stop: Stop,
}

/// Why an engine ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Converged,
    /// `smo` or `block` used up its steps.
    Iterations,
    /// `coordinate` used up its steps.
    Steps,
    /// `matrix-free` made no more progress, or another is so slow that it should hand over.
    Stalled,
    /// The metric that `matrix-free` learns should give way to Newton's steps.
    Slow,
    /// Rounding errors are larger than the tolerance.
    Rounding,
}

/// The effort spent on one or more problems.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub smo_fits: u64,
    pub block_fits: u64,
    pub matrix_free_fits: u64,
    pub coordinate_fits: u64,
    /// Fits that `coordinate` handed over.
    pub unfinished_fits: u64,
    /// Fits that `smo` or `block` handed over to `matrix-free`.
    pub slow_fits: u64,
    /// Fits that `matrix-free` handed over to `smo` or `block`.
    pub stalled_fits: u64,
    /// Fits that went on in double precision.
    pub confirmed_fits: u64,
    pub iterations: u64,
    /// The working sets of `block`, and the kernel values that it asked for.
    pub rounds: u64,
    pub entries: u64,
    pub products: u64,
    pub newton_steps: u64,
    /// The steps of `coordinate`, and its passes over all the vectors.
    pub steps: u64,
    pub passes: u64,
    pub hits: u64,
    pub misses: u64,
    pub cache_bytes: u64,
    pub metric_bytes: u64,
}

impl Work {
    /// Counts the requests that a cache had between two readings of its statistics.
    pub fn add_requests(&mut self, before: Statistics, now: Statistics) {
        self.hits += now.hits - before.hits;
        self.misses += now.misses - before.misses;
        self.cache_bytes = self.cache_bytes.max(now.peak_bytes);
    }

    /// The engine that worked on rows, if any did.
    pub fn by_rows(&self) -> Engine {
        if self.block_fits > 0 { Engine::Block } else { Engine::Smo }
    }

    /// The sum of two efforts. Memory adds up only if they ran `at_once`.
    pub fn join(self, other: Self, at_once: bool) -> Self {
        let memory = |a: u64, b: u64| if at_once { a + b } else { a.max(b) };
        let cache_bytes = memory(self.cache_bytes, other.cache_bytes);
        let metric_bytes = memory(self.metric_bytes, other.metric_bytes);
        macro_rules! add {
            ($($count:ident)*) => {
                Self { cache_bytes, metric_bytes, $($count: self.$count + other.$count),* }
            };
        }
        add!(smo_fits block_fits matrix_free_fits coordinate_fits unfinished_fits slow_fits
            stalled_fits confirmed_fits iterations rounds entries products newton_steps steps passes
            hits misses)
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (engine, row_fits) = (self.by_rows(), self.smo_fits + self.block_fits);
        let mut rows = format!("{engine}: {} iterations", self.iterations);
        if self.block_fits > 0 {
            rows += &format!(" in {} rounds, {} kernel values", self.rounds, self.entries);
        }
        if self.misses > 0 {
            let rate = 100.0 * self.hits as f64 / (self.hits + self.misses) as f64;
            rows += &format!(", {} of cached rows, hit rate {rate:.1}%", size(self.cache_bytes));
        }
        let (products, metric) = (self.products, size(self.metric_bytes));
        let mut matrix_free = format!("matrix-free: {products} products, a metric of {metric}");
        if self.newton_steps > 0 {
            let plural = if self.newton_steps == 1 { "" } else { "s" };
            matrix_free += &format!(", {} Newton step{plural}", self.newton_steps);
        }
        let problems = row_fits.max(self.matrix_free_fits).max(self.coordinate_fits);
        let fits = |count: u64| if problems == 1 { "it".into() } else { count.to_string() };
        if self.coordinate_fits > 0 {
            write!(f, "coordinate: {} steps, {} passes over the data", self.steps, self.passes)?;
            if self.unfinished_fits == 0 {
                return Ok(());
            }
            write!(f, "; {} took too long, and handed over to ", fits(self.unfinished_fits))?;
        }
        let (slow, stalled) = (fits(self.slow_fits), fits(self.stalled_fits));
        match (self.slow_fits, self.stalled_fits) {
            (0, 0) => f.write_str(if row_fits > 0 { &rows } else { &matrix_free })?,
            (0, _) => write!(f, "{matrix_free}; {stalled} stalled, and handed over to {rows}")?,
            (_, back) => {
                write!(f, "{rows}; {slow} took too long, and handed over to {matrix_free}")?;
                if back > 0 {
                    write!(f, "; {stalled} stalled, and handed back to {engine}")?;
                }
            }
        }
        if self.confirmed_fits > 0 {
            f.write_str("; finished in double precision")?;
        }
        Ok(())
    }
}

pub(crate) fn size(bytes: u64) -> impl fmt::Display {
    ByteSize(bytes).display().si()
}

/// The efforts and failures of many problems, for one note and one warning.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    work: Work,
    failures: usize,
    /// The largest violation among the failures, and the cause of that failure.
    worst: Option<(f64, Stop)>,
}

impl Summary {
    pub fn of(work: Work, stop: Stop, violation: f64) -> Self {
        let worst = (stop != Stop::Converged).then_some((violation, stop));
        Self { work, failures: usize::from(worst.is_some()), worst }
    }

    pub fn join(self, other: Self, at_once: bool) -> Self {
        Self {
            work: self.work.join(other.work, at_once),
            failures: self.failures + other.failures,
            worst: self.worst.into_iter().chain(other.worst).max_by(|a, b| a.0.total_cmp(&b.0)),
        }
    }

    /// Sends the note, which ends with `sharing`, and the warning if there is cause. `untried` says
    /// that the kernel has an operator which the settings kept from use.
    pub fn send(
        &self,
        problems: usize,
        tolerance: f64,
        untried: bool,
        sharing: &str,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let many = if problems > 1 { format!(" {problems} subproblems") } else { String::new() };
        monitor.note(&format!("solved{many} by {}{sharing}", self.work))?;
        let Some((violation, stop)) = self.worst else { return Ok(()) };
        let gap = format!("a violation of {violation:.3e}, above the tolerance of {tolerance:e}");
        let scale = "Scale the data, normalise the kernel, lower C or raise the tolerance";
        let engine = self.work.by_rows();
        let other = if untried { "; or try the solver matrix-free" } else { "" };
        let cause = match stop {
            Stop::Stalled => format!(
                "matrix-free stalled at {gap}. The kernel may be indefinite, or C too large: \
                 use the solver smo or auto"
            ),
            Stop::Steps => format!("coordinate reached its limit of steps at {gap}. {scale}"),
            Stop::Rounding => format!(
                "the kernel's values are so large that rounding errors exceed the tolerance of \
                 {tolerance:e}. {scale}"
            ),
            _ => format!("{engine} reached its limit of iterations at {gap}. {scale}{other}"),
        };
        let place = if problems > 1 { format!(" in {} of{many}", self.failures) } else { many };
        let message = format!("the solver did not converge{place}: {cause}");
        monitor.report(Event::Warning(&Warning::new(WarningKind::NotConverged, message)))
    }
}

/// Reports progress, and so lets the monitor cancel, no more often than is useful.
///
/// The clock decides only when to report; it never steers an engine.
pub(crate) struct ProgressThrottle<'a> {
    /// Takes the share of the current problem that is done.
    report: &'a dyn Fn(f64) -> Result<()>,
    last: Cell<Instant>,
    first_violation: Cell<f64>,
    fraction: Cell<f64>,
}

impl<'a> ProgressThrottle<'a> {
    const PERIOD: Duration = Duration::from_millis(50);

    pub fn new(report: &'a dyn Fn(f64) -> Result<()>) -> Self {
        let (first_violation, fraction) = Default::default();
        Self { report, last: Cell::new(Instant::now()), first_violation, fraction }
    }

    /// Violations fall about geometrically, so progress is measured on their logarithm.
    pub fn advance(&self, violation: f64, tolerance: f64) -> Result<()> {
        let first = self.first_violation.get().max(violation);
        self.first_violation.set(first);
        if first > tolerance {
            let fraction = (first / violation).ln() / (first / tolerance).ln();
            self.fraction.set(self.fraction.get().max(fraction).min(1.0));
        }
        self.tick()
    }

    /// Reports, if a period has passed since the last report.
    pub fn tick(&self) -> Result<()> {
        if self.last.get().elapsed() < Self::PERIOD {
            return Ok(());
        }
        self.last.set(Instant::now());
        (self.report)(self.fraction.get())
    }
}

pub(crate) fn check_overflow(values: &[f64]) -> Result<()> {
    let are_finite = values.iter().fold(true, |all, value| all & value.is_finite());
    if are_finite { Ok(()) } else { Err(overflow()) }
}

pub(crate) fn overflow() -> Error {
    let message = "the kernel's values are not finite, or overflow when they are summed: \
                   scale the data, normalise the kernel or lower C";
    Error::Limit(message.into())
}
