//! What the writers of importances share.

use mercer::{Error, Importances, Result};

/// Explains the input, and shows each record's importances to a visitor.
pub type Explanation<'a> = &'a dyn Fn(&mut dyn FnMut(&Importances<'_>) -> Result<()>) -> Result<()>;

/// A fault of one record.
pub fn fault(one: &Importances<'_>, reason: &str) -> Error {
    let id: String = one.id.chars().take(120).collect();
    Error::Data(format!("record `{}` {reason}", id.escape_debug()))
}
