//! Seeded draws that are the same in every release and on every machine.

/// The number at a place in the SplitMix64 stream of a seed (Steele, Lea and Flood 2014). Sorting
/// by it shuffles.
pub(crate) fn draw(seed: u64, place: usize) -> u64 {
    let z = seed.wrapping_add((place as u64).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

/// A draw between 0 and 1.
pub(crate) fn uniform(seed: u64, place: usize) -> f64 {
    (draw(seed, place) >> 11) as f64 / (1_u64 << 53) as f64
}

/// Up to `most` of the indices below `size`, in rising order.
pub(crate) fn some_of(size: usize, most: usize) -> Vec<usize> {
    let mut all: Vec<usize> = (0..size).collect();
    if most < size {
        all.select_nth_unstable_by_key(most, |&i| draw(0, i));
        all.truncate(most);
        all.sort_unstable();
    }
    all
}

#[cfg(test)]
#[test]
fn the_stream_is_splitmix64s() {
    assert_eq!([0, 1].map(|place| draw(0, place)), [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4]);
}
