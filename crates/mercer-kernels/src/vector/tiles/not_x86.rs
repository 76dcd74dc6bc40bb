//! What stands in for `x86` on other machines, where bytes are left to the floating-point tiles.

use fearless_simd::Level;

use super::micro::Tile;
use super::words::Packing;

pub fn packing(_: Level) -> Option<Packing> {
    None
}

pub fn byte_dots(_: Level, _: Tile<'_, u32>, _: u32, _: &mut [u32]) {}

pub fn look_up_f32(_: Level, _: &[[f32; 32]; 2], _: &[u32], _: &mut [f32]) -> bool {
    false
}

pub fn look_up(_: Level, _: &[[f64; 16]; 3], _: &[u32], _: &mut [f64]) -> bool {
    false
}
