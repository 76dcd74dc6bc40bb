//! A model as other programs read it.

use std::collections::{BTreeMap, HashSet};

use mercer_data::messages::{excerpt, some_of};
use mercer_data::number;
use mercer_gram::setting::{KERNEL, MULTICLASS, SCALE, TARGET_PRECISION};
use mercer_io::svm_model::{Sample, SvmModel};
use mercer_kernels::Samples;
use mercer_kernels::vector::Vectors as _;
use sprs::CsMat;

use super::planes::as_planes;
use crate::kernel::{Fitted, FittedKernel, Term};
use crate::model::{Model, Pairs, TASKS, column};
use crate::{Error, Kind, Result, Scaling, Strategy};

pub(super) fn to_libsvm(model: &Model) -> Result<SvmModel> {
    if let Some(summed) = model.kernel.summed(&model.expansion)? {
        return to_libsvm(&as_planes(model, &summed)?);
    }
    let mut file = SvmModel::default();
    let samples = samples(model);
    let takes_rows = matches!(model.kind(), Kind::Vectors | Kind::KernelValues);
    let lacks = [
        samples.as_ref().err().cloned(),
        set_kernel(&mut file, &model.kernel().terms).err().filter(|_| takes_rows),
        labels(model).map(|label| file.label = label).err(),
        check_rule(model).err(),
    ];
    let lacks: Vec<_> = lacks.into_iter().flatten().collect();
    let (Ok(samples), []) = (samples, &lacks[..]) else {
        let reasons = lacks.join("; nor for ");
        return Err(Error::data(format!("a LIBSVM model has no place for {reasons}")));
    };
    file.svm_type = TASKS.iter().filter(|one| one.1 == model.task).map(|one| one.0).collect();

    // Each vector is listed under a class. One of a reduced model may serve pairs that its own
    // class is not in; it is then listed again, under the first of the pair.
    let pairs = Pairs { rule: model.rule, is_turned: model.classes.len() == 2 };
    let mut listed = BTreeMap::new();
    for ((first, second), output) in pairs.places().zip(model.expansion.outputs()) {
        for (&vector, beta) in output.indices.iter().zip(output.coefficients) {
            let is_second = pairs.place(model.labels[vector]) == second;
            let (own, other) = if is_second { (second, first) } else { (first, second) };
            let empty = || vec![0.0; model.classes.len() - 1];
            listed.entry((own, vector)).or_insert_with(empty)[column(own, other)] +=
                pairs.sign() * beta;
        }
        file.rho.push(0.0 - pairs.sign() * output.bias);
    }
    if model.task.is_classification() {
        file.nr_sv = vec![0; model.classes.len()];
        listed.keys().for_each(|&(class, _)| file.nr_sv[class] += 1);
    }
    let entry = |((_, vector), own): ((_, usize), _)| (own, samples[vector].clone());
    file.support_vectors = listed.into_iter().map(entry).collect();
    for sigmoid in model.calibration().iter().flat_map(|all| all.sigmoids()) {
        file.prob_a.push(-sigmoid.slope());
        file.prob_b.push(-pairs.sign() * sigmoid.intercept());
    }
    Ok(file)
}

pub(super) fn vectors(model: &Model) -> Option<CsMat<f64>> {
    let Fitted { encoder, samples, .. } = model.on_vectors()?;
    let is_coded = encoder.columns().any(|(_, category)| category.is_some());
    if is_coded || encoder.scaling != Scaling::None {
        return None;
    }
    let column = |&feature: &u64| usize::try_from(feature).ok()?.checked_sub(1);
    let places = encoder.inputs.features().iter().map(column).collect::<Option<Vec<_>>>()?;
    let (starts, mut columns, values) = samples.to_matrix(places.len()).into_raw_storage();
    columns.iter_mut().for_each(|column| *column = places[*column]);
    let shape = (samples.count(), places.last().map_or(0, |last| last + 1));
    Some(CsMat::new(shape, starts, columns, values))
}

fn samples(model: &Model) -> Result<Vec<Sample>, String> {
    let fitted = match &model.kernel {
        FittedKernel::Vectors(fitted) => fitted,
        FittedKernel::Precomputed(fitted) => {
            let record = |&column: &usize| Sample::Vector(vec![(0, (column + 1) as f64)]);
            return Ok(fitted.columns.iter().map(record).collect());
        }
        _ => {
            return Err(format!(
                "{} (write their vectors with `mercer features` or their matrix with `mercer \
                     gram`, and train on that)",
                model.kind()
            ));
        }
    };
    let via_features = format!(
        "write the rows with `mercer features INPUT {}`, and train on those",
        KERNEL.to("linear")
    );
    let (coding, features) = (&fitted.encoder, fitted.encoder.inputs.features());
    if coding.scaling != Scaling::None {
        return Err(format!("{} ({via_features})", SCALE.to(coding.scaling)));
    }
    if (0..features.len()).any(|input| coding.categories(input).is_some()) {
        return Err(format!("columns of categories ({via_features})"));
    }
    if let Some(last) = features.last().filter(|&&last| i32::try_from(last).is_err()) {
        return Err(format!("feature {last} (number the features from 1 to {})", i32::MAX));
    }
    let row = |row| fitted.samples.nonzeros(row).map(|(at, x)| (features[at], x)).collect();
    Ok((0..fitted.samples.count()).map(row).map(Sample::Vector).collect())
}

fn labels(model: &Model) -> Result<Vec<i32>, String> {
    let classes = if model.task.is_classification() { &model.classes[..] } else { &[] };
    let mut seen = HashSet::new();
    let mut whole = |name: &String| {
        let value = number(name).filter(|&value| f64::from(value as i32) == value)?;
        seen.insert(value as i32).then_some(value as i32)
    };
    let values: Vec<_> = classes.iter().map(&mut whole).collect();
    let texts: Vec<_> = classes.iter().zip(&values).filter(|one| one.1.is_none()).collect();
    if !texts.is_empty() {
        let names = texts.iter().map(|(name, _)| format!("`{}`", excerpt(name)));
        let names = some_of(names, texts.len());
        return Err(format!("labels such as {names} (give each class a whole number)"));
    }
    let mut label: Vec<_> = values.into_iter().flatten().collect();
    if label.len() == 2 {
        label.reverse();
    }
    Ok(label)
}

fn check_rule(model: &Model) -> Result<(), String> {
    match model.multiclass() {
        Some(Strategy::OneVsRest) => {
            Err(format!("one-vs-rest (train with {})", MULTICLASS.to("ovo")))
        }
        Some(Strategy::MultiLabel) => {
            Err("several labels a record (train a model for each)".into())
        }
        _ if model.threshold().is_some() => Err(format!("a threshold (drop {TARGET_PRECISION})")),
        _ => Ok(()),
    }
}

fn set_kernel(file: &mut SvmModel, terms: &[Term]) -> Result<(), String> {
    let refuse = |what: String| Err(what + " (it has linear, poly, rbf, sigmoid and precomputed)");
    let [term] = terms else { return refuse("a sum of kernels".into()) };
    let Some((kind, parameters)) = term.kernel.in_libsvm() else {
        return refuse(format!("the kernel `{}`", term.name));
    };
    if term.weight() != 1.0 {
        return Err(format!("{}:weight={} (train without that key)", term.name, term.weight()));
    }
    file.kernel_type = kind.into();
    file.parameters.extend(parameters.into_iter().map(|(key, value)| (key.into(), value)));
    Ok(())
}
