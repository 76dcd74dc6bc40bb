//! Linear models whose support vectors are their vectors of weights.

use mercer_data::Vectors;
use mercer_gram::{Expansion, check_length};
use mercer_multiclass::Rule;

use super::features::numbers_of;
use crate::encode::{Coding, Fold};
use crate::kernel::{FittedKernel, KernelSettings, Summed, Term, no_scale};
use crate::model::DIRECTIONS;
use crate::{Dataset, Model, Result, Scaling, Silent, Strategy, Task};

impl Model {
    /// The model that scores `w·x + b`, where each of the `planes` is a `w`. Two `classes` have one,
    /// and more have one each, against the rest. With no classes it is a regression.
    pub fn from_planes(planes: &Dataset, biases: &[f64], classes: Vec<String>) -> Result<Self> {
        let (task, classes) = match classes.is_empty() {
            true => (Task::Svr, DIRECTIONS.map(String::from).into()),
            false => (Task::Svc, classes),
        };
        let rule = Rule::new(Strategy::OneVsRest, classes.len())?;
        check_length("the list of planes", planes.len(), rule.outputs())?;
        check_length("the list of biases", biases.len(), rule.outputs())?;
        let settings = KernelSettings { scaling: Some(Scaling::None), ..Default::default() };
        let fold = Fold::whole(planes, None);
        let kernel = settings.with_spec("linear".parse()?).fit(&fold, &Silent)?;
        let mut expansion = Expansion::new(biases.len());
        biases.iter().enumerate().try_for_each(|(at, &bias)| expansion.push([(at, 1.0)], bias))?;
        let labels = (0..biases.len()).map(|output| rule.sides(output).1).collect();
        Ok(Self::new(kernel, expansion, task, rule, classes, planes.ids().collect(), labels))
    }
}

/// A model of the rows of [`Model::features`], whose support vectors are the vectors of weights.
///
/// One-vs-rest becomes one-vs-one, where a pair's value is the difference of its classes' scores.
/// The best class wins all its pairs, and so the vote. Probabilities cannot follow.
pub(super) fn as_planes(model: &Model, Summed { fitted, weights, .. }: &Summed) -> Result<Model> {
    // The features carry the root of the kernel's weight.
    let root = fitted.spec.terms.iter().map(Term::weight).sum::<f64>().sqrt();
    let mut planes = vec![Vec::new(); weights.units.len()];
    for term in 0..weights.shares.rows() {
        weights.of_term(term).for_each(|(at, w)| planes[at].push((term as u64 + 1, w / root)));
    }
    let mut rows = Vectors::default();
    planes.into_iter().for_each(|plane| rows.push(plane));
    let encoded = Coding::of_plain_rows(rows)?;
    let kernel = FittedKernel::on_vectors(&"linear".parse()?, encoded, &no_scale)?;

    let biases = Vec::from_iter(model.expansion.outputs().map(|output| output.bias));
    let (mut rule, mut expansion) = (model.rule, Expansion::new(biases.len()));
    if model.multiclass() == Some(Strategy::OneVsRest) && model.calibration.is_none() {
        rule = Rule::new(Strategy::OneVsOne, rule.classes())?;
        for (earlier, later) in (0..rule.outputs()).map(|pair| rule.sides(pair)) {
            let earlier = earlier.unwrap_or(0);
            expansion.push([(earlier, -1.0), (later, 1.0)], biases[later] - biases[earlier])?;
        }
    } else {
        biases.iter().enumerate().try_for_each(|(at, &bias)| expansion.push([(at, 1.0)], bias))?;
    }
    let numbers = numbers_of(&model.classes, model.is_multi_label());
    let classes = numbers.iter().map(f64::to_string).collect();
    let labels = (0..biases.len()).map(|output| model.rule.sides(output).1).collect();
    let ids = biases.iter().map(|_| "").collect();
    let planes = Model::new(kernel, expansion, model.task, rule, classes, ids, labels);
    Ok(Model { calibration: model.calibration.clone(), threshold: model.threshold, ..planes })
}
