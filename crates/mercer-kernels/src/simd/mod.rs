//! The instruction sets that inner loops are compiled for, and their two precisions.

#[cfg(test)]
pub mod tests;

use fearless_simd::{SimdFloatElement, prelude::*};

/// [`fearless_simd::dispatch`] with three copies of the body on x86-64: AVX-512, AVX2 and SSE2. A
/// processor with SSE4.2 but no AVX2 runs the last, which spares the build a fourth copy.
macro_rules! dispatch {
    (@at $token:ident, $simd:pat => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
    }};
    ($level:expr, $simd:pat => $body:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512(token) => dispatch!(@at token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2(token) => dispatch!(@at token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            level => {
                let token = level.as_sse2().expect("x86-64 has SSE2");
                dispatch!(@at token, $simd => $body)
            }
            #[cfg(not(target_arch = "x86_64"))]
            level => fearless_simd::dispatch!(level, $simd => $body),
        }
    };
}

pub(crate) use dispatch;

/// The places of the bits that are set.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZeroU64::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// `f32` or `f64`.
pub trait Float:
    SimdFloatElement + bytemuck::Pod + Send + Sync + std::ops::AddAssign + Into<f64>
{
    type Vector<S: Simd>: SimdFloat<S, Element = Self, ByteVector = S::u8s>;

    fn from_f64(value: f64) -> Self;
}

impl Float for f32 {
    type Vector<S: Simd> = S::f32s;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    type Vector<S: Simd> = S::f64s;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }
}
