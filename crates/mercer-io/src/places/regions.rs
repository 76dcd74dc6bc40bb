//! Regions of a genome, as peak callers and their users write them.

use mercer_gram::setting::{COLUMN, COUNT_FROM};

use super::cells::{Locus, figure, is_minus, locus, position};
use super::layout;
use super::region_columns::{RANKS, find_place, find_the_rest, first_base, is_homer};
use super::roles::{Columns, Role, is_named};
use super::sheet::Sheet;
use crate::error::quote;
use crate::number::parse_cell;
use crate::table::{Row, is_missing};
use crate::{Input, Result};

/// One region. Positions count from 0, and the end is left out, however the file counts.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// The chromosome, as typed.
    pub chromosome: String,
    /// The first position.
    pub start: usize,
    /// The position after the last.
    pub end: usize,
    /// Its name, or nothing.
    pub name: String,
    /// Whether it is on the minus strand.
    pub is_reverse: bool,
    /// The position of its summit on the chromosome.
    pub summit: Option<usize>,
    /// Its strength, its signal and its significance. Each is larger for a stronger peak.
    pub strength: [Option<f64>; 3],
    /// Its cells in the [columns of labels](Columns::label).
    pub labels: Vec<String>,
    /// The line that it is on, from 1.
    pub line: u64,
}

/// All the regions of a file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RegionFile {
    /// The name that messages give the file.
    pub name: String,
    /// Its regions, in order.
    pub regions: Vec<Region>,
    /// The names of the columns of labels.
    pub label_names: Vec<String>,
    /// How its columns were read, and whether it counts from 0 or 1, in a sentence for the log.
    pub reading: String,
}

impl RegionFile {
    /// Reads BED and its kin, GFF, a table with a header, or a list of ids such as `chr1:101-200`.
    pub fn read(input: Input, columns: &Columns) -> Result<Self> {
        let mut table = RegionTable::open(input, columns)?;
        let (mut regions, mut row) = (Vec::new(), Row::default());
        while table.sheet.read(&mut row)? {
            match table.region(&row) {
                Ok(region) => regions.push(region),
                Err(why) => table.sheet.malformed.add(row.line(), || why),
            }
        }
        let RegionTable { sheet, labels, .. } = table;
        let mut reading = sheet.describe();
        for (rank, role) in RANKS.into_iter().enumerate() {
            let values = || regions.iter().filter_map(|region| region.strength[rank]);
            if let Some(column) = sheet.column(role)
                && are_p_values(&sheet, columns, role, &Vec::from_iter(values()))
            {
                let values = regions.iter_mut().filter_map(|region| region.strength[rank].as_mut());
                values.for_each(|value| *value = -*value);
                reading += &format!("; in {}, smaller is stronger", sheet.title(column));
            }
        }
        let label_name = |&at: &usize| match sheet.name_of(at) {
            "" | "." => (at + 1).to_string(),
            name => name.to_owned(),
        };
        let label_names = labels.iter().map(label_name).collect();
        Ok(Self { name: sheet.name, regions, label_names, reading })
    }
}

/// Whether the first lines are plainly BED, and not some other table with two columns of numbers.
pub fn are_plain_regions(input: &Input) -> bool {
    let is_named = has_ending(input, |ending| ending == "bed" || ending.ends_with("peak"));
    // Every input is asked, so the others are spared a reading.
    let begins_so = |line: &str| line.trim_start_matches([' ', '"']).starts_with("chr");
    if !(is_named || input.head_text().split(['\n', '\r']).any(begins_so)) {
        return false;
    }
    RegionTable::open(input.preview(), &Columns::default()).is_ok_and(|table| {
        let is_region =
            |row| table.region(row).is_ok_and(|own| is_named || own.chromosome.starts_with("chr"));
        let is_table = table.sheet.format.is_none() && !is_named;
        let mut rows = table.sheet.reader.sample().take(2).peekable();
        !is_table && rows.peek().is_some() && rows.all(is_region)
    })
}

fn has_ending(input: &Input, is_wanted: impl Fn(&str) -> bool) -> bool {
    input.name().to_lowercase().split('.').skip(1).any(is_wanted)
}

/// Whether a column holds p-values themselves, and not their logarithms or another figure.
fn are_p_values(sheet: &Sheet, columns: &Columns, role: Role, values: &[f64]) -> bool {
    let name = sheet.column(role).filter(|_| sheet.has_header).map_or("", |at| sheet.name_of(at));
    let is_given = columns.roles.iter().any(|&(own, _)| own == role);
    let is_tiny = || values.iter().any(|value| (f64::MIN_POSITIVE..1e-6).contains(value));
    let is_meant = match role {
        // The formats that have no header hold logarithms.
        Role::Significance => is_given || sheet.has_header || is_tiny(),
        _ => is_given && (Role::Significance.names().any(|own| is_named(name, own)) || is_tiny()),
    };
    is_meant
        && values.iter().all(|value| (0.0..=1.0).contains(value))
        && values.iter().any(|&value| value != values[0])
        && !name.to_lowercase().contains("log")
}

struct RegionTable {
    sheet: Sheet,
    labels: Vec<usize>,
    /// Whether summits are offsets from the start, and not positions.
    has_offsets: bool,
    /// HOMER may write the strands as 0 and 1.
    one_is_minus: bool,
}

impl RegionTable {
    fn open(input: Input, columns: &Columns) -> Result<Self> {
        let is_named_peaks = has_ending(&input, |ending| ending.ends_with("peak"));
        let mut sheet =
            Sheet::open(input, columns, &|rows| layout::of_regions(rows, is_named_peaks))?;
        find_place(&mut sheet)?;
        find_the_rest(&mut sheet);
        sheet.count_from(columns, first_base(&sheet));
        let has_strand =
            |mark| sheet.reader.sample().any(|row| sheet.cell(row, Role::Strand) == mark);
        let one_is_minus = is_homer(&sheet) && has_strand("0") && !has_strand("-1");
        let is_position = |row| {
            let own = sheet.locus(row).ok().zip(position(sheet.cell(row, Role::Summit)));
            own.is_none_or(|(own, summit)| own.start <= summit && Some(summit) <= own.end)
        };
        let has_offsets = sheet.column(Role::Summit) == sheet.named("peak")
            || !sheet.reader.sample().all(is_position);
        let labels = columns.labels.iter().map(|column| sheet.given(column));
        Ok(Self { labels: labels.collect::<Result<_>>()?, sheet, has_offsets, one_is_minus })
    }

    fn region(&self, row: &Row) -> Result<Region, String> {
        let cell = |role| self.sheet.cell(row, role);
        let Locus { chromosome, start: first, end, is_reverse, .. } = self.sheet.locus(row)?;
        let start = first.checked_sub(self.sheet.first_base()).ok_or_else(|| {
            format!(
                "the start is 0, but the table seems to count from 1; give {}",
                COUNT_FROM.to(0)
            )
        })?;
        let end = end.unwrap_or(start + 1);
        if end < start {
            return Err(format!("the end {end} is before the start {first}; swap them"));
        }
        let strand = cell(Role::Strand);
        let is_minus = is_minus(strand).ok_or_else(|| {
            let ignored = COLUMN.to("strand=");
            format!(
                "the strand {} is not `+`, `-` or `.`; mend it, or give {ignored}",
                quote(strand)
            )
        })?;
        let mut strength = RANKS.map(|role| figure(cell(role)));
        // narrowPeak writes −1 for a p-value or a q-value that it lacks.
        let q_value = || figure(row.cell(self.sheet.column(RANKS[2])? + 1));
        if strength[2].is_some_and(|value| value < 0.0) {
            strength[2] = q_value().filter(|&value| value >= 0.0 && self.sheet.format.is_some());
        }
        Ok(Region {
            chromosome: chromosome.to_owned(),
            start,
            end,
            name: name(cell(Role::Name), self.sheet.is_gff()).into(),
            is_reverse: is_reverse || is_minus || (self.one_is_minus && strand == "1"),
            summit: self.summit(cell(Role::Summit), start, end)?,
            strength,
            labels: self.labels.iter().map(|&at| row.cell(at).to_owned()).collect(),
            line: row.line(),
        })
    }

    fn summit(&self, cell: &str, start: usize, end: usize) -> Result<Option<usize>, String> {
        if is_missing(cell) || parse_cell(cell, b';') == Ok(-1.0) {
            return Ok(None);
        }
        let crest = locus(cell).and_then(|own| Some(own.start.midpoint(own.end?)));
        let summit = match position(cell) {
            Some(offset) if self.has_offsets => Some(start + offset),
            own => own.or(crest).and_then(|own| own.checked_sub(self.sheet.first_base())),
        };
        summit.filter(|own| (start..=end).contains(own)).map(Some).ok_or_else(|| {
            format!(
                "{} puts the summit at {} in a peak of {} bases; it must be within the peak, or -1. \
                 If that column holds no summits, give {}",
                self.sheet.column(Role::Summit).map_or(String::new(), |at| self.sheet.title(at)),
                quote(cell),
                end - start,
                COLUMN.to("summit=")
            )
        })
    }
}

/// A region's name. GFF has it among the attributes.
fn name(cell: &str, is_gff: bool) -> &str {
    let attribute = |key: &str| {
        let mut pairs = cell.split(';').filter_map(|pair| pair.trim().split_once(['=', ' ']));
        Some(pairs.find(|&(own, _)| own == key)?.1.trim_matches('"'))
    };
    let keys = ["Name", "ID", "gene_name", "gene_id"];
    let name = is_gff.then(|| keys.into_iter().find_map(attribute)).flatten().unwrap_or(cell);
    if name == "." { "" } else { name }
}
