//! The columns of a table: its features, and those that hold the content, the id and the labels.

use std::sync::Arc;

use mercer_gram::Setting;
use mercer_gram::setting::*;
use mercer_io::table::Notation;
use serde::{Deserialize, Serialize};

use crate::messages::excerpt;

/// A model keeps the schema of its training file, to find the same columns in other files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct TableSchema {
    pub variables: Vec<Variable>,
    /// If not, the names are the columns' numbers.
    pub has_header: bool,
    /// The number of all the file's columns, and the place of its labels among them.
    pub width: usize,
    pub label: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Variable {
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

impl Variable {
    /// A column of plain numbers, until its cells show otherwise.
    pub(crate) fn new(name: String, place: usize) -> Self {
        Self { name, place, categories: None, notation: None }
    }
}

impl TableSchema {
    /// A variable, as a message names it.
    pub fn title(&self, variable: usize) -> String {
        let name = &self.variables[variable].name;
        if self.has_header { format!("`{}`", excerpt(name)) } else { format!("column {name}") }
    }
}

/// Columns by their names or, in a table without a header, by their numbers from 1. A model keeps
/// those of its training file, so that files like it need no options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct ColumnRoles {
    pub text: Vec<String>,
    pub sequence: Option<String>,
    /// Where records have several kinds of column, those that are each a field.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text_fields: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sequence_fields: Vec<String>,
    pub id: Option<String>,
    pub label: Option<String>,
    /// The further columns of a regression on several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more_labels: Vec<String>,
    /// What stands between the labels in a cell.
    pub separator: Option<String>,
    /// Only ever asked for: a model has no use for it.
    #[serde(skip)]
    pub group: Option<String>,
    #[serde(skip)]
    pub ignored: Vec<String>,
    #[serde(skip)]
    pub categorical: Vec<String>,
    #[serde(skip)]
    pub kept: Vec<String>,
    /// The features of a model's table, which its file has with their scaling.
    #[serde(skip)]
    pub table: Option<Arc<TableSchema>>,
}

impl ColumnRoles {
    pub(crate) fn content(&self) -> impl Iterator<Item = &String> + Clone {
        self.text.iter().chain(&self.sequence)
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &String> {
        self.text_fields.iter().chain(&self.sequence_fields)
    }

    pub(crate) fn labels(&self) -> impl Iterator<Item = &String> {
        self.label.iter().chain(&self.more_labels)
    }

    /// These roles of a model of sequences, if its labels were in columns of a file of regions.
    pub fn of_regions(&self) -> Option<&Self> {
        (self.label.is_some() && self.sequence.is_none()).then_some(self)
    }

    /// Each column, with the option that names it.
    pub(crate) fn options(&self) -> impl Iterator<Item = (Setting, &String)> {
        (self.text.iter().map(|name| (TEXT_COLUMN, name)))
            .chain(self.sequence.iter().map(|name| (SEQUENCE_COLUMN, name)))
            .chain(self.id.iter().map(|name| (ID_COLUMN, name)))
            .chain(self.labels().map(|name| (LABEL_COLUMN, name)))
            .chain(self.group.iter().map(|name| (GROUPS, name)))
            .chain(self.ignored.iter().map(|name| (IGNORE_COLUMN, name)))
            .chain(self.categorical.iter().map(|name| (CATEGORICAL_COLUMN, name)))
            .chain(self.kept.iter().map(|name| (KEEP_COLUMN, name)))
    }

    /// The names of a model's fields and features, if its table had a header.
    pub(crate) fn features(&self) -> impl Iterator<Item = &String> {
        let named = self.table.iter().filter(|schema| schema.has_header);
        let variables = named.flat_map(|schema| &schema.variables).map(|variable| &variable.name);
        self.fields().chain(variables)
    }
}
