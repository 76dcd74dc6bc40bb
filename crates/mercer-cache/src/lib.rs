//! A cache of kernel rows that never holds more than a budget of bytes, and a laboratory for the
//! [`Policy`] that decides which rows it keeps.
//!
//! A solver's requests can be recorded as a [`Trace`], and replayed against any policy and budget
//! with no kernel work. The trace also gives Belady's bound, and LRU's [`MissCurve`].
//!
//! ```
//! use mercer_cache::{Hint, PolicyKind, Record, State, Trace};
//!
//! // Three rows of 100 entries of 4 bytes, asked for in turn.
//! let mut trace = Trace::new(100, false)?;
//! trace.push(Record::Clear { length: 100, entry_bytes: 4 })?;
//! for row in [0, 1, 2, 0, 1, 2] {
//!     trace.push(Record::Request { row, hint: Hint::new(State::Free, 1.0) })?;
//! }
//! let budget = 4 * 400; // two rows for the solver to work on, and two to keep
//! assert_eq!(trace.replay(PolicyKind::LRU.make(), budget)?.hits, 0);
//! assert_eq!(trace.bound(budget)?.hits, 2);
//! assert_eq!(trace.miss_curve().enough(), 5 * 400);
//! # Ok::<(), mercer_gram::Error>(())
//! ```

mod belady;
mod cache;
mod curve;
mod policies;
mod policy;
mod rows;
mod trace;

pub use cache::{RowCache, Statistics};
pub use curve::MissCurve;
pub use policies::PolicyKind;
pub use policy::{Hint, Policy, Request, State};
pub use trace::{Record, Trace, TraceError, TraceReader, TraceWriter};
