//! Tells a comment from a header that is written as one.

use super::{Hints, is_number, plain_name};

/// The line, nothing if it is a comment, or the header that it holds after its mark.
pub(super) fn without_comment<'a>(line: &'a str, hints: &Hints) -> &'a str {
    let start = line.trim_start();
    match start.strip_prefix(['#', '%']) {
        Some(comment) if is_header(comment, hints) => comment,
        Some(_) => "",
        None if hints.is_record.is_some() && is_setting(start) => "",
        None => line,
    }
}

/// Whether two of its first three cells are usual names, or it looks like the header of places.
fn is_header(comment: &str, hints: &Hints) -> bool {
    let separators: &[char] = if comment.contains('\t') { &['\t'] } else { &[';', ',', ' '] };
    let cells = || comment.trim().split(separators);
    let is_name = |cell: &&str| hints.usual_names.contains(&String::from_iter(plain_name(cell)));
    let has_names = cells().take(3).filter(is_name).count() >= 2;
    if hints.is_record.is_none() {
        return has_names;
    }
    // UCSC, deepTools and ClinVar have names of their own, between tabs and right after the mark.
    let is_tabbed =
        separators == ['\t'] && !comment.starts_with(['#', ' ']) && !cells().any(is_number);
    cells().count() >= 3 && (has_names || is_tabbed)
}

/// BED's `track` and `browser` lines; and those of VCF that a spreadsheet has put quotes around.
fn is_setting(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("track" | "browser")) || line.starts_with("\"##")
}
