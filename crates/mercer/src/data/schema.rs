//! The columns of a table that are its features.

use mercer_io::table::Notation;
use serde::{Deserialize, Serialize};

use crate::words::excerpt;

/// A model keeps that of its training file, to find the same columns in other files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Schema {
    pub variables: Vec<Variable>,
    /// If not, the names are the columns' numbers.
    pub has_header: bool,
    /// The number of all the file's columns, and the place of its labels among them.
    pub width: usize,
    pub label: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Variable {
    pub name: String,
    /// Among all the file's columns, from 0.
    pub place: usize,
    /// `None` if it holds numbers. Else a row holds its category's place here, from 1, or 0 if the
    /// cell is missing. An empty name stands for all those that were too many to keep.
    pub categories: Option<Vec<String>>,
    /// How its numbers were written, unless they were plain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notation: Option<Notation>,
}

impl Schema {
    /// A variable, as a message names it.
    pub fn title(&self, variable: usize) -> String {
        let name = &self.variables[variable].name;
        if self.has_header { format!("`{}`", excerpt(name)) } else { format!("column {name}") }
    }
}
