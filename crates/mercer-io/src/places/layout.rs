//! The formats that have no header. Many tools write three columns of BED and then their own, so a
//! column has a meaning only where the first rows prove it.
//!
//! | format | is shown by |
//! |---|---|
//! | BED | a chromosome and two positions; column 5 is a score only if 6 is absent or a strand |
//! | broadPeak | BED's six, and three numbers that are neither coordinates nor all counts |
//! | narrowPeak | those, and an offset or −1 |
//! | gappedPeak | BED12, and three numbers |
//! | SEACR's | `chrom:start-end` in column 6, whose middle is the summit |
//! | HOMER's peaks, SAF | a name, a chromosome, two positions and a strand |
//! | GFF, GTF | positions in columns 4 and 5, a strand and a phase |
//! | VCF | a chromosome, a position, an id and two alleles |
//! | ChromBPNet's list | a chromosome, a position and two alleles |
//! | PLINK's `.bim` | the same, with an id and a distance before the position |
//! | ANNOVAR's list, BED with alleles | a chromosome, two positions, perhaps an id, REF and ALT |

use super::cells::{are_alleles, figure, is_bases, is_minus, locus, position};
use crate::table::{Row, is_missing, is_number};

/// A format, with the names that its columns have in its specification.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub format: &'static str,
    /// Between spaces, with `.` for a column of no known meaning.
    pub names: &'static str,
    pub first_base: usize,
}

/// A layout, and whether a row may be of it.
type Candidate = (Layout, fn(&Row) -> bool);

const fn layout(format: &'static str, names: &'static str, first_base: usize) -> Layout {
    Layout { format, names, first_base }
}

const BED: Layout = layout("BED", "chrom chromStart chromEnd", 0);

const REGIONS: [Candidate; 3] = [
    (layout("GFF", "seqid source type start end score strand phase attributes", 1), |row| {
        let has_phase = matches!(row.cell(7), "." | "0" | "1" | "2");
        has_range(row, 3) && is_sign(row.cell(6)) && has_phase && !is_number(row.cell(2))
    }),
    (layout("HOMER's peaks or SAF", "PeakID chr start end strand", 1), |row| {
        let has_strand = !row.cell(4).is_empty() && is_minus(row.cell(4)).is_some();
        // UCSC's tables have a number before BED's columns.
        let may_be_bed = has_range(row, 1) || is_number(row.cell(0));
        has_range(row, 2) && has_strand && (!may_be_bed || matches!(row.cell(4), "+" | "-"))
    }),
    (BED, |row| {
        let is_id = locus(row.cell(0)).is_some_and(|own| own.end.is_some());
        position(row.cell(1)).and(position(row.cell(2))).is_some() && !is_id
    }),
];

const VARIANTS: [Candidate; 5] = [
    (layout("BED", "chrom start end id ref alt", 1), |row| spans(row, 4) && !is_bases(row.cell(3))),
    (layout("ANNOVAR's list or BED", "chrom start end ref alt", 1), |row| spans(row, 3)),
    (layout("VCF", "chrom pos id ref alt", 1), |row| {
        let is_id = !is_bases(row.cell(2)) || is_bases(row.cell(4));
        position(row.cell(1)).is_some() && is_id && has_alleles(row, 3)
    }),
    (layout("ChromBPNet's list", "chrom pos allele2 allele1 id", 1), |row| {
        position(row.cell(1)).is_some() && has_alleles(row, 2) && row.cell(2) != "."
    }),
    (layout("PLINK's .bim", "chrom id cm pos A1 A2", 1), |row| {
        position(row.cell(3)).is_some() && has_alleles(row, 4)
    }),
];

/// Whether a row tells a place in any of these ways, and so is no header.
pub fn is_record(row: &Row) -> bool {
    let is_id = |cell| locus(cell).is_some_and(|own| own.end.is_some() || own.alleles.is_some());
    let fits = || REGIONS.iter().chain(&VARIANTS).any(|(_, fits)| fits(row));
    row.cells().take(2).any(is_id) || (!row.cell(0).contains(char::is_whitespace) && fits())
}

/// `is_named_peaks` says that the file's name ends as narrowPeak's or broadPeak's does.
pub fn of_regions(rows: &[&Row], is_named_peaks: bool) -> Option<Layout> {
    let (layout, rows) = best(&REGIONS, rows)?;
    Some(if layout.names == BED.names { kind_of_bed(&rows, is_named_peaks) } else { layout })
}

pub fn of_variants(rows: &[&Row]) -> Option<Layout> {
    Some(best(&VARIANTS, rows)?.0)
}

/// The first of the layouts that most rows fit, and those rows. Any others will be errors.
fn best<'a>(candidates: &[Candidate], rows: &[&'a Row]) -> Option<(Layout, Vec<&'a Row>)> {
    let fitting = |&(layout, fits): &Candidate| {
        (layout, Vec::from_iter(rows.iter().copied().filter(|row| fits(row))))
    };
    let best = candidates.iter().rev().map(fitting).max_by_key(|(_, rows)| rows.len());
    best.filter(|(_, rows)| !rows.is_empty())
}

fn kind_of_bed(rows: &[&Row], is_named_peaks: bool) -> Layout {
    let all = |at: usize, holds: &dyn Fn(&str) -> bool| rows.iter().all(|row| holds(row.cell(at)));
    let bed = |format, names| Layout { format, names, ..BED };
    let is_strand = |cell: &str| is_sign(cell) || cell.is_empty();
    let has_signs =
        |at: usize| all(at, &is_strand) && rows.iter().any(|row| matches!(row.cell(at), "+" | "-"));
    if has_signs(3) && all(5, &str::is_empty) {
        return bed("BED", "chrom chromStart chromEnd strand");
    } else if all(5, &|cell| locus(cell).is_some_and(|own| own.end.is_some())) {
        return bed("SEACR's BED", "chrom start end total_signal max_signal max_signal_region");
    } else if !all(5, &is_strand) {
        return bed("BED", "chrom chromStart chromEnd name");
    }

    let holds_places = |at: usize| rows.iter().all(|row| has_inner_range(row, at) == Some(true));
    let is_figure = |cell: &str| figure(cell).is_some() || (is_missing(cell) && !cell.is_empty());
    let holds_figures = |at: usize| (at..at + 3).all(|at| all(at, &is_figure));
    // BED9 has a thick part, IDR a replicate's peak, and `bedtools multicov` counts of reads.
    let holds_counts = (6..9).all(|at| all(at, &|cell| cell.parse::<u64>().is_ok()));
    let is_other = holds_places(6) || holds_places(8) || holds_counts;
    // BED12's blocks begin at 0, and gappedPeak has its three figures after them.
    let has_blocks = holds_places(6) && all(11, &|cell| cell.split(',').next() == Some("0"));
    let is_offset =
        |cell: &str| is_missing(cell) || position(cell.trim_start_matches('-')).is_some();
    if has_blocks && holds_figures(12) {
        bed("gappedPeak", "chrom start end name score strand . . . . . . signalValue pValue qValue")
    } else if has_blocks || !holds_figures(6) || (is_other && !is_named_peaks) {
        bed("BED", "chrom chromStart chromEnd name score strand")
    } else if all(9, &is_offset) && !all(9, &str::is_empty) {
        bed("narrowPeak", "chrom start end name score strand signalValue pValue qValue peak")
    } else {
        bed("broadPeak", "chrom start end name score strand signalValue pValue qValue")
    }
}

fn is_sign(cell: &str) -> bool {
    matches!(cell, "+" | "-" | "." | "*" | "?")
}

fn has_range(row: &Row, at: usize) -> bool {
    position(row.cell(at)).is_some_and(|start| position(row.cell(at + 1)) >= Some(start))
}

/// Whether a start and an end span about the bases of the first of two alleles.
fn spans(row: &Row, alleles: usize) -> bool {
    let ends = position(row.cell(1)).zip(position(row.cell(2)));
    ends.is_some_and(|(start, end)| start.abs_diff(end) <= row.cell(alleles).len())
        && has_alleles(row, alleles)
}

fn has_alleles(row: &Row, at: usize) -> bool {
    let both = [row.cell(at), row.cell(at + 1)];
    both.iter().all(|cell| are_alleles(cell)) && both.iter().any(|cell| is_bases(cell))
}

/// Whether a column and the next are a start and an end inside the region. Two zeros mean none.
fn has_inner_range(row: &Row, at: usize) -> Option<bool> {
    let place = |at: usize| position(row.cell(at));
    let places = [place(1)?, place(at)?, place(at + 1)?, place(2)?];
    Some(places.is_sorted() || places[1..3] == [0, 0])
}
