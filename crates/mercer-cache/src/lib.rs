#![doc = include_str!("../README.md")]
//!
//! A solver's requests can be recorded as a [`Trace`], and replayed against any policy and budget
//! with no kernel work. The trace also gives Belady's bound, and LRU's [`MissCurve`].

mod belady;
mod cache;
mod curve;
mod policies;
mod policy;
mod replay;
mod rows;
mod trace;

pub use cache::{RowCache, Statistics};
pub use curve::MissCurve;
pub use mercer_gram as gram;
pub use policies::PolicyKind;
pub use policy::{Hint, Policy, Request, State};
pub use trace::{Record, Trace, TraceError, TraceReader, TraceWriter};
