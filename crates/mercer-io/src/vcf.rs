//! The sites and alleles of a VCF file. Columns after ALT are not read.
//!
//! ```
//! use mercer_io::{Input, vcf};
//!
//! let text = "##fileformat=VCFv4.3\n#CHROM\tPOS\tID\tREF\tALT\nchr1\t101\trs1\tA\tG,<DEL>\n";
//! let mut reader = vcf::Reader::new(Input::new("a.vcf", text.as_bytes())?)?;
//! let mut site = vcf::Record::default();
//! assert!(reader.read(&mut site)?);
//! assert_eq!((site.position, site.alternates().collect()), (101, vec![Some("G"), None]));
//! # Ok::<(), mercer_io::Error>(())
//! ```

use crate::error::quote;
use crate::lines::Lines;
use crate::{Error, Input, Result, number};

const COLUMNS: &str = "a VCF line begins with CHROM, POS, ID, REF and ALT";

/// One line of variants. Reading into the same record again reuses its memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// CHROM, as typed.
    pub chromosome: String,
    /// POS: where REF begins, counted from 1.
    pub position: usize,
    /// ID, which is `.` if there is none.
    pub id: String,
    /// REF, in upper case.
    pub reference: String,
    /// The line that it is on, from 1.
    pub line: u64,
    alternates: String,
}

impl Record {
    /// Each ALT allele in upper case, or `None` for one that does not spell out its bases: a symbol
    /// such as `<DEL>` or `*`, a breakend, an allele with N in it, or the missing value.
    pub fn alternates(&self) -> impl Iterator<Item = Option<&str>> {
        let is_spelt = |allele: &&str| allele.bytes().all(|base| b"ACGT".contains(&base));
        self.alternates.split(',').map(move |allele| Some(allele).filter(is_spelt))
    }
}

/// A streaming reader of variants. The header may be absent.
#[derive(Debug)]
pub struct Reader {
    lines: Lines,
}

impl Reader {
    /// Fails if the input is BCF.
    pub fn new(input: Input) -> Result<Self> {
        if input.head.starts_with(b"BCF\x02") {
            return Err(Error::in_file(input.name(), "BCF is not read; use `bcftools view`"));
        }
        Ok(Self { lines: input.into_lines() })
    }

    /// The name that errors give the file.
    pub fn name(&self) -> &str {
        self.lines.name()
    }

    /// Reads the next line into `record`. False at the end of the file.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        while self.lines.advance_to_text()? {
            let line = self.lines.line().trim_start();
            // A spreadsheet puts quotes around the lines of the header that hold commas.
            let bare = line.trim_start_matches('"');
            if bare.starts_with("##") {
                continue;
            }
            // Between tabs, a cell may be empty or hold a space.
            let cells = match first_cells(line.split('\t')) {
                [.., ""] => first_cells(line.split_ascii_whitespace()),
                cells => cells,
            };
            let is = |at: usize, name: &str| cells[at].eq_ignore_ascii_case(name);
            if is(1, "POS") && !(is(3, "REF") && is(4, "ALT")) {
                return Err(self.lines.error(format!("{COLUMNS}; put the columns in that order")));
            } else if bare.starts_with('#') || is(1, "POS") {
                continue;
            }
            parse(cells, record).map_err(|reason| self.lines.error(reason))?;
            record.line = self.lines.number();
            return Ok(true);
        }
        Ok(false)
    }
}

fn first_cells<'a>(mut cells: impl Iterator<Item = &'a str>) -> [&'a str; 5] {
    std::array::from_fn(|_| cells.next().unwrap_or_default().trim_ascii().trim_matches('"'))
}

fn parse(cells: [&str; 5], record: &mut Record) -> Result<(), String> {
    let [chromosome, position, id, reference, alternates] = cells;
    if alternates.is_empty() {
        let line = quote(cells.join(" ").trim_end());
        return Err(format!("{line} has under five columns; {COLUMNS}, between tabs"));
    }
    record.position = number::position(position)
        .ok_or_else(|| format!("POS {} is not a whole number; {COLUMNS}", quote(position)))?;
    let is_bases = |allele: &str| {
        let is_base = |byte: u8| b"ACGTNRYSWKMBDHV".contains(&byte.to_ascii_uppercase());
        !allele.is_empty() && allele.bytes().all(is_base)
    };
    let is_allele = |allele: &str| {
        let is_breakend = |bases: Option<&str>| bases.is_some_and(is_bases);
        is_bases(allele)
            || matches!(allele, "*" | ".")
            || allele.contains(['<', '[', ']'])
            || is_breakend(allele.strip_prefix('.').or(allele.strip_suffix('.')))
    };
    let fault = |column: &str, allele: &str| match allele {
        "-" => format!("{column} is `-`; VCF writes an indel with the base before it, as A to AT"),
        _ => format!("{column} {} is not an allele; {COLUMNS}", quote(allele)),
    };
    if !is_bases(reference) {
        return Err(fault("REF", reference));
    }
    if let Some(allele) = alternates.split(',').find(|allele| !is_allele(allele)) {
        return Err(fault("ALT", allele));
    }
    chromosome.clone_into(&mut record.chromosome);
    if id.is_empty() { "." } else { id }.clone_into(&mut record.id);
    reference.clone_into(&mut record.reference);
    alternates.clone_into(&mut record.alternates);
    record.reference.make_ascii_uppercase();
    record.alternates.make_ascii_uppercase();
    Ok(())
}
