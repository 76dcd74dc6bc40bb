//! Tables of an id and a value, such as labels and sample weights.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use mercer_gram::setting::{ID_PATTERN, LABEL_COLUMN};

use crate::error::quote;
use crate::table::is_missing;
use crate::{Error, Input, MAX_LENGTH, Result, array, number};

/// In order of preference: a space or a comma is the likeliest to be part of a value.
const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b' '];

/// How many of the rows that hold a known id are tried with each separator.
const TRIAL_ROWS: usize = 1000;

/// So many rows above the first sample's may be a title and a header.
const TITLE_ROWS: usize = 3;

/// Given a table's header, the columns that make a label, or what is wrong.
type Choose<'a> = &'a dyn Fn(&[String]) -> Result<Vec<usize>, String>;

/// A value for each id.
///
/// The caller knows the ids, which leaves nothing to guess: the separator and the id column are
/// those that find the most of them, and a row without one (a title, a header, another sample) is
/// passed over. An [array](mod@crate::array) instead has one value for each id, in their order.
///
/// ```
/// use mercer_io::{IdTable, Input};
///
/// let input = Input::new("weights.csv", &b"Run 7\n\nid;weight\na;0,5\nb;2\n"[..])?;
/// let table = IdTable::read(input, ["a", "b"])?;
/// assert_eq!((table.number("a")?, table.text("b")?), (0.5, "2"));
/// # Ok::<(), mercer_io::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct IdTable {
    name: String,
    separator: u8,
    /// Each id's value and line.
    values: HashMap<String, (String, u64)>,
    /// The ids that the caller does not know, to show how the table spells them.
    others: Vec<String>,
    /// Whether a row below the first that names a sample names none.
    has_strays: bool,
}

impl IdTable {
    /// Reads the values of `ids`. Rows that give one of them different values are an error.
    pub fn read<'a>(input: Input, ids: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let table = Self::new(input.name());
        if input.is_array() {
            return table.with_array(&array::read_column(input)?, &Vec::from_iter(ids));
        }
        let ids = ids.into_iter().collect();
        let text = read_text(input)?;
        table.with_rows(&text, &ids, IdColumn::find(&text, &ids), None)
    }

    /// The same for a text table of labels, which may have further columns. The cells of the columns
    /// that `choose` gives are joined by `;`. If it gives none, the table must have two.
    pub fn read_labels<'a>(
        input: Input,
        ids: impl IntoIterator<Item = &'a str>,
        choose: Choose<'_>,
    ) -> Result<Self> {
        let (table, ids) = (Self::new(input.name()), ids.into_iter().collect());
        let text = read_text(input)?;
        table.with_rows(&text, &ids, IdColumn::find(&text, &ids), Some(choose))
    }

    /// Reads values for samples that have no ids, and are known by these rising numbers, such as
    /// those of their lines.
    ///
    /// The file is either a table of those numbers (counted from 1 or from 0) and their values, or
    /// one value a line in the samples' order, with or without a header, and with a value for each
    /// gap in the numbers or for none. A first line that the count of lines makes a header but that
    /// looks like a value, or the reverse, is an error: every value could be one line off.
    pub fn read_with_gaps(input: Input, numbers: &[&str]) -> Result<Self> {
        let table = Self::new(input.name());
        let count = numbers.last().and_then(|last| last.parse().ok()).unwrap_or(0);
        let all: Vec<String> = (1..=count).map(|number| number.to_string()).collect();
        let all = Vec::from_iter(all.iter().map(String::as_str));
        if input.is_array() {
            let values = array::read_column(input)?;
            let ids = if values.len() == count { &all } else { numbers };
            return table.with_array(&values, ids);
        }
        let ids = all.iter().copied().collect();
        let text = read_text(input)?;
        // Lone values such as `1,5` look like an id and a value, but not for most of the ids.
        let found = IdColumn::find(&text, &ids);
        let blank = text.lines().filter_map(|line| line.strip_suffix(char::from(found.separator)));
        let blank: HashSet<_> = blank.filter_map(|cell| known(cell, &ids)).collect();
        if found.ids_found > 0 && 2 * (found.ids_found + blank.len()) > count.min(TRIAL_ROWS) {
            let ids = ids.into_iter().chain(["0"]).collect();
            return table.with_rows(&text, &ids, found, None)?.counted_from_one(count);
        }
        match table.clone().with_lines(&text, &all) {
            Err(_) if numbers.len() < count => table.with_lines(&text, numbers),
            read => read,
        }
    }

    /// pandas' index counts from 0. If the table has more rows than there are samples, nothing tells
    /// whether the first sample is its 0 or its 1.
    fn counted_from_one(mut self, count: usize) -> Result<Self> {
        let Some(&(_, line)) = self.values.get("0") else { return Ok(self) };
        if self.contains(&count.to_string()) {
            let message = format!(
                "the table has rows for both 0 and {count}, so every value could be one off; keep \
                 only the rows of the {count} samples"
            );
            return Err(self.error(line, message));
        }
        let next = |id: String| id.parse().map_or(id, |number: usize| (number + 1).to_string());
        self.values = self.values.into_iter().map(|(id, value)| (next(id), value)).collect();
        Ok(self)
    }

    fn new(name: &str) -> Self {
        let (name, values, others) = (name.to_owned(), HashMap::new(), Vec::new());
        Self { name, separator: b'\t', values, others, has_strays: false }
    }

    /// An error on a line, or in the whole file if `line` is 0.
    fn error(&self, line: u64, message: impl Into<String>) -> Error {
        Error::at_line(&self.name, line, message)
    }

    fn with_array(mut self, values: &[String], ids: &[&str]) -> Result<Self> {
        let (found, count) = (values.len(), ids.len());
        if found != count {
            let fault = format!("found {found} values for {count} samples");
            return Err(self.error(0, fault + "; give the file that belongs to them"));
        }
        self.values.reserve(count);
        (1..).zip(ids).zip(values).try_for_each(|((at, id), value)| self.insert(id, value, at))?;
        Ok(self)
    }

    fn with_lines(mut self, text: &str, ids: &[&str]) -> Result<Self> {
        let no_ids = "these samples have no ids; give each one's value alone, or after its number \
                      (from 1)";
        let mut values = Vec::new();
        for (line, cells) in rows(text, b'\t') {
            let [cell] = &cells[..] else { return Err(self.error(line, no_ids)) };
            // Spreadsheets pad rows with empty cells.
            let value = cell.trim_end_matches([',', ';']);
            values.extend((!value.is_empty()).then(|| (line, value.to_owned())));
        }
        let doubt = "this could be a header above a missing value, or a value above an empty \
                     line; write NA for a missing value, and remove empty lines";
        let values =
            with_blanks(values, text, ids.len()).map_err(|line| self.error(line, doubt))?;
        let (found, count) = (values.len(), ids.len());
        match &values[..] {
            [(line, first), rest @ ..] if found == count && stands_out(first, rest) => {
                let message = format!(
                    "{} looks like a header, which leaves {} values for {count} samples; add the \
                     missing value or, if this is one, put a header above it",
                    quote(first),
                    rest.len()
                );
                return Err(self.error(*line, message));
            }
            _ if found == count => {}
            [(line, header), rest @ ..] if rest.len() == count => {
                if is_number(header) || rest.iter().any(|(_, value)| value == header) {
                    let message = format!(
                        "found {found} values for {count} samples, as {} does not look like a \
                         header; remove the line that is too many",
                        quote(header)
                    );
                    return Err(self.error(*line, message));
                }
                // A value may hold a separator, but in the header it means a second column.
                if header.contains([',', ';']) {
                    return Err(self.error(*line, no_ids));
                }
            }
            _ => {
                let message = format!(
                    "found {found} lines for {count} samples; give one value a line under at most \
                     one line of header, or rows of a sample's number (from 1) and its value"
                );
                return Err(self.error(0, message));
            }
        }
        for (id, (line, value)) in ids.iter().zip(&values[found - count..]) {
            self.insert(id, value, *line)?;
        }
        Ok(self)
    }

    fn with_rows(
        mut self,
        text: &str,
        ids: &HashSet<&str>,
        found: IdColumn,
        choose: Option<Choose<'_>>,
    ) -> Result<Self> {
        self.separator = found.separator;
        let (mut header, mut chosen) = (Vec::new(), Vec::new());
        for (line, cells) in rows(text, found.separator) {
            let Some(cell) = cells.get(found.column) else { continue };
            let Some(id) = known(cell, ids) else {
                self.others.push(cell.clone());
                self.has_strays |= !self.values.is_empty();
                if self.values.is_empty() && cells.len() > header.len() {
                    header = cells;
                }
                continue;
            };
            if let Some(choose) = choose.filter(|_| self.values.is_empty()) {
                // R gives the column of row names no heading.
                if header.len() > 2 && cells.len() == header.len() + 1 {
                    header.insert(0, String::new());
                }
                chosen = choose(&header).map_err(|reason| self.error(0, reason))?;
            }
            let own = chosen.iter().map(|&column| cells.get(column).map_or("", String::as_str));
            let value = match (found.column, &cells[..]) {
                _ if !chosen.is_empty() => &Vec::from_iter(own).join(";"),
                (0, [_]) => "",
                // Three cells with the id in the middle begin with R's or pandas' row index.
                (0, [_, value]) | (1, [value, _] | [_, _, value]) => value,
                _ if choose.is_some() && header.len() >= cells.len() => {
                    let all = Vec::from_iter(header.iter().map(|name| quote(name))).join(", ");
                    let advice = format!("name that of the labels with {LABEL_COLUMN}");
                    return Err(self.error(0, format!("the table has the columns {all}; {advice}")));
                }
                _ => {
                    let advice = "keep two columns, the id and its value, and put quotes around a \
                                  value that holds the separator";
                    let fault = format!("the row of {} has {} cells", quote(id), cells.len());
                    return Err(self.error(line, format!("{fault}; {advice}")));
                }
            };
            self.insert(id, value, line)?;
        }
        Ok(self)
    }

    fn insert(&mut self, id: &str, value: &str, line: u64) -> Result<()> {
        let (earlier, at) = self.values.entry(id.into()).or_insert_with(|| (value.into(), line));
        if earlier == value {
            return Ok(());
        }
        let (id, value, earlier) = (quote(id), quote(value), quote(earlier));
        let message = format!("{id} is {value} here, but {earlier} on line {at}; keep one row");
        Err(self.error(line, message))
    }

    /// Whether `id` has a row.
    pub fn contains(&self, id: &str) -> bool {
        self.values.contains_key(id)
    }

    /// Whether every row names a sample, but for a title and a header. A sample that has no row is
    /// then not just spelt otherwise.
    pub fn names_only_samples(&self) -> bool {
        !self.has_strays
            && self.others.len() <= self.values.len().min(TITLE_ROWS)
            && !self.values.is_empty()
    }

    /// Gives `alias` the value of `id`. If it has another already, that is an error.
    pub fn alias(&mut self, alias: &str, id: &str) -> Result<()> {
        let Some((value, line)) = self.values.get(id).cloned() else { return Ok(()) };
        self.insert(alias, &value, line)
    }

    /// Whether `id` has a row, but no value in it.
    pub fn is_blank(&self, id: &str) -> bool {
        self.values.get(id).is_some_and(|(text, _)| text.is_empty())
    }

    /// The value of `id`, as typed. If it has no row, the error shows how the table spells ids.
    pub fn text(&self, id: &str) -> Result<&str> {
        self.cell(id).map(|(text, _)| text)
    }

    /// The value of `id` as a finite number, with a decimal point or comma.
    pub fn number(&self, id: &str) -> Result<f64> {
        let (text, line) = self.cell(id)?;
        number::parse_cell(text, self.separator).map_err(|reason| {
            self.error(line, format!("{reason}; give {} a plain number such as 0.5", quote(id)))
        })
    }

    fn cell(&self, id: &str) -> Result<(&str, u64)> {
        let (text, line) = self.values.get(id).ok_or_else(|| self.missing(id))?;
        if text.is_empty() {
            return Err(self.error(*line, format!("{} has no value; fill it in", quote(id))));
        }
        Ok((text, *line))
    }

    fn missing(&self, id: &str) -> Error {
        let lower = id.to_lowercase();
        let is_alike = |other: &&String| {
            let other = other.to_lowercase();
            other.len() > 2 && (lower.contains(&other) || other.contains(&lower))
        };
        // The middle of the table is clear of titles and footnotes.
        let example = (self.others.iter().find(is_alike))
            .or_else(|| self.values.keys().min())
            .or_else(|| self.others.get(self.others.len() / 2));
        let advice = match example {
            Some(example) => format!(
                "the table has ids like {}; add the row (with no value, if a label is not known), or make the spellings agree \
                 ({ID_PATTERN} cuts a part out of each record's id)",
                quote(example)
            ),
            None => "the table is empty".to_owned(),
        };
        self.error(0, format!("no row for {}: {advice}", quote(id)))
    }
}

fn read_text(input: Input) -> Result<String> {
    if input.is_zip() {
        input.refuse_foreign()?;
        return Err(Error::in_file(input.name(), "a workbook is not read here; save it as CSV"));
    }
    let mut lines = input.into_lines();
    let mut text = String::new();
    while lines.advance()? {
        if text.len() + lines.line().len() > MAX_LENGTH {
            return Err(lines.error("the table is over the limit of 1 GiB; drop unused rows"));
        }
        text.extend([lines.line(), "\n"]);
    }
    Ok(text)
}

/// Adds the missing values among those of a lone column, if that makes one for each of `count` samples.
/// They are saved as empty lines or, by pandas, as `""`. The error is the line of a doubtful header.
fn with_blanks(
    values: Vec<(u64, String)>,
    text: &str,
    count: usize,
) -> Result<Vec<(u64, String)>, u64> {
    let Some(((top, first), rest)) = values.split_first() else { return Ok(values) };
    let is_header = stands_out(first, rest);
    let may_be_header = !is_number(first) && rest.iter().all(|(_, own)| own != first);
    let is_cell = |(line, _): &(&str, u64)| !line.trim_matches([' ', '\t', ',', ';']).is_empty();
    let lines = || text.lines().zip(1..).filter(is_cell).map(|(_, number)| number);
    let (start, last) = (lines().next().unwrap_or(1), lines().last().unwrap_or(0));
    let size = |end: u64| (end + 1 - start) as usize;
    // Empty lines at the end are mostly strays, unless there are others above.
    let (total, has_blanks) = (text.lines().count() as u64, size(last) > values.len());
    let end = if size(total) == count + usize::from(is_header) { total } else { last };
    let fits = size(end) == count || (may_be_header && size(end) == count + 1);
    let are_quoted = text.lines().any(|line| line == "\"\"");
    if !(has_blanks && (fits || are_quoted)) {
        return Ok(values);
    } else if values.len() == count && !(is_header || are_quoted) {
        return Err(*top);
    }
    let mut filled = values.into_iter().peekable();
    let value = |line| filled.next_if(|own| own.0 == line).unwrap_or((line, String::new()));
    Ok((start..=end).map(value).collect())
}

fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse::<f64>().is_ok()
}

/// Whether `first` is the only word above numbers, or the only value that does not recur above
/// two or more that do.
fn stands_out(first: &str, rest: &[(u64, String)]) -> bool {
    let mut counts = HashMap::<&str, usize>::new();
    let known = rest.iter().filter(|(_, value)| !is_missing(value));
    known.for_each(|(_, value)| *counts.entry(value).or_default() += 1);
    let all_numbers = !counts.is_empty() && counts.keys().all(|value| is_number(value));
    let all_recur = counts.len() > 1 && counts.values().all(|&count| count > 1);
    !is_number(first)
        && !is_missing(first)
        && !counts.contains_key(first)
        && (all_numbers || all_recur)
}

/// The id that a cell names. Ids copied from FASTA headers may have kept their `>`.
fn known<'a>(cell: &str, ids: &HashSet<&'a str>) -> Option<&'a str> {
    ids.get(cell).or_else(|| ids.get(cell.strip_prefix('>')?)).copied()
}

/// The separator of a table, and the column that holds its ids.
struct IdColumn {
    separator: u8,
    column: usize,
    ids_found: usize,
}

impl IdColumn {
    /// The separator and the id column that give a value to the most ids. If none gives any, the
    /// first separator that the table holds, so that the error can show an id.
    fn find(text: &str, ids: &HashSet<&str>) -> Self {
        let trial = |separator: u8, column: usize, most: usize| {
            let with_values = rows(text, separator).filter(|(_, cells)| cells.len() > 1);
            let found = with_values.filter_map(|(_, cells)| known(&cells[column], ids));
            let ids_found = found.take(most).collect::<HashSet<_>>().len();
            Self { separator, column, ids_found }
        };
        let separators = SEPARATORS.into_iter().filter(|&byte| text.contains(char::from(byte)));
        let trials = separators.flat_map(|separator| {
            let both = |most: usize| [0, 1].map(|column| trial(separator, column, most));
            match both(TRIAL_ROWS) {
                // A table of clusters may begin with those of one member, which bear its name.
                [a, b] if a.ids_found == TRIAL_ROWS && b.ids_found == TRIAL_ROWS => {
                    both(usize::MAX)
                }
                trials => trials,
            }
        });
        let best = trials.min_by_key(|found| Reverse(found.ids_found));
        best.unwrap_or_else(|| trial(b'\t', 0, TRIAL_ROWS))
    }
}

/// Each row's line and its trimmed cells, up to the last that is not empty.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (u64, Vec<String>)> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // A flexible reader of valid text in memory cannot fail.
    reader.into_records().flatten().filter_map(move |record| {
        let position = record.position()?;
        // A record's position is that of any blank lines above it.
        let rest = &text.as_bytes()[position.byte() as usize..];
        let blank_lines = rest.iter().take_while(|&&byte| byte == b'\n').count();
        let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().to_owned()).collect();
        if separator == b' ' {
            cells.retain(|cell| !cell.is_empty());
            // As in a FASTA header, all that follows an unquoted id is its value.
            if cells.len() > 2 && rest.get(blank_lines) != Some(&b'"') {
                let value = cells.split_off(1).join(" ");
                cells.push(value);
            }
        }
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some((position.line() + blank_lines as u64, cells))
    })
}
