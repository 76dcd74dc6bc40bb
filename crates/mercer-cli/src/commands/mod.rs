//! One module for each command.

pub mod cache_bench;
pub mod cv;
pub mod eval;
pub mod explain;
pub mod features;
pub mod gram;
pub mod inspect;
pub mod predict;
pub mod train;
pub mod tune;
pub mod weights;

use std::io::{self, Write};

fn write_json(mut out: impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut out, value)?;
    out.write_all(b"\n")
}
