//! A small sample of the Gram matrix, to look at.

use std::borrow::Borrow;
use std::cmp::Reverse;

use mercer_gram::Silent;

use crate::space::{Basis, Encoder, Space};
use crate::{Dataset, Model, Result, Review};

const MOST_RECORDS: usize = 240;
const MOST_CLASSES: usize = 20;

/// The kernel's values among at most 240 records, shared evenly among the 20 largest classes.
/// Records with several labels or none are passed over.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Similarity {
    /// Each record's place in [`Model::classes`].
    pub classes: Vec<usize>,
    /// The square matrix, row by row.
    pub entries: Vec<f64>,
}

impl Model {
    /// How alike the support vectors are. A precomputed model does not know.
    pub fn similarity(&self) -> Result<Option<Similarity>> {
        Similarity::new(self, None, &mut self.given_labels().into_iter())
    }
}

impl Review<'_> {
    /// How alike the records are to the model's kernel, unless that is precomputed.
    pub fn similarity(&self) -> Result<Option<Similarity>> {
        Similarity::new(self.model, Some(&self.data), &mut self.truths())
    }
}

impl Similarity {
    fn new(
        model: &Model,
        data: Option<&Dataset>,
        labels: &mut dyn Iterator<Item = Vec<usize>>,
    ) -> Result<Option<Self>> {
        let (classes, records): (Vec<_>, Vec<_>) = sample(model.classes.len(), labels).unzip();
        let entries = match &model.basis {
            _ if records.len() < 2 => return Ok(None),
            Basis::Sequences(space) => square(space, data, &records)?,
            Basis::Terms(space) => square(space, data, &records)?,
            Basis::Strings(space) => square(space, data, &records)?,
            Basis::Nodes(space) => square(space, data, &records)?,
            Basis::Vectors(space) => square(space, data, &records)?,
            Basis::Precomputed(_) => return Ok(None),
        };
        Ok(Some(Self { classes, entries }))
    }
}

/// Pairs of class and record, spread evenly over each class's records.
fn sample(
    classes: usize,
    labels: &mut dyn Iterator<Item = Vec<usize>>,
) -> impl Iterator<Item = (usize, usize)> {
    let mut groups: Vec<_> = (0..classes).map(|class| (class, Vec::new())).collect();
    for (record, own) in labels.enumerate() {
        if let [class] = own[..]
            && class < classes
        {
            groups[class].1.push(record);
        }
    }
    groups.retain(|(_, members)| !members.is_empty());
    groups.sort_by_key(|(_, members)| Reverse(members.len()));
    groups.truncate(MOST_CLASSES);
    let share = MOST_RECORDS / groups.len().max(1);
    groups.into_iter().flat_map(move |(class, members)| {
        let count = share.min(members.len());
        (0..count).map(move |i| (class, members[i * members.len() / count]))
    })
}

/// The entries among some of the new records, or else of the space's own samples.
fn square<E: Encoder>(
    space: &Space<E>,
    data: Option<&Dataset>,
    some: &[usize],
) -> Result<Vec<f64>> {
    let new = data.map(|data| space.encode(data, false, &Silent)).transpose()?;
    let samples: &E::Samples = new.as_deref().unwrap_or(space.samples.borrow());
    let gram = space.built.kernel.gram(samples, &Silent)?;
    let mut entries = vec![0.0; some.len() * some.len()];
    let all = Vec::from_iter(0..some.len());
    match gram.restrict(some)? {
        Some(few) => few.block(&all, &all, &mut entries)?,
        None => gram.block(some, some, &mut entries)?,
    }
    Ok(entries)
}
