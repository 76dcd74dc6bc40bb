//! Models that LIBSVM or LS-GKM trained.

use mercer_gram::Expansion;
use mercer_io::Input;
use mercer_io::svm_model::{Sample, SvmModel};
use mercer_kernels::string::{Alphabet, Sequences};
use mercer_multiclass::{Calibration, Platt, Rule, Strategy};

use super::Model;
use super::svm::{Pairs, TASKS, VECTOR_KERNELS, column};
use crate::data::Vectors;
use crate::kernel::Built;
use crate::selection::Finish;
use crate::source::Layout;
use crate::space::{Basis, Letters, Precomputed, Space};
use crate::{Error, KernelSpec, Result, Task, alphabets, one_class, regression};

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

pub(super) fn read(input: Input) -> Result<Model> {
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
    let pairs = Pairs::new(rule, file.label.len() <= 2 && !is_rising(&file.label));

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
        let terms = terms.into_iter().filter(|term| term.1 != 0.0);
        expansion
            .push(terms.map(|(at, beta)| (at, pairs.sign() * beta)), 0.0 - pairs.sign() * rho)?;
    }

    // A sigmoid that falls contradicts its decision function, so such a model has no probabilities.
    let sigmoids = file.prob_a.iter().zip(&file.prob_b);
    let sigmoids = sigmoids.map(|(a, b)| Platt::new(-a, -pairs.sign() * b));
    let sigmoids = sigmoids.collect::<Result<_, _>>().ok().filter(|_| task.is_classification());
    Ok(Model {
        basis: basis(file)?,
        expansion,
        task,
        rule,
        finish: Finish {
            calibration: sigmoids.and_then(|all| Calibration::new(rule, all).ok()),
            threshold: None,
        },
        classes,
        ids: (1..=labels.len()).map(|place| place.to_string()).collect(),
        labels,
        slacks: Vec::new(),
        iterations: None,
        training: None,
        layout: Layout::default(),
    })
}

fn is_rising(label: &[i32]) -> bool {
    matches!(label, [first, second] if first < second)
}

/// The classes, and that of each support vector. More than two keep the file's order, as it
/// decides tied votes.
fn classes(file: &SvmModel, task: Task) -> Result<(Vec<String>, Vec<usize>)> {
    if !task.is_classification() {
        let names = if task.is_regression() { regression::DIRECTIONS } else { one_class::SIDES };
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

fn basis(file: &SvmModel) -> Result<Basis> {
    let kind = file.kernel_type.as_str();
    if let Some(&(_, name, keys)) = VECTOR_KERNELS.iter().find(|kernel| kernel.0 == kind) {
        let pairs = keys.iter().map(|key| Ok(format!("{key}={}", parameter(file, key)?)));
        let spec = format!("{name}:{}", pairs.collect::<Result<Vec<_>>>()?.join(",")).parse()?;
        let built = Built::points(&spec, &|_| Err(Error::data("gamma is missing")))?;
        let mut rows = Vectors::default();
        vectors(file)?.into_iter().for_each(|row| rows.push(row.iter().copied()));
        return Ok(Basis::Vectors(Space::plain(rows, built)?));
    }
    if kind == "precomputed" {
        return precomputed(file).map(Basis::Precomputed);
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
    let encoder =
        Letters { alphabet: Alphabet::dna(), lengths: alphabets::usual_lengths(&samples) };
    let built = Built::sequences(&spec, &encoder.alphabet)?;
    Ok(Basis::Sequences(Space { encoder, built, samples }))
}

/// LS-GKM reads every other letter as A.
fn gkm(file: &SvmModel) -> Result<KernelSpec> {
    let Some(&(_, filter, is_weighted, is_wrapped)) =
        GKM_KERNELS.iter().find(|kernel| kernel.0 == file.kernel_type)
    else {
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
fn precomputed(file: &SvmModel) -> Result<Precomputed> {
    let column = |row: &[(u64, f64)]| match *row {
        [(0, record)] if record.fract() == 0.0 && (1.0..=u32::MAX.into()).contains(&record) => {
            Ok(record as usize - 1)
        }
        _ => Err(misfit(file, "`0:` and the number of a record")),
    };
    let columns = vectors(file)?.into_iter().map(column).collect::<Result<Vec<_>>>()?;
    let width = columns.iter().max().map_or(1, |last| last + 1);
    Ok(Precomputed { spec: "precomputed".parse()?, width, or_more: true, columns })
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
        crate::words::excerpt(value)
    ))
}
