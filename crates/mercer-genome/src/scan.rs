//! A model's score along whole chromosomes.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use mercer::setting::{EXCLUDE, ONLY, STEP, WIDTH};
use mercer::{Dataset, Error, Event, Model, Monitor, Result};
use mercer_io::{Encoding, Format, IndexedFasta, Input, sequence};
use rayon::prelude::*;

use crate::genome::{Genome, bare_name};
use crate::messages::{at_line, counted, quote, some_names};
use crate::track::Track;

/// The most windows that one thread takes at a time, and the most letters in them.
const PIECE_WINDOWS: usize = 1 << 11;
const PIECE_LETTERS: usize = 1 << 21;
/// How many such pieces are held at once.
const PIECES: usize = 32;
const USUAL_STEP: usize = 50;

/// Gives windows along sequences the scores that `predict` would.
///
/// The windows start at 0 and at each step after it. A window's score goes to its central step of
/// bases, so that the intervals make a bedGraph. Windows that hold an N are left out.
///
/// ```
/// use mercer::{Dataset, Silent, Trainer};
/// use mercer_genome::Scanner;
///
/// let sequences = ["TTGACTCATT", "CTGACTCAGG", "GGGCCCGGCC", "CCGGGGCGCG"];
/// let data = Dataset::from_sequences(sequences).with_labels(["site", "site", "none", "none"])?;
/// let model = Trainer::new().kernel("spectrum:k=4".parse()?).fit(&data, &Silent)?;
///
/// let mut track = Vec::new();
/// let scanner = Scanner::new(&model, None)?.with_step(8)?;
/// scanner.scan(b"GGGGCCCGGTGACTCAGG", &Silent, |bases, score| Ok(track.push((bases, score > 0.0))))?;
/// assert_eq!(track, [(1..9, false), (9..17, true)]);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Debug)]
pub struct Scanner<'a> {
    track: Track<'a>,
    step: Option<usize>,
    only: Vec<String>,
    exclude: Vec<String>,
}

impl<'a> Scanner<'a> {
    /// Follows the score of a class, which a model with only one score does not need.
    pub fn new(model: &'a Model, class: Option<&str>) -> Result<Self> {
        let track = Track::new(model, class)?;
        Ok(Self { track, step: None, only: Vec::new(), exclude: Vec::new() })
    }

    /// Sets the length of the windows, by default the model's
    /// [`sequence_length`](Model::sequence_length).
    pub fn with_width(mut self, width: usize) -> Result<Self> {
        self.track.width = width;
        self.check().map(|()| self)
    }

    /// Sets the step between windows, which is at most their width. The default is 50.
    pub fn with_step(self, step: usize) -> Result<Self> {
        let scanner = Self { step: Some(step), ..self };
        scanner.check().map(|()| scanner)
    }

    fn step(&self) -> usize {
        self.step.unwrap_or(USUAL_STEP.min(self.track.width))
    }

    fn check(&self) -> Result<()> {
        self.track.check_width()?;
        let width = self.track.width;
        if (1..=width).contains(&self.step()) {
            return Ok(());
        }
        Err(Error::Usage(format!("{STEP} must be from 1 to the width, which is {width}")))
    }

    /// Adds a chromosome to those that alone are scanned in a file.
    #[must_use]
    pub fn only(mut self, chromosome: impl Into<String>) -> Self {
        self.only.push(chromosome.into());
        self
    }

    /// Leaves a chromosome of a file out.
    #[must_use]
    pub fn exclude(mut self, chromosome: impl Into<String>) -> Self {
        self.exclude.push(chromosome.into());
        self
    }

    /// Shows `visit` each window's central bases and its score, in order.
    pub fn scan(
        &self,
        sequence: &[u8],
        monitor: &dyn Monitor,
        mut visit: impl FnMut(Range<usize>, f64) -> Result<()>,
    ) -> Result<()> {
        self.check()?;
        let (width, step, count) = (self.track.width, self.step(), self.windows(sequence.len()));
        self.track.doubt_width(width, monitor)?;
        let each = (PIECE_LETTERS / width).clamp(1, PIECE_WINDOWS);
        for first in (0..count).step_by(each * PIECES) {
            let progress = Event::progress("scanning", first as f64 / count as f64);
            monitor.report(progress)?;
            // The pieces' own progress only gives the monitor its chance to cancel.
            let pulse = |event: &Event<'_>| {
                monitor.event(if let Event::Progress(_) = event { &progress } else { event })
            };
            let starts: Vec<_> = (first..count).step_by(each).take(PIECES).collect();
            let pieces = starts.par_iter().map(|&first| {
                let last = count.min(first + each) - 1;
                self.score(&sequence[first * step..last * step + width], &pulse)
            });
            for (first, scores) in starts.iter().zip(pieces.collect::<Result<Vec<_>>>()?) {
                for (start, score) in scores {
                    let start = first * step + start + (width - step) / 2;
                    visit(start..start + step, score)?;
                }
            }
        }
        Ok(())
    }

    fn windows(&self, length: usize) -> usize {
        length.checked_sub(self.track.width).map_or(0, |spare| spare / self.step() + 1)
    }

    /// The start and the score of each window that holds only known letters.
    fn score(&self, piece: &[u8], monitor: &dyn Monitor) -> Result<Vec<(usize, f64)>> {
        let (width, mut starts, mut from) = (self.track.width, Vec::new(), 0_usize);
        for run in piece.split(|&letter| !self.track.letters[usize::from(letter)]) {
            let end = (from + run.len() + 1).saturating_sub(width);
            starts.extend((from.next_multiple_of(self.step())..end).step_by(self.step()));
            from += run.len() + 1;
        }
        if starts.is_empty() {
            return Ok(Vec::new());
        }
        let windows = Dataset::from_windows(piece, width, &starts)?;
        let scores = self.track.scores(&windows, monitor)?;
        Ok(starts.into_iter().zip(scores).collect())
    }

    /// Scans the chromosomes of a FASTA file, one in memory at a time, and shows `visit` each one's
    /// name too. `-` is standard input.
    pub fn scan_file(
        &self,
        path: impl AsRef<Path>,
        encoding: Encoding,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&str, Range<usize>, f64) -> Result<()>,
    ) -> Result<()> {
        let (path, width, step) = (path.as_ref(), self.track.width, self.step());
        monitor.note(&format!("windows: {width} bases, every {step}"))?;
        let (mut names, mut windows, mut scored) = (Vec::new(), 0, 0);
        let mut scan = |name: &str, sequence: &[u8]| {
            windows += self.windows(sequence.len());
            self.scan(sequence, monitor, |bases, score| {
                scored += 1;
                visit(name, bases, score)
            })
        };
        if !self.only.is_empty() && IndexedFasta::open(path)?.is_some() {
            let genome = Genome::open(path, monitor)?;
            for (name, length) in genome.chromosomes() {
                names.push(name.to_owned());
                if self.wants(name) {
                    scan(name, &genome.fetch(name, 0..length)?)?;
                }
            }
        } else {
            let input = Input::open(path)?.with_encoding(encoding).with_format(Format::Fasta);
            let (mut reader, mut record) = (sequence::Reader::new(input)?, Default::default());
            let mut seen = HashSet::new();
            while reader.read(&mut record)? {
                names.push(record.id().to_owned());
                if !seen.insert(record.id().to_owned()) {
                    let reason = format!("{} comes twice; rename one", quote(record.id()));
                    return Err(at_line(reader.name(), record.line(), reason));
                } else if self.wants(record.id()) {
                    scan(record.id(), record.sequence())?;
                }
            }
        }
        self.check_names(&names, monitor)?;
        if scored == 0 {
            return Err(Error::Data(format!(
                "{} has no window of {width} letters that are all among {}; give longer sequences \
                 of those, or a smaller {WIDTH}",
                path.display(),
                self.track.alphabet.letters()
            )));
        }
        let (unknown, scored) = (windows - scored, counted(scored, "window"));
        Ok(monitor.note(&format!(
            "scored {scored}, and left out {unknown} that hold an unknown letter"
        ))?)
    }

    fn wants(&self, chromosome: &str) -> bool {
        (self.only.is_empty() || holds(&self.only, chromosome)) && !holds(&self.exclude, chromosome)
    }

    fn check_names(&self, known: &[String], monitor: &dyn Monitor) -> Result<()> {
        for (option, names) in [(ONLY, &self.only), (EXCLUDE, &self.exclude)] {
            let absent = Vec::from_iter(names.iter().filter(|name| !holds(known, name)));
            if absent.is_empty() {
                continue;
            }
            let message = format!(
                "{option}: there is no chromosome {}; the chromosomes are {}",
                some_names(&absent),
                some_names(known)
            );
            if absent.len() == names.len() {
                return Err(Error::Usage(message));
            }
            monitor.warn(&message)?;
        }
        Ok(())
    }
}

fn holds(names: &[String], chromosome: &str) -> bool {
    names.iter().any(|name| bare_name(name) == bare_name(chromosome))
}
