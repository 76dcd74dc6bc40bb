//! The amplicon that a pair of PCR primers would copy from a sequence.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use mercer_gram::Monitor;
use mercer_gram::setting::PRIMERS;
use mercer_seq::{GAPS, Sequences, reverse_complement};

use crate::messages::{excerpt, records};
use crate::{Content, Dataset, Error, Result};

/// The IUPAC codes. Each one's place has a bit for A, for C, for G and for T.
const CODES: &[u8] = b"-ACMGRSVTWYHKDBN";
const LENGTHS: Range<usize> = 8..65;
/// A primer may differ from its site in one base of five, and in at most this many.
const MISMATCHES: usize = 3;
/// So many bases of adapter, spacer or barcode may stand before the primer of a read.
const LEAD: usize = 24;

/// Two primers, each 5′ to 3′ and with any IUPAC codes, parsed from `FORWARD,REVERSE`.
///
/// ```
/// let primers: mercer_data::Primers = "GTGYCAGC,GGACTACN".parse()?;
/// assert_eq!(primers.amplicon(b"ttGTGCCAGCaacaaAGTAGTCCtt"), Some(b"aacaa".to_vec()));
/// assert_eq!(primers.amplicon(b"aaGGACUACUuuguuGCUGGCACaa"), Some(b"uuguu".to_vec()));
/// # Ok::<(), mercer_data::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Primers {
    text: String,
    /// For each strand, the primer before the amplicon and the complement of the one after it.
    strands: Arc<[[Site; 2]; 2]>,
}

/// What a primer binds to.
#[derive(Debug)]
struct Site {
    /// For each letter, a bit for each place of the primer that it fits.
    fits: [u64; 256],
    length: usize,
}

/// Where a site was found.
struct Hit {
    mismatches: usize,
    span: Range<usize>,
}

/// The bases that a letter stands for, as bits. The I of a primer is inosine, which pairs with all.
fn bases(letter: u8) -> Option<usize> {
    let letter = match letter.to_ascii_uppercase() {
        b'U' => b'T',
        b'I' => b'N',
        other => other,
    };
    CODES.iter().position(|&code| code == letter).filter(|&bases| bases > 0)
}

impl Site {
    fn new(primer: &[u8]) -> Self {
        let fits = |letter: usize| {
            // A run of N would otherwise fit every primer.
            let Some(own) = bases(letter as u8).filter(|own| own.count_ones() < 4) else {
                return 0;
            };
            let fit = |&code: &u8| u64::from(bases(code).is_some_and(|all| all & own != 0));
            primer.iter().rev().fold(0, |places, code| places << 1 | fit(code))
        };
        Self { fits: std::array::from_fn(fits), length: primer.len() }
    }

    /// The first of the best matches within `part`, by shift-and (Wu and Manber 1992).
    fn find(&self, sequence: &[u8], part: Range<usize>) -> Option<Hit> {
        let (last, mut best) = (1 << (self.length - 1), None);
        let mut allowed = MISMATCHES.min(self.length / 5);
        // Bit i of `prefixes[m]` says that the last i + 1 letters fit with at most m mismatches.
        let mut prefixes = [0_u64; MISMATCHES + 1];
        for (&letter, end) in sequence[part.clone()].iter().zip(part.start + 1..) {
            let mut with_one_less = 0;
            for prefixes in &mut prefixes {
                let longer = *prefixes << 1 | 1;
                *prefixes = longer & self.fits[usize::from(letter)] | with_one_less;
                with_one_less = longer;
            }
            if prefixes[allowed] & last != 0 {
                let mismatches = prefixes.iter().filter(|&own| own & last == 0).count();
                best = Some(Hit { mismatches, span: end - self.length..end });
                let Some(fewer) = mismatches.checked_sub(1) else { break };
                allowed = fewer;
            }
        }
        best
    }
}

impl Primers {
    /// What lies between the primers, on either strand and without the gaps of an alignment.
    pub fn amplicon(&self, sequence: &[u8]) -> Option<Vec<u8>> {
        let letters = Vec::from_iter(sequence.iter().copied().filter(|own| !GAPS.contains(own)));
        self.between(&letters).map(|span| letters[span].to_vec())
    }

    /// A read's amplicon, or else the read without a primer that it begins or ends with.
    pub fn trim<'a>(&self, read: &'a [u8]) -> &'a [u8] {
        let near_an_end = |[before, after]: &[Site; 2]| {
            let first = before.find(read, 0..read.len().min(LEAD + before.length));
            let last = after.find(read, read.len().saturating_sub(LEAD + after.length)..read.len());
            let rests = [
                first.map(|hit| (hit.mismatches, hit.span.end..read.len())),
                last.map(|hit| (hit.mismatches, 0..hit.span.start)),
            ];
            rests.into_iter().flatten()
        };
        let rest = || self.strands.iter().flat_map(near_an_end).min_by_key(|found| found.0);
        self.between(read).or_else(|| Some(rest()?.1)).map_or(read, |span| &read[span])
    }

    fn between(&self, sequence: &[u8]) -> Option<Range<usize>> {
        let on_strand = |[before, after]: &[Site; 2]| {
            let first = before.find(sequence, 0..sequence.len())?;
            let last = after.find(sequence, first.span.end..sequence.len())?;
            Some((first.mismatches + last.mismatches, first.span.end..last.span.start))
        };
        let found = self.strands.iter().filter_map(on_strand).filter(|found| !found.1.is_empty());
        found.min_by_key(|found| found.0).map(|found| found.1)
    }

    /// Why no sequence has an amplicon.
    fn explain_failure(&self, all: &Sequences) -> String {
        let count = |side: usize| {
            let sites = [&self.strands[0][side], &self.strands[1][1 - side]];
            let binds =
                |own: &&[u8]| sites.iter().any(|site| site.find(own, 0..own.len()).is_some());
            all.iter().filter(binds).count()
        };
        format!(
            "the forward primer fits {} of them, and the reverse one {}; they must face each other. \
             Give each 5′ to 3′, as it was ordered but without adapters; if the records are cut \
             already, drop {PRIMERS}",
            count(0),
            count(1)
        )
    }
}

impl FromStr for Primers {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let pair = Vec::from_iter(text.split(',').map(|own| own.trim().to_ascii_uppercase()));
        let is_primer = |own: &String| {
            LENGTHS.contains(&own.len()) && own.bytes().all(|letter| bases(letter).is_some())
        };
        if pair.len() != 2 || !pair.iter().all(is_primer) {
            return Err(Error::usage(format!(
                "{PRIMERS} takes two primers of {} to {} bases or IUPAC codes, with a comma between \
                 them, not `{}`",
                LENGTHS.start,
                LENGTHS.end - 1,
                excerpt(text)
            )));
        }
        let strand = |first: usize| {
            let (before, after) = (pair[first].as_bytes(), pair[1 - first].as_bytes());
            [Site::new(before), Site::new(&reverse_complement(after))]
        };
        Ok(Self { text: pair.join(","), strands: Arc::new([strand(0), strand(1)]) })
    }
}

impl fmt::Display for Primers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Dataset {
    /// Cuts each sequence to its [amplicon](Primers::amplicon). Those that have none are left out,
    /// with a warning. It is an error if hardly any is left.
    pub fn amplicons(&self, primers: &Primers, monitor: &dyn Monitor) -> Result<Self> {
        let Some(all) = self.sequences() else {
            return Err(Error::usage(format!("{PRIMERS} does not apply to {}", self.kind())));
        };
        let (mut cut, mut kept, mut lost) = (Sequences::new(), Vec::new(), Vec::new());
        for (record, sequence) in all.iter().enumerate() {
            let amplicon = primers.amplicon(sequence).inspect(|own| cut.push(own));
            if amplicon.is_some() { &mut kept } else { &mut lost }.push(record);
        }
        let total = records(all.len());
        // A few of many sequences fit any primers by chance.
        if 100 * kept.len() <= all.len() {
            let (count, reason) = (kept.len(), primers.explain_failure(all));
            return Err(Error::data(format!("{count} of the {total} have an amplicon: {reason}")));
        }
        let mean = cut.total_letters() / cut.len();
        monitor
            .note(&format!("primers: {} of {total} cut, to a mean of {mean} bases", cut.len()))?;
        if let Some(&first) = lost.first() {
            monitor.warn(&format!(
                "the primers cannot cut {} of the {total}, which are left out\n  the first: {}",
                lost.len(),
                self.origins.describe(first)
            ))?;
        }
        let mut data = Self { content: Content::Sequences(cut.into()), ..self.select(&kept)? };
        data.origins.primers = Some(primers.to_string());
        Ok(data)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const V4: &str = "GTGYCAGCMGCCGCGGTAA,GGACTACNVGGGTWTCTAAT";
    const INSIDE: &str = "TACGTAGGTGGCAAGCGTTGTCCGGAATTATTGGGCGTAAAGCGCGCGCAGGCGGTT";

    #[test]
    fn three_mismatches_are_allowed_on_either_strand_and_a_fourth_is_not() {
        let primers: Primers = V4.parse().unwrap();
        for (site, fits) in [
            ("GTGTCAGCAGCCGCGGTAA", true),
            ("aTGCCAGCAGgCGCGGTAt", true),
            ("aTGaCAGCAGgCGCGGTAt", false),
            ("NNNNNNNNNNNNNNNNNNN", false),
        ] {
            let gene = format!("CC{site}{INSIDE}ATTAGATACC--CTGGTAGTCCAC").into_bytes();
            let inside = fits.then_some(INSIDE.as_bytes());
            assert_eq!(primers.amplicon(&gene).as_deref(), inside);
            assert_eq!(
                primers.amplicon(&reverse_complement(&gene)),
                inside.map(reverse_complement)
            );
        }
    }

    #[test]
    fn a_read_loses_the_primers_that_it_has() {
        let primers: Primers = V4.parse().unwrap();
        for before in ["", "ACGTGCCAGCAGCCGCGGTAA"] {
            for after in ["", "ATTAGATACCCTGGTAGTCC"] {
                let read = format!("{before}{INSIDE}{after}").into_bytes();
                assert_eq!(primers.trim(&read), INSIDE.as_bytes());
                let reversed = reverse_complement(&read);
                assert_eq!(primers.trim(&reversed), reverse_complement(INSIDE.as_bytes()));
            }
        }
    }
}
