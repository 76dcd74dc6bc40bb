//! Explicit feature vectors.

use mercer_data::{Dataset, Kind, Labels, Texts, number};
use mercer_seq::Sequences;
use sprs::CsMat;

use crate::encode::{Letters, Terms};
use crate::kernel::{
    Fitted, FittedKernel, Formula, Mapped, MatrixColumns, SequenceKernel, Summed, Term,
};
use crate::{Error, KernelSpec, Monitor, Result};

/// Whether the kernel was fitted to the very records whose features are asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Records {
    Own,
    New,
}

/// Explicit feature vectors, with the names of their columns.
#[derive(Clone, Debug)]
pub struct Features {
    matrix: CsMat<f64>,
    names: Texts,
    class_numbers: Vec<f64>,
}

impl Features {
    pub(super) fn new(
        kernel: &FittedKernel,
        data: &Dataset,
        fit: Records,
        classes: &[String],
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let (spec, is_new) = (kernel.spec(), fit == Records::New);
        let polynomial = match spec.formula() {
            Some((weight, Formula::Polynomial(kernel))) => Some((weight, kernel)),
            _ => None,
        };
        let is_mapped = polynomial.is_some() || spec.is_linear();
        let (mut matrix, mut names) = match kernel {
            FittedKernel::Sequences(fitted) => {
                let x = fitted.encode(data, is_new, monitor)?;
                string_features(fitted, &x, is_new.then_some(&*fitted.samples), monitor)?
            }
            FittedKernel::Vectors(fitted) if is_mapped => {
                let x = fitted.encode(data, is_new, monitor)?;
                (x.to_matrix(fitted.encoder.width()), fitted.encoder.names().collect())
            }
            FittedKernel::Summed(Summed { fitted, .. }) => {
                term_features(fitted, data, fit, monitor)?
            }
            FittedKernel::Terms(fitted) if is_mapped => term_features(fitted, data, fit, monitor)?,
            FittedKernel::Precomputed(_) => return Err(MatrixColumns::has_no_kernel()),
            _ => return Err(no_map(spec)),
        };
        if let Some((weight, kernel)) = polynomial {
            let map = kernel.feature_map(names.len())?;
            // A bare number could not be told from the constant 1.
            let spell = |name: &str| match number(name) {
                Some(_) => format!("x{name}"),
                None => name.to_owned(),
            };
            names = map.names(&Vec::from_iter(names.iter().map(spell)))?.into_iter().collect();
            matrix = map.transform(&matrix)?;
            matrix.scale(weight.sqrt());
        } else if spec.is_linear() {
            matrix.scale(spec.terms.iter().map(Term::weight).sum::<f64>().sqrt());
        }
        let numbers = numbers_of(classes, data.labels().is_some_and(Labels::is_multi_label));
        let places = data.labels().map_or(Vec::new(), |labels| labels.places_in(classes));
        let class_numbers =
            places.iter().map(|place| place.map_or(0.0, |at| numbers[at])).collect();
        Ok(Self { matrix, names, class_numbers })
    }

    /// A row for each record.
    pub fn matrix(&self) -> &CsMat<f64> {
        &self.matrix
    }

    /// The name of each column. In a sum, it begins with the number of its term, as in `2:ACG`.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter()
    }

    /// A number for each of the dataset's [classes](crate::Labels::classes), for programs that take
    /// no names: their own if all are numbers, else −1 and 1 for two, else 1, 2, 3, …. A model's
    /// features go by the model's classes, and have 0 for any other.
    pub fn class_numbers(&self) -> &[f64] {
        &self.class_numbers
    }
}

/// See [`Features::class_numbers`].
pub(super) fn numbers_of(classes: &[String], is_multi_label: bool) -> Vec<f64> {
    let own: Option<Vec<f64>> = classes.iter().map(|name| number(name)).collect();
    own.unwrap_or_else(|| match classes.len() {
        2 if !is_multi_label => vec![-1.0, 1.0],
        count => (1..=count).map(|number| number as f64).collect(),
    })
}

fn term_features(
    fitted: &Fitted<Terms>,
    data: &Dataset,
    fit: Records,
    monitor: &dyn Monitor,
) -> Result<(CsMat<f64>, Texts)> {
    let x = match fit {
        Records::Own => CsMat::clone(&fitted.samples),
        Records::New => fitted.encode(data, true, monitor)?.into_owned(),
    };
    Ok((x, fitted.encoder.0.spellings().iter().collect()))
}

/// The features of a sum are those of its terms side by side, each times the root of its weight.
fn string_features(
    fitted: &Fitted<Letters>,
    x: &Sequences,
    reference: Option<&Sequences>,
    monitor: &dyn Monitor,
) -> Result<(CsMat<f64>, Texts)> {
    let terms = fitted.terms()?;
    let (mut parts, mut names) = (Vec::new(), Texts::default());
    for (number, (weight, kernel)) in (1..).zip(&terms) {
        let features = match kernel {
            SequenceKernel::Words(kernel) => kernel.map(x, reference, monitor)?,
            SequenceKernel::Mapped(kernel) => kernel.map(x, reference, monitor)?,
            SequenceKernel::Other(_) => {
                let reason = "it has no explicit feature map; `spectrum` has one";
                return Err(fitted.spec.terms[number - 1].error(reason));
            }
        };
        let prefix = if terms.len() > 1 { format!("{number}:") } else { String::new() };
        features.names().for_each(|name| names.push_display(format_args!("{prefix}{name}")));
        let mut part = features.into_matrix();
        part.scale(weight.sqrt());
        parts.push(part);
    }
    let matrix = match parts.len() {
        1 => parts.remove(0),
        _ => sprs::hstack(&parts.iter().map(CsMat::view).collect::<Vec<_>>()).into_csr(),
    };
    Ok((matrix, names))
}

fn no_map(spec: &KernelSpec) -> Error {
    let other = if spec.kinds() == [Kind::Nodes] {
        "`mercer gram` writes its matrix"
    } else {
        "`linear` and `poly` have one"
    };
    Error::usage(format!("kernel {spec} has no explicit feature map; {other}"))
}
