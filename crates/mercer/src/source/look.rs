//! Whether a column holds numbers or words.

use mercer_io::table::{is_missing, is_quantity};

/// Up to so many different values are a few.
pub(super) const FEW: usize = 10;

/// What some cells that are not missing are like.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Look {
    /// Numbers, perhaps with stray words.
    Numbers,
    Words,
    /// Categories of which some are numbers, such as `2`, `4` and `more`.
    Mixed,
}

impl Look {
    /// From each different cell and its count.
    pub fn of<'a>(cells: impl Iterator<Item = (&'a str, usize)>) -> Option<Self> {
        let (mut different, mut counts) = ([0; 2], [0; 2]);
        // A subtotal's name stands in any first column.
        let is_total =
            |cell: &str| cell.as_bytes().windows(5).any(|w| w.eq_ignore_ascii_case(b"total"));
        let is_aside = |cell: &str| is_missing_number(cell) || (cell.len() <= 40 && is_total(cell));
        for (cell, count) in cells.filter(|(cell, _)| !is_aside(cell)) {
            let side = usize::from(!is_quantity(cell));
            different[side] += 1;
            counts[side] += count;
        }
        let ([numbers, words], [kinds_of_number, kinds_of_word]) = (counts, different);
        let are_common = words > 2 && 10 * words >= numbers + words;
        Some(match (numbers, words) {
            (0, 0) => return None,
            (0, _) => Self::Words,
            _ if are_common && (kinds_of_number <= FEW || kinds_of_word > FEW) => Self::Mixed,
            _ if words > numbers && kinds_of_word >= kinds_of_number => Self::Mixed,
            _ => Self::Numbers,
        })
    }
}

/// `None` is Python's missing value, but among words it is a category.
pub(super) fn is_missing_number(cell: &str) -> bool {
    is_missing(cell) || cell == "None"
}
