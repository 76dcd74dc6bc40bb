//! The cells that stand for a missing value.

/// Whether a cell says that its value is missing: it is empty; or `NA`, `N/A`, `NaN`, `null`, `?`,
/// `.` or the like, in any letter case; or a spreadsheet's error, such as `#DIV/0!`.
pub fn is_missing(cell: &str) -> bool {
    let marks = ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "?", "."];
    marks.iter().any(|mark| mark.eq_ignore_ascii_case(cell)) || cell == "NaT" || is_error(cell)
}

/// Whether a cell is an error of Excel, in any of its languages, of Google Sheets or of LibreOffice.
pub(crate) fn is_error(cell: &str) -> bool {
    let Some(name) = cell.strip_prefix('#') else {
        return cell.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok());
    };
    let is_capitals = |name: &str| {
        name.contains(char::is_uppercase) && !name.contains(|c: char| c.is_lowercase() || c == ' ')
    };
    ["N/A", "NV", "N/D", "N/B", "Н/Д", "GETTING_DATA"].contains(&name)
        || name.strip_suffix(['!', '?']).is_some_and(is_capitals)
}
