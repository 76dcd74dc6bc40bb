//! The sum of a kernel on each field, for records with several kinds of column.

use std::ops::{ControlFlow, Deref};

use mercer_data::messages::excerpt;
use mercer_gram::statistics::{mean, sort_down};
use mercer_gram::{Event, Expansion, Gram, Monitor, Silent, Sum, WarningKind};

use super::samples::{AnyFitted, OnCross, OnGram, wrong_kind};
use super::{KernelSpec, Scorer, decision_values};
use crate::{Dataset, Error, Kind, Result};

/// A field's kernel, whose terms have its weight in theirs.
pub(crate) struct Field<K> {
    /// The column's name; empty for the numbers and categories.
    pub name: String,
    /// Its share of the variance of the sum.
    pub share: f64,
    pub kernel: K,
    /// For each output, the mean and the standard deviation of the field's own decision value among
    /// the support vectors. A model of text no longer has them to ask.
    pub usual: Vec<[f64; 2]>,
}

pub(crate) struct Fields<K> {
    pub all: Vec<Field<K>>,
    /// `auto`, as no one sum names the kernels of several fields.
    spec: KernelSpec,
}

/// A field, as a message names it.
pub(super) fn title(name: &str) -> String {
    if name.is_empty() { "numbers and categories".into() } else { format!("`{}`", excerpt(name)) }
}

/// An empty cell is no fault where other fields speak for the record.
pub(crate) fn allowing_gaps(monitor: &dyn Monitor) -> impl Monitor {
    move |event: &Event<'_>| match event {
        Event::Warning(warning) if warning.kind == WarningKind::NoFeatures => {
            ControlFlow::Continue(())
        }
        _ => monitor.event(event),
    }
}

impl<K: Deref<Target = dyn AnyFitted>> Field<K> {
    /// This field of the records.
    pub fn of(&self, data: &Dataset) -> Result<Dataset> {
        data.field(&self.name).ok_or_else(|| wrong_kind(data, Kind::Fields))
    }

    /// [`usual`](Self::usual) for these records.
    pub fn moments(&self, data: &Dataset, expansion: &Expansion) -> Result<Vec<[f64; 2]>> {
        let (scorer, outputs) = (self.kernel.scorer(expansion)?, expansion.outputs().len());
        let values = decision_values(&scorer, &self.of(data)?, false, &Silent)?;
        let moments = |output| {
            let own = || values.iter().skip(output).step_by(outputs);
            let centre = mean(own().copied()).unwrap_or(0.0);
            [centre, mean(own().map(|value| (value - centre).powi(2))).unwrap_or(0.0).sqrt()]
        };
        Ok((0..outputs).map(moments).collect())
    }
}

impl<K: Deref<Target = dyn AnyFitted>> Fields<K> {
    /// There must be at least one.
    pub fn new(all: Vec<Field<K>>) -> Self {
        Self { all, spec: KernelSpec::auto() }
    }

    /// The same fields with other kernels.
    pub fn map(&self, new: impl Fn(&K) -> Result<K>) -> Result<Self> {
        let field = |Field { name, share, kernel, usual }: &Field<K>| {
            Ok(Field {
                name: name.clone(),
                share: *share,
                kernel: new(kernel)?,
                usual: usual.clone(),
            })
        };
        self.all.iter().map(field).collect::<Result<_>>().map(Self::new)
    }

    /// Each field's share and its kernel, the largest first.
    pub fn summary(&self) -> Vec<String> {
        let mut all = Vec::from_iter(&self.all);
        sort_down(&mut all, |field| field.share);
        let describe = |Field { name, share, kernel, .. }: &Field<K>| {
            format!("{}: {:.0}% of the weight, as {}", title(name), 100.0 * share, kernel.spec())
        };
        all.into_iter().map(describe).collect()
    }

    /// Borrows the matrices of the fields after those that are `lent` already.
    fn lend_rest(
        &self,
        lent: &[&dyn Gram],
        new: Option<&Dataset>,
        visit: OnGram<'_>,
    ) -> Result<()> {
        let Some(next) = self.all.get(lent.len()) else {
            return visit(&Sum::new(lent.iter().map(|&gram| (1.0, gram)))?);
        };
        let own = new.map(|data| next.of(data)).transpose()?;
        next.kernel.lend_gram(own.as_ref(), &mut |gram| {
            self.lend_rest(&[lent, &[gram]].concat(), new, visit)
        })
    }
}

impl<K: Deref<Target = dyn AnyFitted> + Sync> AnyFitted for Fields<K> {
    fn kind(&self) -> Kind {
        Kind::Fields
    }

    fn spec(&self) -> &KernelSpec {
        &self.spec
    }

    fn size(&self) -> usize {
        self.all[0].kernel.size()
    }

    fn gram<'a>(&'a self, data: &'a Dataset, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        let grams = self.all.iter().map(|own| own.kernel.gram(data, &allowing_gaps(monitor)));
        let mut grams = grams.collect::<Result<Vec<_>>>()?;
        Ok(match grams.len() {
            1 => grams.remove(0),
            _ => Box::new(Sum::new(grams.into_iter().map(|gram| (1.0, gram)))?),
        })
    }

    fn lend_gram(&self, new: Option<&Dataset>, visit: OnGram<'_>) -> Result<()> {
        self.lend_rest(&[], new, visit)
    }

    fn lend_cross(&self, _: &Dataset, _: &dyn Monitor, _: OnCross<'_>) -> Result<()> {
        Err(Error::usage(format!("this takes one kind of column, not {}", Kind::Fields)))
    }

    fn scorer<'a>(&'a self, expansion: &'a Expansion) -> Result<Scorer<'a>> {
        let scorers = self.all.iter().map(|field| field.kernel.scorer(expansion));
        let scorers = scorers.collect::<Result<Vec<_>>>()?;
        let biases = Vec::from_iter(expansion.outputs().map(|output| output.bias));
        Ok(Box::new(move |data, starts_file, monitor, sink| {
            let (mut sums, monitor) = (biases.repeat(data.len()), &allowing_gaps(monitor));
            for (field, scorer) in self.all.iter().zip(&scorers) {
                let values = decision_values(scorer, &field.of(data)?, starts_file, monitor)?;
                let own = values.iter().zip(biases.iter().cycle());
                sums.iter_mut().zip(own).for_each(|(sum, (value, bias))| *sum += value - bias);
            }
            sink(&sums)
        }))
    }
}
