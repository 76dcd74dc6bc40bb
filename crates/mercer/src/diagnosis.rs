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

impl Model {
    /// The margin, the support vectors that are free and at the bound, the training records by
    /// their slack, and the reasons to doubt the fit. It needs no data, but the model must know its
    /// [training](Self::training).
    ///
    /// ```
    /// use mercer::{Dataset, Silent, Trainer};
    ///
    /// let texts = ["wheat", "wheat", "wheat", "crude", "crude", "crude", "wheat"];
    /// let labels = ["grain", "grain", "grain", "oil", "oil", "oil", "oil"];
    /// let data = Dataset::from_documents(texts).with_labels(labels)?;
    /// let model = Trainer::new().c(10.0).fit(&data, &Silent)?;
    /// let diagnosis = model.diagnose()?;
    /// assert_eq!(diagnosis.records.misclassified, 1);
    /// let first = model.suspects(&diagnosis).next().unwrap();
    /// assert_eq!((first.id, first.looks_like), ("7", Some("grain")));
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn diagnose(&self) -> Result<Diagnosis> {
        let training = self.training().ok_or_else(|| {
            Error::usage("a reduced model, or one from another program, has no fit to diagnose")
        })?;
        let inspector = Inspector::new(self.rule, &training.class_sizes, training.records);
        let inspector = inspector.task(self.task);
        // Where the bound is not known, a slack still tells that it is reached.
        let c =
            training.c().unwrap_or(if self.task == Task::OneClass { 1.0 } else { f64::INFINITY });
        let inspector = training.tolerance.into_iter().fold(inspector, Inspector::tolerance);
        let inspector = training.profile.into_iter().fold(inspector, Inspector::profile);
        let given = self.given_labels();
        let bound = |output: usize, vector: usize| {
            // A label's weight counts only for the records that have it.
            let class = match self.is_multi_label() {
                true => given[vector].contains(&output).then_some(output),
                false => Some(self.labels[vector]),
            };
            c * class.map_or(1.0, |class| training.class_weights[class])
        };
        Ok(inspector.diagnose(&self.expansion, &self.slacks, &bound)?)
    }

    /// The suspects of this model's [`diagnose`](Self::diagnose) by name, the likeliest first.
    pub fn suspects<'a>(&'a self, diagnosis: &'a Diagnosis) -> impl Iterator<Item = Suspect<'a>> {
        let given = self.given_labels();
        let name = |class: Option<usize>| Some(self.classes.get(class?)?.as_str());
        diagnosis.suspects.iter().filter_map(move |suspect| {
            let own = given.get(suspect.index)?;
            let (label, looks_like) = match (self.is_multi_label(), suspect.looks_like) {
                (true, Some(label)) if own.contains(&label) => (Some(label), None),
                (true, lacking) => (None, lacking),
                (false, instead) => (own.first().copied(), instead),
            };
            let (label, looks_like) = (name(label), name(looks_like));
            Some(Suspect { id: &self.ids[suspect.index], label, looks_like, doubt: suspect.doubt })
        })
    }

    /// Each support vector's class. Of its labels, only those that it supports are known.
    pub(crate) fn given_labels(&self) -> Vec<Vec<usize>> {
        if !self.is_multi_label() {
            return self.labels.iter().map(|&class| vec![class]).collect();
        }
        let mut given = vec![Vec::new(); self.ids.len()];
        for (label, output) in self.expansion.outputs().enumerate() {
            let terms = output.indices.iter().zip(output.coefficients);
            terms.filter(|term| *term.1 > 0.0).for_each(|(&vector, _)| given[vector].push(label));
        }
        given
    }
}
