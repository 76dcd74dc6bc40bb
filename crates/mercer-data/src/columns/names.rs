//! The usual names of columns, by which a header is known.

use mercer_io::Input;
use mercer_io::table::{self, Hints, same_name};

use crate::{Kind, Source};

/// Names that say what a column holds. Of several that a table has, only the first here is plain.
pub(crate) const TEXT: &[&str] = &[
    "text", "texts", "document", "body", "content", "message", "sentence", "review", "comment",
    "tweet", "abstract",
];
pub(crate) const SEQUENCE: &[&str] = &["sequence", "sequences", "seq", "peptide"];
pub(crate) const LABEL: &[&str] = &[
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
pub(crate) const ID: &[&str] = &["id", "_id", "doc_id", "seq_id", "accession"];
pub(crate) const NODE: &[&str] =
    &["node", "nodes", "node_id", "id", "name", "vertex", "protein", "gene"];

/// So many of a model's features are enough to show a header.
const HINTED: usize = 8;

impl Source {
    pub(crate) fn hints_for(&self, input: &Input) -> Hints {
        if self.is_spaced(input, false) { self.hints().spaces() } else { self.hints() }
    }

    /// Whether it is a table with numbers that only spaces separate, as R and NumPy write them.
    pub(crate) fn is_spaced(&self, input: &Input, needs_header: bool) -> bool {
        let has_numbers = |table: table::Reader| {
            let is_numeric = |at| {
                let cells = || table.sample().map(|row| row.cell(at));
                2 * cells().filter(|cell| table::is_number(cell)).count() > cells().len()
            };
            table.is_regular()
                && (table.header().is_some() || !needs_header)
                && (0..table.width()).any(is_numeric)
        };
        matches!(self.kind, None | Some(Kind::Vectors))
            && self.asked.content().next().is_none()
            && !input.is_binary()
            && self.preview(input).is_none_or(|table| table.width() < 2)
            && table::Reader::with_hints(input.preview(), &self.hints().spaces())
                .is_ok_and(has_numbers)
    }

    pub(crate) fn preview(&self, input: &Input) -> Option<table::Reader> {
        table::Reader::with_hints(input.preview(), &self.hints()).ok()
    }

    pub(crate) fn hints(&self) -> Hints {
        let names = self.asked.options().chain(self.learnt.options()).map(|(_, name)| name);
        let names = names.chain(self.learnt.features().take(HINTED));
        let hints = Hints::new().names(names.filter(|name| name.parse::<usize>().is_err()));
        match self.kind {
            Some(Kind::Nodes) => hints.usual_names([NODE, LABEL].concat()).spaces().comments(),
            _ => hints.usual_names([TEXT, SEQUENCE, LABEL, ID].concat()),
        }
    }

    /// Whether a header's cell names a column of text or of sequences.
    pub(crate) fn is_content(&self, cell: &str) -> bool {
        let features = self.learnt.features().take(HINTED);
        let mut names = self.asked.content().chain(self.learnt.content()).chain(features);
        names.any(|name| same_name(name, cell)) || is_among(TEXT, cell) || is_among(SEQUENCE, cell)
    }

    /// Whether a header's cell names a column of labels or of ids.
    pub(crate) fn is_label_or_id(&self, cell: &str) -> bool {
        let mut names = self.learnt.label.iter().chain(&self.learnt.id);
        names.any(|name| same_name(name, cell)) || is_among(LABEL, cell) || is_among(ID, cell)
    }
}

pub(crate) fn is_among(names: &[&str], cell: &str) -> bool {
    names.iter().any(|name| same_name(name, cell))
}
