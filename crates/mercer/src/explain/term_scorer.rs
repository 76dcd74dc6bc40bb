//! Scores under a sum of kernels, where each term goes its own quickest way.

use std::borrow::Cow;

use mercer_gram::Expansion;
use mercer_kernels::string::NearCopies;
use mercer_kernels::{Kernel, Predictor, Primal};
use mercer_seq::Sequences;

use crate::encode::Letters;
use crate::kernel::{Fitted, SequenceKernel, Sink};
use crate::{Monitor, Result, Silent};

/// The most bytes of one term's tables.
pub(super) const BUDGET: u64 = 512 << 20;
/// The most decision values that are held at once.
const MOST_VALUES: usize = 1 << 23;

/// Some terms of a kernel, with support vectors and their coefficients.
pub(super) struct TermScorer<'a> {
    support: Cow<'a, Sequences>,
    expansion: Cow<'a, Expansion>,
    pub terms: Vec<Summand>,
}

pub(super) struct Summand {
    /// Its place among the terms of the kernel.
    pub place: usize,
    weight: f64,
    pub kernel: Box<dyn Kernel<Sequences>>,
    route: Route,
}

enum Route {
    Primal(Box<dyn Primal<Sequences>>),
    /// The primal forms of all outputs do not fit in memory together.
    InTurns,
    /// A sequence that is a [near copy](NearCopies) of the one before costs only the words in which
    /// it differs.
    Dual,
}

impl Summand {
    /// Whether its time does not grow with the number of support vectors.
    pub fn is_primal(&self) -> bool {
        !matches!(self.route, Route::Dual)
    }
}

impl<'a> TermScorer<'a> {
    /// Takes the terms whose places are `wanted`.
    pub fn new(
        fitted: &Fitted<Letters>,
        wanted: &dyn Fn(usize) -> bool,
        support: Cow<'a, Sequences>,
        expansion: Cow<'a, Expansion>,
    ) -> Result<Self> {
        let (outputs, mut first) = (expansion.outputs().len(), Expansion::new(support.len()));
        for output in expansion.outputs().take(1) {
            first.push(output.indices.iter().copied().zip(output.coefficients.to_vec()), 0.0)?;
        }
        let mut terms = Vec::new();
        for (place, (weight, term)) in fitted.terms()?.into_iter().enumerate() {
            if !wanted(place) {
                continue;
            }
            let kernel: Box<dyn Kernel<Sequences>> = match term {
                SequenceKernel::Words(kernel) => Box::new(NearCopies(*kernel)),
                SequenceKernel::Mapped(kernel) => kernel,
                SequenceKernel::Other(kernel) => kernel,
            };
            let primal = |expansion| kernel.primal(&support, expansion, BUDGET);
            // With more outputs than support vectors, one primal form for each would not repay.
            let route = match if outputs <= support.len() { primal(&expansion)? } else { None } {
                Some(primal) => Route::Primal(primal),
                None if outputs > 1 && primal(&first)?.is_some() => Route::InTurns,
                None => Route::Dual,
            };
            terms.push(Summand { place, weight, kernel, route });
        }
        Ok(Self { support, expansion, terms })
    }

    pub fn is_primal(&self) -> bool {
        self.terms.iter().all(Summand::is_primal)
    }

    /// How many letters to score at once, so that it takes well under a second.
    pub fn batch(&self) -> usize {
        let letters = if self.is_primal() { 1 } else { self.support.total_letters().max(1) };
        ((1 << 33) / letters as u64).clamp(1 << 12, 1 << 20) as usize
    }

    /// For each sequence in turn, the sum of the terms for each output, with its bias.
    pub fn values(&self, x: &Sequences) -> Result<Vec<f64>> {
        self.values_of_all(x, &Silent)
    }

    /// Shows the same to `sink`, some whole sequences at a time.
    pub fn for_each_chunk(
        &self,
        x: &Sequences,
        monitor: &dyn Monitor,
        sink: Sink<'_>,
    ) -> Result<()> {
        let most = (MOST_VALUES / self.expansion.outputs().len()).max(1);
        if x.len() <= most {
            return sink(&self.values_of_all(x, monitor)?);
        }
        Vec::from_iter(0..x.len())
            .chunks(most)
            .try_for_each(|some| sink(&self.values_of_all(&x.select(some)?, monitor)?))
    }

    fn values_of_all(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let mut values = self.biases().repeat(x.len());
        for term in &self.terms {
            let mut rest = values.iter_mut();
            self.sums(term, x, monitor, &mut |sums| {
                sums.iter().zip(&mut rest).for_each(|(sum, value)| *value += sum);
                Ok(())
            })?;
        }
        Ok(values)
    }

    pub fn biases(&self) -> Vec<f64> {
        self.expansion.outputs().map(|output| output.bias).collect()
    }

    /// Shows `sink` what one term adds to each output, for some whole sequences at a time.
    pub fn sums(
        &self,
        term: &Summand,
        x: &Sequences,
        monitor: &dyn Monitor,
        sink: Sink<'_>,
    ) -> Result<()> {
        let biases = self.biases();
        let budget = match &term.route {
            Route::Primal(primal) => {
                let mut sums = vec![0.0; x.len() * biases.len()];
                primal.sums(x, monitor, &mut sums)?;
                sums.iter_mut().for_each(|sum| *sum *= term.weight);
                return sink(&sums);
            }
            Route::InTurns => BUDGET,
            Route::Dual => 0,
        };
        let predictor =
            Predictor::with_budget(&*term.kernel, &self.support, &self.expansion, budget)?;
        predictor.for_each_chunk(x, monitor, |values| {
            let values = values.iter().zip(biases.iter().cycle());
            sink(&Vec::from_iter(values.map(|(value, bias)| term.weight * (value - bias))))
        })
    }
}
