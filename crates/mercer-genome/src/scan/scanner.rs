//! The scores of windows along one sequence.

use std::ops::Range;

use mercer::setting::{KERNEL, STEP};
use mercer::{ClassScorer, Dataset, Error, Event, Model, Monitor, Result};
use rayon::prelude::*;

use super::selection::{Region, Selection};
use crate::frame::Frame;

/// The most windows that one thread takes at a time, and the most letters in them. With the steps
/// of its last window, a piece just fills whole vectors of 512 bits.
const PIECE_WINDOWS: usize = 4000;
const PIECE_LETTERS: usize = 1 << 22;
/// How many such pieces are held at once.
const PIECES: usize = 32;
const USUAL_STEP: usize = 50;

/// Gives windows along sequences the scores that `predict` would.
///
/// The windows start at 0 and at each step after it. A window's score goes to its central step of
/// bases, so that the intervals make a bedGraph. Windows that hold an N are left out.
///
/// A [positional](Model::is_positional) model sees a site only at one place in its window. It would
/// miss most sites between the steps, so it is refused unless the step is 1.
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
    model: &'a Model,
    pub(super) frame: Frame,
    scorer: ClassScorer<'a>,
    step: Option<usize>,
    pub(super) selection: Selection,
}

impl<'a> Scanner<'a> {
    /// Follows the score of a class, which a model with only one score does not need.
    pub fn new(model: &'a Model, class: Option<&str>) -> Result<Self> {
        let (frame, only) = (Frame::of_model(model)?, model.class_or_only(class)?);
        let scorer = ClassScorer::new(model, vec![only])?;
        let (step, selection) = Default::default();
        Ok(Self { model, frame, scorer, step, selection })
    }

    /// Sets the length of the windows, by default the model's
    /// [`sequence_length`](Model::sequence_length).
    pub fn with_width(mut self, width: usize) -> Result<Self> {
        self.frame.set_width(width)?;
        self.check().map(|()| self)
    }

    /// Sets the step between windows, which is at most their width. The default is 50.
    pub fn with_step(self, step: usize) -> Result<Self> {
        let scanner = Self { step: Some(step), ..self };
        scanner.check().map(|()| scanner)
    }

    pub(super) fn step(&self) -> usize {
        self.step.unwrap_or(USUAL_STEP.min(self.frame.width))
    }

    fn check(&self) -> Result<()> {
        let width = self.frame.width;
        self.frame.check(width)?;
        if (1..=width).contains(&self.step()) {
            return Ok(());
        }
        Err(Error::Usage(format!("{STEP} must be from 1 to the width, which is {width}")))
    }

    /// Adds a chromosome to those that alone are scanned in a genome.
    #[must_use]
    pub fn only(mut self, chromosome: impl Into<String>) -> Self {
        self.selection.only.push(chromosome.into());
        self
    }

    /// Leaves a chromosome of a genome out.
    #[must_use]
    pub fn exclude(mut self, chromosome: impl Into<String>) -> Self {
        self.selection.exclude.push(chromosome.into());
        self
    }

    /// Adds a region to those that alone are scanned in a genome: a chromosome, or a part such as
    /// `chr1:1,001-2,000`, which counts from 1 as in samtools. It gets those windows of the whole
    /// scan whose central bases overlap it.
    pub fn region(mut self, region: &str) -> Result<Self> {
        self.selection.regions.push(Region::parse(region)?);
        Ok(self)
    }

    /// Shows `visit` each window's central bases and its score, in order.
    pub fn scan(
        &self,
        sequence: &[u8],
        monitor: &dyn Monitor,
        mut visit: impl FnMut(Range<usize>, f64) -> Result<()>,
    ) -> Result<()> {
        self.scan_letters(sequence, monitor, &mut visit)
    }

    pub(super) fn scan_letters(
        &self,
        sequence: &[u8],
        monitor: &dyn Monitor,
        visit: &mut dyn FnMut(Range<usize>, f64) -> Result<()>,
    ) -> Result<()> {
        self.check()?;
        if self.frame.is_positional && self.step() > 1 {
            return Err(Error::Usage(format!(
                "the model compares position by position, so a scan would miss the sites between its \
                 steps; train with {}, or score every position with {}",
                KERNEL.to(self.model.kernel_without_positions()?),
                STEP.to(1)
            )));
        }
        let (width, step, count) = (self.frame.width, self.step(), self.windows(sequence.len()));
        self.frame.doubt(width, monitor)?;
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
                    let start = first * step + start + self.margin();
                    visit(start..start + step, score)?;
                }
            }
        }
        Ok(())
    }

    /// The bases of a window before its central ones.
    pub(super) fn margin(&self) -> usize {
        (self.frame.width - self.step()) / 2
    }

    pub(super) fn windows(&self, length: usize) -> usize {
        length.checked_sub(self.frame.width).map_or(0, |spare| spare / self.step() + 1)
    }

    /// The start and the score of each window that holds only known letters.
    fn score(&self, piece: &[u8], monitor: &dyn Monitor) -> Result<Vec<(usize, f64)>> {
        let (width, mut starts, mut from) = (self.frame.width, Vec::new(), 0_usize);
        for run in piece.split(|&letter| !self.frame.knows(letter)) {
            let end = (from + run.len() + 1).saturating_sub(width);
            starts.extend((from.next_multiple_of(self.step())..end).step_by(self.step()));
            from += run.len() + 1;
        }
        if starts.is_empty() {
            return Ok(Vec::new());
        }
        let windows = Dataset::from_windows(piece, width, &starts)?;
        Ok(starts.into_iter().zip(self.scorer.scores(&windows, monitor)?).collect())
    }
}
