//! What a caller knows of a table, and how the names of columns are compared.

/// What the caller knows of a table, which shows its header and its separator.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Hints {
    pub(super) names: Vec<String>,
    pub(super) usual_names: Vec<String>,
    pub(super) spaces: bool,
    pub(super) comments: bool,
}

impl Hints {
    /// Nothing is known.
    pub fn new() -> Self {
        Self::default()
    }

    /// Columns that the user has named. A row that holds one is the header, whatever is above it.
    pub fn names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Names that columns often have. Any could also be a value, so it takes two of them to make a
    /// header of a row that has more than a title above it.
    pub fn usual_names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { usual_names: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Says that spaces separate the cells if nothing else does, as cells are single words.
    pub fn spaces(self) -> Self {
        Self { spaces: true, ..self }
    }

    /// Says that lines of text that begin with `#` or `%` are comments.
    pub fn comments(self) -> Self {
        Self { comments: true, ..self }
    }
}

/// Whether two columns' names are the same but for letter case, and spaces or `-` for `_`.
pub fn same_name(a: &str, b: &str) -> bool {
    plain_name(a).eq(plain_name(b))
}

/// The letters of a name that [`same_name`] compares.
pub fn plain_name(name: &str) -> impl Iterator<Item = char> {
    let lower = name.trim().chars().flat_map(char::to_lowercase);
    lower.map(|c| if c == '-' || c.is_whitespace() { '_' } else { c })
}
