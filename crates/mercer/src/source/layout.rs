//! The names of the columns that hold the content, the id and the labels.

use std::sync::Arc;

use mercer_io::table::{Hints, same_name};

use super::{Route, Source};
use crate::data::Schema;
use crate::{Error, Kind, Result};

/// Names that say what a column holds. Of several that a table has, only the first here is plain.
pub(super) const TEXT: &[&str] = &[
    "text", "texts", "document", "body", "content", "message", "sentence", "review", "comment",
    "tweet", "abstract",
];
pub(super) const SEQUENCE: &[&str] = &["sequence", "sequences", "seq", "peptide"];
pub(super) const LABEL: &[&str] = &[
    "label",
    "labels",
    "class",
    "classes",
    "category",
    "categories",
    "target",
    "topic",
    "topics",
    "tag",
    "tags",
    "sentiment",
];
pub(super) const ID: &[&str] = &["id", "_id", "doc_id", "seq_id", "accession"];
pub(super) const NODE: &[&str] =
    &["node", "nodes", "node_id", "id", "name", "vertex", "protein", "gene"];

/// So many of a model's features are enough to show a header.
const HINTED: usize = 8;

/// Columns by their names or, in a table without a header, by their numbers from 1. A model keeps
/// those of its training file, so that files like it need no options.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Layout {
    pub text: Vec<String>,
    pub sequence: Option<String>,
    pub id: Option<String>,
    pub label: Option<String>,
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
    pub table: Option<Arc<Schema>>,
}

impl Layout {
    pub(super) fn content(&self) -> impl Iterator<Item = &String> + Clone {
        self.text.iter().chain(&self.sequence)
    }

    /// Each column, with the option that names it.
    pub(super) fn options(&self) -> impl Iterator<Item = (&'static str, &String)> {
        (self.text.iter().map(|name| ("--text-column", name)))
            .chain(self.sequence.iter().map(|name| ("--sequence-column", name)))
            .chain(self.id.iter().map(|name| ("--id-column", name)))
            .chain(self.label.iter().map(|name| ("--label-column", name)))
            .chain(self.group.iter().map(|name| ("--groups", name)))
            .chain(self.ignored.iter().map(|name| ("--ignore-column", name)))
            .chain(self.categorical.iter().map(|name| ("--categorical-column", name)))
            .chain(self.kept.iter().map(|name| ("--keep-column", name)))
    }

    /// The names of a model's features, if its table had a header.
    pub(super) fn features(&self) -> impl Iterator<Item = &String> {
        let named = self.table.iter().filter(|schema| schema.has_header);
        named.flat_map(|schema| &schema.variables).map(|variable| &variable.name)
    }
}

impl Source {
    pub(super) fn check_columns(&self) -> Result<()> {
        let Layout { text, sequence, label, separator, .. } = &self.asked;
        let fault = match self.route {
            _ if !text.is_empty() && sequence.is_some() => {
                "give --text-column or --sequence-column, not both"
            }
            _ if self.kind == Some(Kind::Nodes) && self.asked.content().next().is_some() => {
                "nodes have no --text-column or --sequence-column; name theirs with --id-column"
            }
            _ if separator.as_deref() == Some("") => "--label-separator must not be empty",
            Route::Default => return Ok(()),
            _ if label.is_some() => {
                "--label-column does not apply, as another option gives the classes"
            }
            Route::Sides(_) if separator.is_some() => {
                "--label-separator does not apply to --positive and --negative"
            }
            _ => return Ok(()),
        };
        Err(Error::usage(fault))
    }

    pub(super) fn hints(&self) -> Hints {
        let names = self.asked.options().chain(self.learnt.options()).map(|(_, name)| name);
        let names = names.chain(self.learnt.features().take(HINTED));
        let hints = Hints::new().names(names.filter(|name| name.parse::<usize>().is_err()));
        match self.kind {
            Some(Kind::Nodes) => hints.usual_names([NODE, LABEL].concat()).spaces().comments(),
            _ => hints.usual_names([TEXT, SEQUENCE, LABEL, ID].concat()),
        }
    }

    /// Whether a header's cell names a column of text or of sequences.
    pub(super) fn is_content(&self, cell: &str) -> bool {
        let features = self.learnt.features().take(HINTED);
        let mut names = self.asked.content().chain(self.learnt.content()).chain(features);
        names.any(|name| same_name(name, cell)) || is_among(TEXT, cell) || is_among(SEQUENCE, cell)
    }

    /// Whether a header's cell names a column of labels or of ids.
    pub(super) fn is_label_or_id(&self, cell: &str) -> bool {
        let mut names = self.learnt.label.iter().chain(&self.learnt.id);
        names.any(|name| same_name(name, cell)) || is_among(LABEL, cell) || is_among(ID, cell)
    }
}

pub(super) fn is_among(names: &[&str], cell: &str) -> bool {
    names.iter().any(|name| same_name(name, cell))
}
