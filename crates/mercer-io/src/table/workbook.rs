//! The rows of an `.xlsx` workbook.

use std::fmt::{self, Display, Write};
use std::io::{self, Cursor, Read};

use calamine::{Data, DataRef, Reader, Sheet, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::shape::Shape;
use super::{Hints, Row, SAMPLE_ROWS};
use crate::error::quote;
use crate::{Error, Input, MAX_LENGTH, Result};

const LIMIT: u64 = MAX_LENGTH as u64;

/// A workbook's sheets. They print for a log, with the way to choose another.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sheets {
    /// The one that is read.
    pub read: String,
    /// The others that could have been: those that are visible and not empty, unless one was named.
    pub passed: Vec<String>,
}

impl Display for Sheets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sheet {}", quote(&self.read))?;
        let Some(first) = self.passed.first() else { return Ok(()) };
        let all = Vec::from_iter(self.passed.iter().map(|sheet| quote(sheet))).join(", ");
        write!(f, " (not {all}; to choose, add {} to the file's name)", quote(&format!(":{first}")))
    }
}

/// The shape and the rows of the sheet that the path names, or else of the first visible one that the
/// hints fit best.
pub(super) fn read(input: Input, hints: &Hints) -> Result<(Sheets, Shape, Vec<Row>)> {
    input.refuse_foreign()?;
    let (name, asked) = (input.name().to_owned(), input.member.clone());
    let bytes = input.read_all(LIMIT)?.ok_or_else(|| too_large(&name))?;
    check_size(&name, &bytes)?;
    let mut book = Xlsx::new(Cursor::new(&bytes[..])).map_err(|error| damaged(&name, error))?;
    let (mut best, mut passed) = ((String::new(), Shape::default(), Vec::new()), Vec::new());
    for sheet in candidates(&name, book.sheets_metadata(), asked.as_deref())? {
        let mut sample = rows(&name, &mut book, &sheet, SAMPLE_ROWS)?;
        passed.extend((!sample.is_empty()).then(|| sheet.clone()));
        // As in text, every row is as wide as the table.
        let width = sample.iter().map(|row| row.ends.len()).max().unwrap_or(0);
        sample.iter_mut().for_each(|row| row.ends.resize(width, row.text.len()));
        let shape = Shape::find(&sample, hints);
        if (shape.points, shape.width.min(2)) > (best.1.points, best.1.width.min(2)) {
            best = (sheet, shape, sample);
        }
    }
    let (read, shape, mut all) = best;
    if all.len() == SAMPLE_ROWS {
        all = rows(&name, &mut book, &read, usize::MAX)?;
    }
    passed.retain(|sheet| *sheet != read);
    Ok((Sheets { read, passed }, shape, all))
}

/// The sheet that was asked for, in any letter case as in Excel, or else all that are visible.
fn candidates(name: &str, sheets: &[Sheet], asked: Option<&str>) -> Result<Vec<String>> {
    let all = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let Some(asked) = asked else {
        let visible = all.filter(|sheet| sheet.visible == SheetVisible::Visible);
        return Ok(visible.map(|sheet| sheet.name.clone()).collect());
    };
    let plain = |name: &str| name.trim().to_lowercase();
    let exact = all.clone().find(|sheet| sheet.name == asked);
    match exact.or_else(|| all.clone().find(|sheet| plain(&sheet.name) == plain(asked))) {
        Some(sheet) => Ok(vec![sheet.name.clone()]),
        None => {
            let all = Vec::from_iter(all.map(|sheet| quote(&sheet.name))).join(", ");
            Err(Error::in_file(
                name,
                format!("there is no sheet {}\n  its sheets: {all}", quote(asked)),
            ))
        }
    }
}

/// Refuses a workbook that is too large. The declared sizes may be false, so each part is unpacked.
fn check_size(name: &str, bytes: &[u8]) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
    let mut room = LIMIT;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|error| damaged(name, error))?;
        if part.size() > room {
            return Err(too_large(name));
        }
        let size = io::copy(&mut part.take(room + 1), &mut io::sink());
        let size = size.map_err(|error| damaged(name, error))?;
        room = room.checked_sub(size).ok_or_else(|| too_large(name))?;
    }
    Ok(())
}

/// The first `most` rows that are not empty. Cells come one by one, as a sheet with a cell in a far
/// corner would be huge as a grid.
fn rows(name: &str, book: &mut Xlsx<Cursor<&[u8]>>, sheet: &str, most: usize) -> Result<Vec<Row>> {
    let mut cells = book.worksheet_cells_reader(sheet).map_err(|error| damaged(name, error))?;
    let (mut rows, mut size, mut text) = (Vec::<Row>::new(), 0, String::new());
    while let Some(cell) = cells.next_cell().map_err(|error| damaged(name, error))? {
        text.clear();
        // Writing to a string cannot fail.
        let _ = match cell.get_value() {
            DataRef::DateTime(date) if date.is_datetime() => match date.to_ymd_hms_milli() {
                (y, m, d, 0, 0, 0, _) => write!(text, "{y}-{m:02}-{d:02}"),
                (y, m, d, h, min, s, _) => write!(text, "{y}-{m:02}-{d:02} {h:02}:{min:02}:{s:02}"),
            },
            value => write!(text, "{}", Data::from(value.clone())),
        };
        if text.trim().is_empty() {
            continue;
        }
        let (line, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
        if rows.last().is_none_or(|row| row.line != line) {
            if rows.len() == most {
                break;
            }
            rows.push(Row { line, ..Row::default() });
        }
        let row = rows.last_mut().expect("a row has been begun");
        let gap = column.checked_sub(row.ends.len());
        let gap = gap.ok_or_else(|| damaged(name, "its cells are out of order"))?;
        // One stored string may fill any number of cells.
        size += text.len() + (gap + 1) * size_of::<usize>() + size_of::<u32>();
        if size > MAX_LENGTH {
            return Err(too_large(name));
        }
        row.ends.resize(column, row.text.len());
        if matches!(cell.get_value(), DataRef::Float(_) | DataRef::Int(_)) {
            row.numbers.push(column as u32);
        }
        row.text.push_str(&text.replace("\r\n", "\n"));
        row.end_cell();
    }
    Ok(rows)
}

fn damaged(name: &str, cause: impl Display) -> Error {
    let message = format!(
        "this is a zip archive, but no sound .xlsx workbook ({cause}); unpack it, or save it as \
         .xlsx, CSV or plain text"
    );
    Error::in_file(name, message)
}

fn too_large(name: &str) -> Error {
    Error::in_file(name, "the workbook is over the limit of 1 GiB when unpacked; save it as CSV")
}
