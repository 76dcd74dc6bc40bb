//! Importances along a genome, as bedGraph.

use std::collections::{BTreeMap, VecDeque};
use std::io::Write;

use mercer::io::tsv;
use mercer::{Alphabet, Mode, Result};
use mercer_args::usage;

use super::explanation::{Explanation, fault};
use crate::outputs::Target;

/// Reads `chr1:100-200`, which bedtools may begin with `name::` and end with `(+)` or `(-)`.
fn region(id: &str) -> Option<(&str, u64, u64, bool)> {
    let (place, strand) =
        id.strip_suffix(')').and_then(|id| id.rsplit_once('(')).unwrap_or((id, ""));
    let (chromosome, range) = place.rsplit("::").next()?.rsplit_once(':')?;
    let (start, end) = range.split_once('-')?;
    let is_name =
        chromosome.starts_with(char::is_alphanumeric) && !chromosome.contains(char::is_whitespace);
    is_name.then_some((chromosome, start.parse().ok()?, end.parse().ok()?, strand == "-"))
}

/// Holds four bytes for each base until the end, as the track must be sorted.
pub fn write(explain: Explanation, alphabet: &Alphabet, mode: Mode, mut out: Target) -> Result<()> {
    if mode == Mode::Hypothetical {
        return Err(usage("a bedGraph has one value for each base; use --mode observed or ism"));
    }
    // Each chromosome's regions: where they start, and a value for each base.
    let mut regions = BTreeMap::<String, Vec<_>>::new();
    explain(&mut |one| {
        let Some((chromosome, start, end, is_reversed)) = region(one.id) else {
            let reason =
                "does not say where it lies, as `chr1:100-200` does; give BED with --genome";
            return Err(fault(one, reason));
        };
        // The length tells BED's numbering from that of samtools, which counts from 1.
        let length = one.sequence.len();
        let fits = |first: &u64| start.checked_sub(*first).is_some_and(|by| by <= 1);
        let Some(first) = end.checked_sub(length as u64).filter(fits) else {
            let reason = format!("has {length} letters, which is not the length of its region");
            return Err(fault(one, &reason));
        };
        let value = |(row, &letter): (&[f64], &u8)| {
            let changes = row.len() - usize::from(alphabet.code(letter).is_some());
            let count = if mode == Mode::Mutagenesis { changes } else { 1 };
            (row.iter().sum::<f64>() / count as f64) as f32
        };
        let mut values: Vec<f32> = one.rows().zip(one.sequence).map(value).collect();
        if is_reversed {
            values.reverse();
        }
        regions.entry(chromosome.to_owned()).or_default().push((first, values));
        Ok(())
    })?;
    for (chromosome, regions) in regions {
        write_chromosome(&mut out, &chromosome, regions)?;
    }
    out.commit()
}

/// Writes regions in order. A base that lies in several gets their mean.
fn write_chromosome(out: &mut Target, name: &str, mut regions: Vec<(u64, Vec<f32>)>) -> Result<()> {
    regions.sort_by_key(|region| region.0);
    // The sum and the count at each base from `next` on.
    let (mut open, mut next) = (VecDeque::<(f64, f64)>::new(), 0);
    for (start, values) in regions.into_iter().chain([(u64::MAX, Vec::new())]) {
        for position in next..start {
            let Some((sum, count)) = open.pop_front() else { break };
            write!(out, "{name}\t{position}\t{}\t", position + 1)?;
            tsv::Writer::new(&mut *out).single((sum / count) as f32)?.end_row()?;
        }
        next = start;
        open.resize(open.len().max(values.len()), (0.0, 0.0));
        for ((sum, count), value) in open.iter_mut().zip(values) {
            (*sum, *count) = (*sum + f64::from(value), *count + 1.0);
        }
    }
    Ok(())
}
