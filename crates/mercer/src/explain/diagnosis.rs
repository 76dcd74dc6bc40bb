//! What a model's own coefficients say of it.

use mercer_select::{Diagnosis, Inspector};

use crate::{Error, Model, Result, Task};

/// A training record that may be mislabelled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect<'a> {
    /// The record's id.
    pub id: &'a str,
    /// The class or label that is in doubt. `None` if the doubt is about a label that it lacks.
    pub label: Option<&'a str>,
    /// The class that it looks like, or the label that it seems to lack, if there is one.
    pub looks_like: Option<&'a str>,
    /// About how far on the wrong side it would be had it been left out, as a decision value.
    pub doubt: f64,
}

impl<'a> Suspect<'a> {
    /// Names what was `found` of a record that has the `own` ones of these classes.
    pub(crate) fn new(
        id: &'a str,
        own: &[usize],
        found: &mercer_select::Suspect,
        classes: &'a [String],
        is_multi_label: bool,
    ) -> Self {
        let (label, looks_like) = match (is_multi_label, found.looks_like) {
            (true, Some(label)) if own.contains(&label) => (Some(label), None),
            (true, lacking) => (None, lacking),
            (false, instead) => (own.first().copied(), instead),
        };
        let name = |class: Option<usize>| Some(classes.get(class?)?.as_str());
        Self { id, label: name(label), looks_like: name(looks_like), doubt: found.doubt }
    }
}

pub(super) fn diagnose(model: &Model) -> Result<Diagnosis> {
    let training = model.training().ok_or_else(|| {
        Error::usage("a reduced model, or one from another program, has no fit to diagnose")
    })?;
    let inspector = Inspector::new(model.rule, &training.class_sizes, training.records);
    let inspector = inspector.task(model.task).counterexamples(&training.counterexamples);
    let inspector = inspector.loss(training.formulation.loss());
    // Where the bound is not known, a slack still tells that it is reached.
    let c = training.c().unwrap_or(if model.task == Task::OneClass { 1.0 } else { f64::INFINITY });
    let inspector = training.tolerance.into_iter().fold(inspector, Inspector::tolerance);
    let inspector = training.profile.into_iter().fold(inspector, Inspector::profile);
    let given = model.given_labels();
    let bound = |output: usize, vector: usize| {
        // A label's weight counts only for the records that have it.
        let class = match model.is_multi_label() {
            true => given[vector].contains(&output).then_some(output),
            false => Some(model.labels[vector]),
        };
        c * class.map_or(1.0, |class| training.class_weights[class])
    };
    Ok(inspector.diagnose(&model.expansion, &model.slacks, &bound)?)
}
