//! A model as other programs read it.

use std::collections::{BTreeMap, HashSet};

use mercer_io::svm_model::{Sample, SvmModel};
use mercer_kernels::Samples;
use mercer_kernels::vector::Vectors as _;
use mercer_multiclass::Strategy;
use sprs::CsMat;

use super::Model;
use super::svm::{Pairs, TASKS, VECTOR_KERNELS, column};
use crate::kernel::Term;
use crate::labels::number;
use crate::space::{Basis, Space};
use crate::words::{excerpt, some_of};
use crate::{Error, Result, Scaling};

/// How to get rows that LIBSVM can take.
const VIA_FEATURES: &str =
    "write the rows with `mercer features INPUT --kernel linear`, and train on those";

impl Model {
    /// The model as `svm-predict` reads it, or all the reasons why that format cannot hold it.
    ///
    /// ```
    /// use mercer::{Silent, Source, Trainer};
    ///
    /// # let heart = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/heart_scale");
    /// let model = Trainer::new().fit(&Source::files([heart]).read(&Silent)?, &Silent)?;
    /// let mut text = Vec::new();
    /// model.to_libsvm()?.write(&mut text)?;
    /// assert!(text.starts_with(b"svm_type c_svc\nkernel_type rbf\n"));
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn to_libsvm(&self) -> Result<SvmModel> {
        let mut file = SvmModel::default();
        let samples = self.libsvm_samples();
        let lacks = [
            samples.as_ref().err().cloned(),
            set_kernel(&mut file, &self.kernel().terms).err().filter(|_| self.has_vectors()),
            self.libsvm_labels().map(|label| file.label = label).err(),
            self.libsvm_rule().err().map(String::from),
        ];
        let lacks: Vec<_> = lacks.into_iter().flatten().collect();
        let (Ok(samples), []) = (samples, &lacks[..]) else {
            let reasons = lacks.join("; nor for ");
            return Err(Error::data(format!("a LIBSVM model has no place for {reasons}")));
        };
        file.svm_type = TASKS.iter().filter(|one| one.1 == self.task).map(|one| one.0).collect();

        // Each vector is listed under a class. One of a reduced model may serve pairs that its own
        // class is not in; it is then listed again, under the first of the pair.
        let pairs = Pairs::new(self.rule, self.classes.len() == 2);
        let mut listed = BTreeMap::new();
        for ((first, second), output) in pairs.places().zip(self.expansion.outputs()) {
            for (&vector, beta) in output.indices.iter().zip(output.coefficients) {
                let is_second = pairs.place(self.labels[vector]) == second;
                let (own, other) = if is_second { (second, first) } else { (first, second) };
                let empty = || vec![0.0; self.classes.len() - 1];
                listed.entry((own, vector)).or_insert_with(empty)[column(own, other)] +=
                    pairs.sign() * beta;
            }
            file.rho.push(0.0 - pairs.sign() * output.bias);
        }
        if self.task.is_classification() {
            file.nr_sv = vec![0; self.classes.len()];
            listed.keys().for_each(|&(class, _)| file.nr_sv[class] += 1);
        }
        let entry = |((_, vector), own): ((_, usize), _)| (own, samples[vector].clone());
        file.support_vectors = listed.into_iter().map(entry).collect();
        for sigmoid in self.calibration().iter().flat_map(|all| all.sigmoids()) {
            file.prob_a.push(-sigmoid.slope());
            file.prob_b.push(-pairs.sign() * sigmoid.intercept());
        }
        Ok(file)
    }

    /// A row for each support vector of the [`expansion`](Self::expansion), if the model takes
    /// vectors and neither scales nor codes them. Column 0 is feature 1.
    pub fn vectors(&self) -> Option<CsMat<f64>> {
        let Basis::Vectors(Space { encoder, samples, .. }) = &self.basis else { return None };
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

    fn has_vectors(&self) -> bool {
        matches!(self.basis, Basis::Vectors(_) | Basis::Precomputed(_))
    }

    fn libsvm_samples(&self) -> Result<Vec<Sample>, String> {
        let space = match &self.basis {
            Basis::Vectors(space) => space,
            Basis::Precomputed(space) => {
                let record = |&column: &usize| Sample::Vector(vec![(0, (column + 1) as f64)]);
                return Ok(space.columns.iter().map(record).collect());
            }
            _ => {
                return Err(format!(
                    "{} (write their vectors with `mercer features` or their matrix with `mercer \
                     gram`, and train on that)",
                    self.kind()
                ));
            }
        };
        let (coding, features) = (&space.encoder, space.encoder.inputs.features());
        if coding.scaling != Scaling::None {
            return Err(format!("--scale {} ({VIA_FEATURES})", coding.scaling));
        }
        if (0..features.len()).any(|input| coding.categories(input).is_some()) {
            return Err(format!("columns of categories ({VIA_FEATURES})"));
        }
        if let Some(last) = features.last().filter(|&&last| i32::try_from(last).is_err()) {
            return Err(format!("feature {last} (number the features from 1 to {})", i32::MAX));
        }
        let row = |row| space.samples.nonzeros(row).map(|(at, x)| (features[at], x)).collect();
        Ok((0..space.samples.count()).map(row).map(Sample::Vector).collect())
    }

    fn libsvm_labels(&self) -> Result<Vec<i32>, String> {
        let classes = if self.task.is_classification() { &self.classes[..] } else { &[] };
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

    fn libsvm_rule(&self) -> Result<(), &'static str> {
        match self.multiclass() {
            Some(Strategy::OneVsRest) => Err("one-vs-rest (train with --multiclass ovo)"),
            Some(Strategy::MultiLabel) => Err("several labels a record (train a model for each)"),
            _ if self.threshold().is_some() => Err("a threshold (drop --target-precision)"),
            _ => Ok(()),
        }
    }
}

fn set_kernel(file: &mut SvmModel, terms: &[Term]) -> Result<(), String> {
    let refuse = |what: String| Err(what + " (it has linear, poly, rbf, sigmoid and precomputed)");
    let [term] = terms else { return refuse("a sum of kernels".into()) };
    let known = VECTOR_KERNELS.iter().chain(&[("precomputed", "precomputed", &[] as &[&str])]);
    let Some(&(kind, name, keys)) = known.into_iter().find(|one| one.1 == term.entry.name) else {
        return refuse(format!("the kernel `{}`", term.entry.name));
    };
    file.kernel_type = kind.into();
    for (&key, text) in &term.values {
        match (key, number(text)) {
            ("sigma", Some(sigma)) => file.parameters.insert("gamma".into(), 0.5 / (sigma * sigma)),
            (_, Some(value)) if keys.contains(&key) => file.parameters.insert(key.into(), value),
            ("weight", Some(1.0)) => None,
            _ => return Err(format!("{name}:{key}={text} (train without that key)")),
        };
    }
    Ok(())
}
