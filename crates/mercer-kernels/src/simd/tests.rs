//! What the tests of the inner loops share.

use fearless_simd::Level;

/// The portable level, and every wider one that this machine has.
pub fn levels() -> Vec<Level> {
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(Level::new().as_sse4_2().map(Level::Sse4_2));
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
    }
    levels
}

/// Seeded numbers under `below`.
pub fn noise(count: usize, below: u64) -> impl Iterator<Item = u8> {
    (0..count).map(move |at| (mercer_gram::random::draw(count as u64, at) % below) as u8)
}
