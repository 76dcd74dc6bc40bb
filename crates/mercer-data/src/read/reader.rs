//! What the reader of each format does, and how its records join a dataset.

use std::sync::Arc;

use mercer_gram::Monitor;
use mercer_io::libsvm::GramRows;
use mercer_io::places::Region;

use crate::columns::Tabulator;
use crate::labelling::RawLabel;
use crate::{ColumnRoles, Content, Error, Kind, Result, RowKind, TableSchema, Values, Vectors};

/// What the caller asks of one reading of a source.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub with_labels: bool,
    pub monitor: &'a dyn Monitor,
}

/// The records of one format. Each has an arm in `File::open`.
pub(super) trait Reader {
    /// The next record, or `None` at the end.
    fn read(&mut self, monitor: &dyn Monitor) -> Result<Option<Record<'_>>>;

    fn has_ids(&self) -> bool {
        false
    }

    /// The share of the records that is left, where the position in the file does not tell.
    fn share_unread(&self) -> Option<f64> {
        None
    }

    /// The columns that are read, if the file has any.
    fn roles(&self) -> ColumnRoles {
        ColumnRoles::default()
    }

    /// The features of a table, with the categories that have been met so far.
    fn schema(&self) -> Option<TableSchema> {
        None
    }

    /// Reads on with the features of the table before.
    fn continue_with(&mut self, _before: Tabulator) -> Result<()> {
        Ok(())
    }

    /// Hands over what a table has learnt of its features.
    fn take_tabulator(&mut self) -> Option<Tabulator> {
        None
    }

    /// Hands over the regions of the records that have been read since the last call, and those
    /// among and after them that have no record. Records are counted from the file's first.
    fn take_regions(&mut self) -> Vec<(Region, Option<usize>)> {
        Vec::new()
    }

    /// All the rows of a kernel matrix, whose order is known only at its end.
    fn read_whole(&mut self) -> Result<Option<GramRows>> {
        Ok(None)
    }
}

pub(super) struct Record<'a> {
    pub item: Item<'a>,
    /// Empty if the record has none.
    pub id: &'a str,
    pub raw_label: RawLabel<'a>,
    pub line: u64,
    /// How many lines or rows so far are no records, but count in the numbers of those after them.
    pub skipped: usize,
    pub group: Option<&'a str>,
    /// The labels that are learnt against it, if the file says.
    pub against: Option<&'a [String]>,
}

/// The content of one record.
pub(super) enum Item<'a> {
    Sequence(&'a [u8]),
    Document(&'a str),
    Node,
    Sparse(&'a [(u64, f64)]),
    Dense(RowKind, &'a [f64]),
    Image(&'a [u8]),
    /// A row of a table, and whether it may be wider than the rows before it.
    Cells(&'a [f64], bool),
    KernelValues(&'a [f64]),
    /// A row's numbers and categories, and its other fields.
    Fields(&'a [f64], &'a [String]),
}

impl<'a> Record<'a> {
    pub fn new(item: Item<'a>, raw_label: RawLabel<'a>, line: u64) -> Self {
        Self { item, id: "", raw_label, line, skipped: 0, group: None, against: None }
    }

    /// The number of its letters, bytes of text or numbers.
    pub fn size(&self) -> usize {
        match self.item {
            Item::Sequence(bytes) | Item::Image(bytes) => bytes.len(),
            Item::Document(text) => text.len(),
            Item::Node => 0,
            Item::Sparse(row) => row.len(),
            Item::Dense(_, row) | Item::Cells(row, _) | Item::KernelValues(row) => row.len(),
            Item::Fields(row, others) => row.len() + others.iter().map(String::len).sum::<usize>(),
        }
    }

    /// Adds its content to that of the records before. `file` holds records of this `kind`.
    pub fn add_to(&self, content: &mut Content, file: &str, kind: Kind) -> Result<()> {
        match (&self.item, &mut *content) {
            (&Item::Fields(row, others), Content::Fields(all)) => {
                let mut others = others.iter().map(String::as_str);
                for field in all {
                    let item = match field.content.kind() {
                        Kind::Vectors => Item::Cells(row, false),
                        Kind::Documents => Item::Document(others.next().unwrap_or_default()),
                        _ => Item::Sequence(others.next().unwrap_or_default().as_bytes()),
                    };
                    Record { item, ..*self }.add_to(&mut field.content, file, kind)?;
                }
            }
            (Item::Sequence(letters), Content::Sequences(all)) => Arc::make_mut(all).push(letters),
            (Item::Document(text), Content::Documents(all)) => all.push(text),
            (Item::Node, Content::Nodes) => {}
            (Item::Sparse(row), Content::Vectors(all)) => match all.width() {
                None => Arc::make_mut(all).push(row.iter().copied()),
                Some(_) => return Err(other_format(file)),
            },
            (Item::Dense(row_kind, row), Content::Vectors(all)) => {
                dense(all, row_kind.clone(), row.len(), file)?.push_dense(row);
            }
            (Item::Image(row), Content::Vectors(all)) => {
                dense(all, RowKind::Images, row.len(), file)?.push_bytes(row);
            }
            (&Item::Cells(row, may_widen), Content::Vectors(all)) => {
                if may_widen && all.schema().is_some() {
                    Arc::make_mut(all).widen(row.len())?;
                }
                // The schema follows when the categories are known.
                let row_kind = RowKind::Table(all.schema().cloned().unwrap_or_default());
                dense(all, row_kind, row.len(), file)?.push_dense(row);
            }
            (Item::KernelValues([]), Content::KernelValues { .. }) => {
                return Err(Error::at(file, self.line, "the row has no kernel values"));
            }
            (Item::KernelValues(row), Content::KernelValues { width, entries }) => {
                let found = row.len();
                if found != *width && !entries.is_empty() {
                    let reason = format!(
                        "the row has {found} kernel values, but the rows before it have {width}"
                    );
                    return Err(Error::at(file, self.line, reason));
                }
                *width = found;
                entries.to_mut().extend_from_slice(row);
            }
            _ => {
                let fault =
                    format!("{file} holds {kind}, but the files before it hold {}", content.kind());
                return Err(Error::data(fault));
            }
        }
        Ok(())
    }
}

/// `all`, if it can take dense rows of this kind and width.
fn dense<'a>(
    all: &'a mut Arc<Vectors>,
    row_kind: RowKind,
    width: usize,
    file: &str,
) -> Result<&'a mut Vectors> {
    let (all, is_table) = (Arc::make_mut(all), matches!(row_kind, RowKind::Table(_)));
    match all.width() {
        _ if all.is_empty() => *all = Vectors::dense(row_kind, width, Values::default()),
        Some(own) if is_table == all.schema().is_some() && own != width => {
            return Err(Error::data(format!(
                "{file} has {width} values a record, but the files before it have {own}"
            )));
        }
        Some(_) if is_table == all.schema().is_some() => {}
        _ => return Err(other_format(file)),
    }
    Ok(all)
}

fn other_format(file: &str) -> Error {
    Error::data(format!(
        "{file} is not in the format of the files before it; give all as tables, all as arrays or \
         all as LIBSVM rows"
    ))
}
