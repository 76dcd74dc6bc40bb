//! Whether a request can be met, asked before the work starts.

use std::sync::LazyLock;

use sysinfo::System;

use crate::{Error, Result};

/// Requests of fewer bytes are granted unseen.
const SMALL: u64 = 1 << 28;

/// The bytes that the machine has, or the container if that is less. How many are free just now does
/// not count, so that a job is refused always or never.
static TOTAL: LazyLock<u64> = LazyLock::new(|| {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let own = system.cgroup_limits().map(|limits| limits.total_memory);
    let known = [own, Some(system.total_memory() + system.total_swap())];
    known.into_iter().flatten().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
});

/// Whether so many bytes more can be had. Reserving them, which touches none, finds the limits
/// that are set on the process.
#[doc(hidden)]
pub fn fits_in_memory(bytes: u64) -> bool {
    let can_reserve = |bytes| std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes);
    bytes < SMALL || bytes <= *TOTAL && usize::try_from(bytes).is_ok_and(|n| can_reserve(n).is_ok())
}

/// Refuses a job that does not fit. `what` is the subject of a sentence, and `advice` what would.
#[doc(hidden)]
pub fn check_memory(bytes: u64, what: impl std::fmt::Display, advice: &str) -> Result<()> {
    if fits_in_memory(bytes) {
        return Ok(());
    }
    let gigabytes = bytes as f64 / 1e9;
    Err(Error::Limit(format!(
        "{what} would take about {gigabytes:.1} GB, which is more memory than can be had: {advice}"
    )))
}
