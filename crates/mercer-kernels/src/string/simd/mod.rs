//! The inner loops. Each is written once for any vector width, and takes the [`Level`] to run at.
//!
//! [`Level`]: fearless_simd::Level

pub mod ahead;
pub mod axes;
pub mod band;
pub mod close;
pub mod columns;
pub mod hamming;
pub mod own;
pub mod product;
pub mod sliced;
pub mod walsh;

/// The places of the bits that are set.
#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZeroU64::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// The portable level, and every wider one that this machine has.
#[cfg(test)]
pub fn levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(Level::new().as_sse4_2().map(Level::Sse4_2));
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
    }
    levels
}

/// Numbers that look random, for tests.
#[cfg(test)]
pub fn noise(count: usize, below: u64) -> impl Iterator<Item = u8> {
    let next = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1));
    std::iter::successors(Some(count as u64), next)
        .take(count)
        .map(move |x| ((x >> 33) % below) as u8)
}
