//! Decides a file's format, from the options, the model and the content.

use std::path::Path;

use mercer_gram::Monitor;
use mercer_io::{Format, Input, document, table};

use super::{Route, Source, has_ending, warn};
use crate::{Error, Kind, Result};

impl Source {
    pub(super) fn format_of(
        &self,
        path: &Path,
        input: &Input,
        with_labels: bool,
        monitor: &dyn Monitor,
    ) -> Result<Format> {
        let is_nodes = self.kind == Some(Kind::Nodes);
        match self.format {
            Some(Format::List | Format::Lines) if is_nodes => return Ok(Format::Table),
            Some(given) => return Ok(given),
            None => {}
        }
        let detected = input.format();
        let has_options = self.asked.options().next().is_some();
        Ok(match detected {
            Ok(Some(own)) if input.is_array() => own,
            Ok(Some(Format::JsonLines)) if has_options || !self.is_prose_in_braces(path, input) => {
                Format::JsonLines
            }
            // A workbook.
            Ok(Some(Format::Table)) if input.is_binary() => Format::Table,
            _ if is_nodes => Format::Table,
            Ok(Some(Format::FastText)) => Format::FastText,
            Ok(Some(own @ (Format::Fasta | Format::Fastq | Format::Libsvm))) if has_options => {
                if self.has_header(input) {
                    Format::Table
                } else {
                    own
                }
            }
            _ if has_options => Format::Table,
            Err(_) | Ok(Some(Format::Matrix | Format::List)) if self.learnt.table.is_some() => {
                Format::Table
            }
            _ if self.kind == Some(Kind::Documents) => {
                self.format_of_documents(path, input, with_labels, monitor)?
            }
            Ok(Some(Format::Table)) if self.kind == Some(Kind::KernelValues) => Format::Matrix,
            // In an alphabet of digits, sequences look like numbers.
            Ok(Some(Format::Matrix)) if self.letters().contains(char::is_numeric) => Format::List,
            // A table whose rows are broken gets the error that says so.
            Err(_) | Ok(Some(Format::Libsvm | Format::Matrix)) if self.has_header(input) => {
                Format::Table
            }
            Err(_) | Ok(Some(Format::Matrix)) if self.is_spaced(input, true) => Format::Table,
            detected => detected?.unwrap_or(match self.kind {
                Some(Kind::Vectors) => Format::Libsvm,
                Some(Kind::KernelValues) => Format::Matrix,
                _ => Format::Fasta,
            }),
        })
    }

    /// A document may look like anything, so a file is one document unless it shows that it holds
    /// records: by its header, by a column of the model's classes or, failing those, by its name.
    fn format_of_documents(
        &self,
        path: &Path,
        input: &Input,
        with_labels: bool,
        monitor: &dyn Monitor,
    ) -> Result<Format> {
        let table = self.preview(input);
        let regular = table.as_ref().filter(|table| table.is_regular() && table.sample().len() > 1);
        let has_classes = regular.is_some_and(|table| {
            let is_class = |cell: &str| self.classes.iter().any(|class| class == cell);
            (0..table.width()).any(|at| table.sample().all(|row| is_class(row.cell(at))))
        });
        let (name, is_txt) = (input.name(), has_ending(path, &["txt"]));
        // A sentence may list words such as `message` and `id`, but no rows follow it.
        let has_header = table.as_ref().is_some_and(|table| {
            let has_more =
                table.header().is_some_and(|row| row.cells().any(|cell| self.is_label_or_id(cell)));
            self.names_content(table)
                && (table.width() == 1 || (table.is_regular() && (has_more || !is_txt)))
        });
        let is_new = self.is_new_data;
        if has_ending(path, &["jsonl", "ndjson"]) {
            Ok(Format::JsonLines)
        } else if has_header
            || has_classes
            || has_ending(path, &["csv", "tsv"])
            || (!is_new && !is_txt && regular.is_some())
        {
            Ok(Format::Table)
        } else if with_labels
            && !matches!(self.route, Route::Table(_))
            && (self.paths.len() > 1 || !is_new)
        {
            Err(Error::usage(format!(
                "{name} is to give the records of a class; say how with --format lines (one \
                 document a line), --format text (one document) or --format table"
            )))
        } else {
            if regular.is_some_and(|table| table.sample().len() > 2) && !is_txt {
                let advice = "if it is a table, name its --text-column";
                warn(monitor, format!("{name} is read as one document; {advice}"))?;
            }
            Ok(Format::Text)
        }
    }

    /// Whether a document merely begins like JSON, so that none of its lines ends an object.
    fn is_prose_in_braces(&self, path: &Path, input: &Input) -> bool {
        let ends_none = |head: String| {
            !head.is_empty()
                && !head.lines().any(|line| line.trim_end_matches([' ', ',', ']']).ends_with('}'))
        };
        self.kind == Some(Kind::Documents)
            && has_ending(path, &["txt", "md"])
            && document::read(input.preview()).is_ok_and(ends_none)
    }

    pub(super) fn hints_for(&self, input: &Input) -> table::Hints {
        if self.is_spaced(input, false) { self.hints().spaces() } else { self.hints() }
    }

    /// Whether it is a table with numbers that only spaces separate, as R and NumPy write them.
    fn is_spaced(&self, input: &Input, needs_header: bool) -> bool {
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

    fn preview(&self, input: &Input) -> Option<table::Reader> {
        table::Reader::with_hints(input.preview(), &self.hints()).ok()
    }

    fn has_header(&self, input: &Input) -> bool {
        self.preview(input).is_some_and(|table| self.names_content(&table))
    }

    /// Whether there is a header that names the content, and more to show that it is no accident.
    fn names_content(&self, table: &table::Reader) -> bool {
        let Some(header) = table.header() else { return false };
        let is_alone = || {
            let mut names = self.asked.content().chain(self.learnt.content());
            table.width() == 1 && header.line() == 1 && names.any(|name| name == header.cell(0))
        };
        header.cells().any(|cell| self.is_content(cell))
            && (header.cells().any(|cell| self.is_label_or_id(cell))
                || (table.sample().len() > 0 && (table.is_regular() || is_alone())))
    }
}
