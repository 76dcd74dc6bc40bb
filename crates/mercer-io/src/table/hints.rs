//! What a caller knows of a table, and how the names of columns are compared.

use std::collections::HashSet;

use super::Row;
use crate::Input;

/// What the caller knows of a table, which shows its header and its separator.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Hints {
    /// These and the usual names are [plain](plain_name).
    pub(super) names: HashSet<String>,
    pub(super) usual_names: HashSet<String>,
    pub(super) spaces: bool,
    pub(super) comments: bool,
    /// What tells a record from a header or a title, in a table of places.
    pub(super) is_record: Option<fn(&Row) -> bool>,
    /// Whether it is such a table, with tabs in its first lines.
    pub(super) has_tabs: bool,
    /// How many columns are read, if not all.
    pub(super) most_columns: Option<usize>,
}

impl Hints {
    /// Nothing is known.
    pub fn new() -> Self {
        Self::default()
    }

    /// Columns that the user has named. A row that holds one is the header, whatever is above it.
    pub fn names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: plain_names(names), ..self }
    }

    /// Names that columns often have. Any could also be a value, so it takes two of them to make a
    /// header of a row that has more than a title above it.
    pub fn usual_names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { usual_names: plain_names(names), ..self }
    }

    /// Says that spaces separate the cells if nothing else does, as cells are single words.
    pub fn spaces(self) -> Self {
        Self { spaces: true, ..self }
    }

    /// Says that lines of text that begin with `#` or `%` are comments.
    pub fn comments(self) -> Self {
        Self { comments: true, ..self }
    }

    /// Says that the rows are places on a genome. As in BED, they may then differ in width, and
    /// `track` and `browser` lines are comments. A VCF file is read only as far as ALT.
    pub(crate) fn places(self, is_record: fn(&Row) -> bool, input: &Input) -> Self {
        let (most_columns, has_tabs) =
            (input.is_vcf().then_some(5), input.head_text().contains('\t'));
        Self { is_record: Some(is_record), most_columns, has_tabs, ..self }
    }

    /// Whether a row is no place, not even one whose position is missing.
    pub(super) fn may_head(&self, row: &Row) -> bool {
        self.is_record
            .is_none_or(|is_record| !is_record(row) && row.cells().all(|cell| cell != "NA"))
    }

    pub(super) fn is_record(&self, row: &Row) -> bool {
        self.is_record.is_some_and(|test| test(row))
    }
}

fn plain_names(names: impl IntoIterator<Item = impl Into<String>>) -> HashSet<String> {
    names.into_iter().map(|name| plain_name(&name.into()).collect()).collect()
}

/// Whether two columns' names are the same but for letter case, and spaces or `-` for `_`.
pub fn same_name(a: &str, b: &str) -> bool {
    plain_name(a).eq(plain_name(b))
}

/// The letters of a name that [`same_name`] compares.
pub fn plain_name(name: &str) -> impl Iterator<Item = char> {
    name.trim().chars().map(|c| match c {
        _ if c == '-' || c.is_whitespace() => '_',
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        // Only `İ` gives more than one, and the second is its dot.
        _ => c.to_lowercase().next().unwrap_or(c),
    })
}
