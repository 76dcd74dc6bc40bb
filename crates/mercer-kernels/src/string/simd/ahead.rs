//! Asking for memory before a loop gets to it.

/// How many bytes ahead to ask for.
const DISTANCE: usize = 2048;

/// Hints that a loop, now at `here`, will go on through memory. A hint past the end is harmless.
///
/// The processor's own guesses fall behind in a loop that also reads and writes at random.
#[inline(always)]
pub fn read_ahead<T>(here: &T) {
    fetch(std::ptr::from_ref(here).cast::<u8>().wrapping_add(DISTANCE));
}

/// Hints that this address will soon be read.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn fetch<T>(address: *const T) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    fearless_simd::kernel!(
        #[inline(always)]
        fn prefetch(_simd: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(address);
        }
    );

    if let Some(simd) = fearless_simd::Level::baseline().as_sse2() {
        prefetch(simd, address.cast());
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub fn fetch<T>(_address: *const T) {}
