//! Models that LIBSVM or LS-GKM trained.

use mercer_data::Vectors;
use mercer_data::messages::excerpt;
use mercer_gram::Expansion;
use mercer_io::Input;
use mercer_io::svm_model::{Sample, SvmModel};
use mercer_multiclass::{Calibration, Platt, Rule, Strategy};
use mercer_seq::Sequences;

use super::{Pairs, TASKS, column};
use crate::encode::{Coding, Letters, usual_lengths};
use crate::kernel::{FittedKernel, KernelSpec, MatrixColumns, no_scale};
use crate::model::{DIRECTIONS, Model, SIDES};
use crate::{Alphabet, Error, Result, Task};

/// The values of `kernel_type`, each with Mercer's name and the keys, which both spell alike.
const VECTOR_KERNELS: [(&str, &str, &[&str]); 4] = [
    ("linear", "linear", &[]),
    ("polynomial", "poly", &["degree", "gamma", "coef0"]),
    ("rbf", "rbf", &["gamma"]),
    ("sigmoid", "sigmoid", &["gamma", "coef0"]),
];

/// LS-GKM's kernels: the name, the filter, whether it is centre-weighted, and whether RBF-wrapped.
/// The last is from the Kundaje laboratory's fork.
const GKM_KERNELS: [(&str, &str, bool, bool); 7] = [
    ("gkm_cnt", "none", false, false),
    ("gkm_estfull", "full", false, false),
    ("gkm_esttrunc", "truncated", false, false),
    ("gkmrbf", "truncated", false, true),
    ("wgkm", "truncated", true, false),
    ("wgkmrbf", "truncated", true, true),
    ("gkm_cnt_rbf", "none", false, true),
];

pub(super) fn read_libsvm(input: Input) -> Result<Model> {
    let name = input.name().to_owned();
    let file = SvmModel::read(input)?;
    translate(&file).map_err(|error| Error::at(&name, 0, error.to_string()))
}

fn translate(file: &SvmModel) -> Result<Model> {
    let Some(&(_, task)) = TASKS.iter().find(|(name, _)| *name == file.svm_type) else {
        return Err(unknown("svm_type", &file.svm_type));
    };
    let (classes, labels) = classes(file, task)?;
    let rule = Rule::new(Strategy::OneVsOne, classes.len())?;
    // Of two classes, the later in sorted order is to be the positive one.
    let is_rising = matches!(file.label[..], [first, second] if first < second);
    let pairs = Pairs { rule, is_turned: file.label.len() <= 2 && !is_rising };

    let mut expansion = Expansion::new(labels.len());
    let mut starts = vec![0];
    file.nr_sv.iter().for_each(|count| starts.push(starts[starts.len() - 1] + count));
    for ((first, second), rho) in pairs.places().zip(&file.rho) {
        let side = |own: usize, other| {
            let members = starts[own]..starts[own + 1];
            members.map(move |at| (at, file.support_vectors[at].0[column(own, other)]))
        };
        let terms: Vec<_> = match task.is_classification() {
            true => side(first, second).chain(side(second, first)).collect(),
            false => file.support_vectors.iter().map(|(own, _)| own[0]).enumerate().collect(),
        };
        let (terms, sign) = (terms.into_iter().filter(|term| term.1 != 0.0), pairs.sign());
        expansion.push(terms.map(|(at, beta)| (at, sign * beta)), 0.0 - sign * rho)?;
    }

    // A sigmoid that falls contradicts its decision function, so such a model has no probabilities.
    let sigmoids = file.prob_a.iter().zip(&file.prob_b);
    let sigmoids = sigmoids.map(|(a, b)| Platt::new(-a, -pairs.sign() * b));
    let sigmoids = sigmoids.collect::<Result<_, _>>().ok().filter(|_| task.is_classification());
    let calibration = sigmoids.and_then(|all| Calibration::new(rule, all).ok());
    let ids = (1..=labels.len()).map(|place| place.to_string()).collect();
    let model = Model::new(kernel(file)?, expansion, task, rule, classes, ids, labels);
    Ok(Model { calibration, ..model })
}

/// The classes, and that of each support vector. More than two keep the file's order, as it
/// decides tied votes.
fn classes(file: &SvmModel, task: Task) -> Result<(Vec<String>, Vec<usize>)> {
    if !task.is_classification() {
        let names = if task.is_regression() { DIRECTIONS } else { SIDES };
        let signs = file.support_vectors.iter().map(|(own, _)| usize::from(own[0] > 0.0));
        return Ok((names.map(String::from).into(), signs.collect()));
    }
    let mut sorted = file.label.clone();
    sorted.sort_unstable();
    if sorted.len() < 2 {
        return Err(Error::data(
            "the model was trained on one class, so it decides nothing; train on two or more, or \
             with `-s 2`",
        ));
    }
    if sorted.windows(2).any(|two| two[0] == two[1]) {
        return Err(Error::data("`label` names a class twice; the file is damaged"));
    }
    let is_turned = sorted.len() == 2 && sorted != file.label;
    let class = |place: usize| if is_turned { 1 - place } else { place };
    let labels = file.nr_sv.iter().enumerate();
    let labels = labels.flat_map(|(place, &count)| std::iter::repeat_n(class(place), count));
    let order = if is_turned { &sorted } else { &file.label };
    Ok((order.iter().map(i32::to_string).collect(), labels.collect()))
}

fn kernel(file: &SvmModel) -> Result<FittedKernel> {
    let kind = file.kernel_type.as_str();
    if let Some(&(_, name, keys)) = VECTOR_KERNELS.iter().find(|kernel| kernel.0 == kind) {
        let pairs = keys.iter().map(|key| Ok(format!("{key}={}", parameter(file, key)?)));
        let spec = format!("{name}:{}", pairs.collect::<Result<Vec<_>>>()?.join(",")).parse()?;
        let mut rows = Vectors::default();
        vectors(file)?.into_iter().for_each(|row| rows.push(row.iter().copied()));
        return FittedKernel::on_vectors(&spec, Coding::of_plain_rows(rows)?, &no_scale);
    }
    if kind == "precomputed" {
        return precomputed(file).map(FittedKernel::Precomputed);
    }
    let spec = gkm(file)?;
    let letters = file.support_vectors.iter().map(|(_, sample)| match sample {
        Sample::Sequence(letters) => Ok(letters),
        _ => Err(misfit(file, "a sequence")),
    });
    let samples: Sequences = letters.collect::<Result<Vec<_>>>()?.into_iter().collect();
    if samples.is_empty() {
        return Err(Error::data("the model has no support vectors; train it again"));
    }
    let encoder = Letters { alphabet: Alphabet::dna(), lengths: usual_lengths(&samples) };
    FittedKernel::on_sequences(&spec, (encoder.into(), samples.into()))
}

/// LS-GKM reads every other letter as A.
fn gkm(file: &SvmModel) -> Result<KernelSpec> {
    let known = GKM_KERNELS.iter().find(|kernel| kernel.0 == file.kernel_type);
    let Some(&(_, filter, is_weighted, is_wrapped)) = known else {
        return Err(unknown("kernel_type", &file.kernel_type));
    };
    let strands = if file.parameters.get("norc").is_some_and(|&norc| norc != 0.0) { 1 } else { 2 };
    let mut spec = format!("gkm:filter={filter},strands={strands},unknown=A");
    let keys = [
        ("l", "L", true),
        ("k", "k", true),
        ("d", "d", true),
        ("centre", "H", is_weighted),
        ("peak", "M", is_weighted),
        ("rbf", "gamma", is_wrapped),
    ];
    for (own, theirs, _) in keys.into_iter().filter(|key| key.2) {
        spec += &format!(",{own}={}", parameter(file, theirs)?);
    }
    spec.parse()
}

/// Each support vector is `0:record`. The file does not say how many records there were.
fn precomputed(file: &SvmModel) -> Result<MatrixColumns> {
    let column = |row: &[(u64, f64)]| match *row {
        [(0, record)] if record.fract() == 0.0 && (1.0..=u32::MAX.into()).contains(&record) => {
            Ok(record as usize - 1)
        }
        _ => Err(misfit(file, "`0:` and the number of a record")),
    };
    let columns = vectors(file)?.into_iter().map(column).collect::<Result<Vec<_>>>()?;
    let width = columns.iter().max().map_or(1, |last| last + 1);
    Ok(MatrixColumns { spec: "precomputed".parse()?, width, or_more: true, columns })
}

fn vectors(file: &SvmModel) -> Result<Vec<&[(u64, f64)]>> {
    let rows = file.support_vectors.iter().map(|(_, sample)| match sample {
        Sample::Vector(row) => Ok(row.as_slice()),
        _ => Err(misfit(file, "pairs of `index:value`")),
    });
    rows.collect()
}

fn parameter(file: &SvmModel, key: &str) -> Result<f64> {
    let missing = || Error::data(format!("the header lacks `{key}`; the file is damaged"));
    file.parameters.get(key).copied().ok_or_else(missing)
}

fn misfit(file: &SvmModel, due: &str) -> Error {
    let kernel = &file.kernel_type;
    Error::data(format!("each support vector of `{kernel}` must be {due}; the file is damaged"))
}

fn unknown(key: &str, value: &str) -> Error {
    Error::data(format!(
        "`{key} {}` is not from LIBSVM or LS-GKM, whose models Mercer reads; train it again with \
         `mercer train`",
        excerpt(value)
    ))
}
