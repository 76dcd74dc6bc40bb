//! The other strand of DNA and RNA.

use std::sync::LazyLock;

use bio::alphabets::dna;

use crate::UNKNOWN;

/// The reverse complement, as DNA and in the same letter case. IUPAC codes have their complements,
/// and any other letter stays.
///
/// ```
/// assert_eq!(mercer_seq::reverse_complement(b"AAcgRUN"), b"NAYcgTT");
/// ```
pub fn reverse_complement(bases: &[u8]) -> Vec<u8> {
    static COMPLEMENTS: LazyLock<[u8; 256]> = LazyLock::new(|| {
        std::array::from_fn(|base| match base as u8 {
            b'U' => b'A',
            b'u' => b'a',
            base => dna::complement(base),
        })
    });
    let complements = &*COMPLEMENTS;
    bases.iter().rev().map(|&base| complements[usize::from(base)]).collect()
}

/// The reverse complement of bases that are given as their [codes](crate::Alphabet::codes).
pub fn reverse_codes(codes: impl DoubleEndedIterator<Item = u8>) -> impl Iterator<Item = u8> {
    codes.rev().map(|code| if code == UNKNOWN { UNKNOWN } else { 3 - code })
}
