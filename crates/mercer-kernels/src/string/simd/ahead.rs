//! Asking for memory before a loop gets to it.

/// How many bytes ahead to ask for.
const DISTANCE: usize = 2048;
/// The bytes of a cache line.
const LINE: usize = 64;

/// Hints that a loop, now at `here`, will go on through memory. A hint past the end is harmless.
///
/// The processor's own guesses fall behind in a loop that also reads and writes at random.
#[inline(always)]
pub fn read_ahead<T>(here: &T) {
    fetch(std::ptr::from_ref(here).cast::<u8>().wrapping_add(DISTANCE));
}

/// Hints that this address will soon be read.
#[inline(always)]
pub fn fetch<T>(address: *const T) {
    prefetch(address.cast(), true);
}

/// Hints that the entries `distance` after these will be read once the work at hand is done. They
/// are kept out of the first-level cache, which that work needs.
#[inline(always)]
pub fn fetch_later<T>(entries: &[T], distance: usize) {
    let later = entries.as_ptr().wrapping_add(distance).cast::<i8>();
    (0..size_of_val(entries) / LINE)
        .for_each(|line| prefetch(later.wrapping_add(line * LINE), false));
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch(address: *const i8, is_urgent: bool) {
    use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};

    fearless_simd::kernel!(
        #[inline(always)]
        fn hint(_simd: Sse2, address: *const i8, is_urgent: bool) {
            match is_urgent {
                true => _mm_prefetch::<_MM_HINT_T0>(address),
                false => _mm_prefetch::<_MM_HINT_T1>(address),
            }
        }
    );

    if let Some(simd) = fearless_simd::Level::baseline().as_sse2() {
        hint(simd, address, is_urgent);
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_address: *const i8, _is_urgent: bool) {}
