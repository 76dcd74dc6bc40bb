//! Decision values for new samples.

use mercer_gram::{Error, Event, Expansion, Monitor, Output, Result, Silent};

use crate::kernel::check_support;
use crate::parallel::tasks;
use crate::{Kernel, Primal, Samples};

/// The most kernel values or decision values that are held at once.
const CHUNK_ENTRIES: usize = 1 << 22;
/// The most samples between two reports of progress.
const CHUNK_ROWS: usize = 512;
/// The kernel values between two reports, where they are summed as they are computed.
const FUSED_ENTRIES: usize = 1 << 25;
/// Building one output's primal form costs about as much as scoring this many samples without it.
const SAMPLES_FOR_A_PRIMAL: usize = 8;

/// Scores samples with a trained [`Expansion`]: by its primal form where the kernel has one, and
/// else against the support vectors. Make it once and call it for each batch of a stream.
///
/// A [vector](crate::vector) kernel with 1,024 or more support vectors may work in single precision,
/// if the estimated error of a decision value is under 0.001.
pub struct Predictor<'a, S: Samples + ?Sized> {
    kernel: &'a dyn Kernel<S>,
    support: &'a S,
    expansion: &'a Expansion,
    budget: u64,
    primal: Option<Box<dyn Primal<S>>>,
}

impl<'a, S: Samples + ?Sized> Predictor<'a, S> {
    /// Prepares to score, with up to 512 MiB of primal weights.
    pub fn new(
        kernel: &'a dyn Kernel<S>,
        support: &'a S,
        expansion: &'a Expansion,
    ) -> Result<Self> {
        Self::with_budget(kernel, support, expansion, 512 << 20)
    }

    /// Prepares to score, with up to `budget` bytes of primal weights.
    pub fn with_budget(
        kernel: &'a dyn Kernel<S>,
        support: &'a S,
        expansion: &'a Expansion,
        budget: u64,
    ) -> Result<Self> {
        check_support(support, expansion)?;
        // With more outputs than support vectors, the dual form is cheaper.
        let worthwhile = expansion.outputs().len() <= support.count();
        let primal = if worthwhile { kernel.primal(support, expansion, budget)? } else { None };
        Ok(Self { kernel, support, expansion, budget, primal })
    }

    /// Whether it scores by the primal form.
    pub fn is_primal(&self) -> bool {
        self.primal.is_some()
    }

    /// For each sample in turn, one decision value for each output.
    pub fn decision_values(&self, x: &S, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let mut all = Vec::new();
        self.for_each_chunk(x, monitor, |values| {
            all.extend_from_slice(values);
            Ok::<(), Error>(())
        })?;
        Ok(all)
    }

    /// Shows [`decision_values`](Self::decision_values) to `visit` in order, some whole samples at a
    /// time. One-vs-one on a thousand classes has half a million outputs: too many to hold for all.
    pub fn for_each_chunk<E: From<Error>>(
        &self,
        x: &S,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&[f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (count, outputs) = (x.count(), self.expansion.outputs().len());
        if count == 0 || outputs == 0 {
            return Ok(());
        }
        let sums = match &self.primal {
            Some(primal) => {
                let mut sums = vec![0.0; count * outputs];
                primal.sums(x, monitor, &mut sums)?;
                Some(sums)
            }
            None if count >= SAMPLES_FOR_A_PRIMAL * outputs => self.sums_in_turns(x, monitor)?,
            None => None,
        };
        if let Some(mut values) = sums {
            self.add_biases(&mut values);
            return visit(&values);
        }

        let cross = self.kernel.cross(x, self.support, monitor)?;
        let width = self.support.count();
        let fused = cross.fuse(self.expansion)?;
        let fused_rows = (FUSED_ENTRIES / width.max(1) + 1).next_multiple_of(2 * CHUNK_ROWS);
        // Fused rows hold no kernel values.
        let (height, held) = if fused.is_some() { (fused_rows, 0) } else { (CHUNK_ROWS, width) };
        let height = height.min(CHUNK_ENTRIES / held.max(outputs)).clamp(1, count);
        let (mut block, mut values) = (vec![0.0; height * held], vec![0.0; height * outputs]);
        for first in (0..count).step_by(height) {
            monitor.report(Event::progress("predicting", first as f64 / count as f64))?;
            let rows = first..count.min(first + height);
            let values = &mut values[..rows.len() * outputs];
            if let Some(fused) = &fused {
                fused.rows(rows, values)?;
                self.add_biases(values);
            } else {
                cross.rows(rows.clone(), &mut block[..rows.len() * width])?;
                tasks(values.chunks_mut(outputs).enumerate()).try_for_each(|(r, values)| {
                    self.expansion.evaluate(&block[r * width..][..width], values)
                })?;
            }
            visit(values)?;
        }
        Ok(())
    }

    fn add_biases(&self, sums: &mut [f64]) {
        let biases: Vec<f64> = self.expansion.outputs().map(|output| output.bias).collect();
        for sums in sums.chunks_mut(biases.len()) {
            sums.iter_mut().zip(&biases).for_each(|(sum, bias)| *sum += bias);
        }
    }

    /// Builds the primal form of as many outputs at a time as the budget holds, if it holds any.
    fn sums_in_turns(&self, x: &S, monitor: &dyn Monitor) -> Result<Option<Vec<f64>>> {
        let outputs: Vec<Output<'_>> = self.expansion.outputs().collect();
        let (mut all, mut done, mut share) = (Vec::new(), 0, outputs.len() / 2);
        while done < outputs.len() {
            if share == 0 {
                return Ok(None);
            }
            let turn = &outputs[done..outputs.len().min(done + share)];
            let mut part = Expansion::new(self.support.count());
            for output in turn {
                let terms = output.indices.iter().zip(output.coefficients);
                part.push(terms.map(|(&i, &beta)| (i, beta)), 0.0)?;
            }
            let Some(primal) = self.kernel.primal(self.support, &part, self.budget)? else {
                share /= 2;
                continue;
            };
            // The warnings about `x` are the same in every turn.
            let mut sums = vec![0.0; x.count() * turn.len()];
            primal.sums(x, if done == 0 { monitor } else { &Silent }, &mut sums)?;
            all.resize(x.count() * outputs.len(), 0.0);
            for (all, sums) in all.chunks_mut(outputs.len()).zip(sums.chunks(turn.len())) {
                all[done..][..turn.len()].copy_from_slice(sums);
            }
            done += turn.len();
            monitor.report(Event::progress("predicting", done as f64 / outputs.len() as f64))?;
        }
        Ok(Some(all))
    }
}
