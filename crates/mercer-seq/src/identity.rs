//! How nearly one sequence lies within another.

use bio::pattern_matching::myers::long::Myers;

/// The length of the shorter sequence, less the fewest replacements, insertions and deletions that
/// make it a part of the longer. Over that length, this is their identity.
///
/// It takes a step for every 64 pairs of letters (Myers 1999).
///
/// ```
/// assert_eq!(mercer_seq::identical_letters(b"MKWVTFISLL", b"WITFSL"), 4);
/// ```
pub fn identical_letters(a: &[u8], b: &[u8]) -> usize {
    let (shorter, longer) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if shorter.is_empty() {
        return 0;
    }
    let pattern = Myers::<u64>::new(shorter);
    let edits = pattern.find_all_end(longer, shorter.len()).map(|(_, edits)| edits).min();
    edits.map_or(0, |edits| shorter.len() - edits)
}
