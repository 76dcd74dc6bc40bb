//! The body of a model file, version 1, as `docs/model-format.md` states it.
//!
//! These structs are the format. A field may be added if it has a default and an older release
//! predicts the same without it; any other change takes a new version.

use std::collections::{BTreeMap, HashSet};

use mercer_gram::Expansion;
use mercer_kernels::string::{Alphabet, Sequences, Substitution};
use mercer_multiclass::Rule;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Basis, Model, Training};
use crate::data::{Texts, Vectors};
use crate::kernel::{Built, Term};
use crate::{Error, KernelSpec, Kind, Result};

#[derive(Serialize, Deserialize)]
pub(super) struct Body {
    kernel: Vec<StoredTerm>,
    classes: Vec<String>,
    multiclass: String,
    support: Support,
    ids: Strings,
    labels: Integers,
    functions: Functions,
    training: StoredTraining,
}

#[derive(Serialize, Deserialize)]
struct StoredTerm {
    name: String,
    keys: BTreeMap<String, String>,
    matrix: Option<StoredMatrix>,
}

#[derive(Serialize, Deserialize)]
struct StoredMatrix {
    letters: String,
    scores: Floats,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Support {
    Sequences { alphabet: String, usual_lengths: (usize, usize), sequences: Strings },
    Vectors(SparseRows),
    Precomputed { width: usize, columns: Integers },
}

#[derive(Serialize, Deserialize)]
struct Functions {
    coefficients: SparseRows,
    biases: Floats,
    slacks: Floats,
}

#[derive(Serialize, Deserialize)]
struct StoredTraining {
    class_sizes: Integers,
    c: f64,
    class_weights: Floats,
    objective: f64,
    converged: bool,
}

impl Body {
    pub fn new(model: &Model) -> Self {
        let (outputs, training) = (model.expansion.outputs(), &model.training);
        let terms = outputs.clone().map(|output| {
            output
                .indices
                .iter()
                .map(|&index| index as u64)
                .zip(output.coefficients.iter().copied())
        });
        Self {
            kernel: model.kernel().terms.iter().map(StoredTerm::new).collect(),
            classes: model.classes.clone(),
            multiclass: model.rule.strategy().to_string(),
            support: Support::new(&model.basis),
            ids: Strings::new(model.ids.iter().map(str::as_bytes)),
            labels: Integers::new(&model.labels),
            functions: Functions {
                coefficients: SparseRows::new(terms),
                biases: Floats::new(&outputs.map(|output| output.bias).collect::<Vec<_>>()),
                slacks: Floats::new(&model.slacks),
            },
            training: StoredTraining {
                class_sizes: Integers::new(&training.class_sizes),
                c: training.c,
                class_weights: Floats::new(&training.class_weights),
                objective: training.objective,
                converged: training.converged,
            },
        }
    }

    /// Checks all that the rest of the crate takes for granted.
    pub fn into_model(self) -> Result<Model> {
        let Self { kernel, classes, multiclass, support, ids, labels, functions, training } = self;
        let rule = Rule::new(multiclass.parse()?, classes.len())?;
        require(classes.iter().collect::<HashSet<_>>().len() == classes.len(), "classes")?;

        let ids = ids.values()?.map(str::from_utf8).collect::<Result<Texts, _>>();
        let ids = ids.map_err(|_| misfit("ids"))?;
        let labels = labels.below(classes.len())?;
        require(labels.len() == ids.len(), "labels")?;
        let spec =
            KernelSpec::new(kernel.into_iter().map(StoredTerm::into_term).collect::<Result<_>>()?)?;
        let basis = support.into_basis(spec, ids.len())?;

        let (rows, biases) = (functions.coefficients.values()?, functions.biases.values()?);
        require(
            rows.len() == rule.outputs() && biases.len() == rule.outputs(),
            "decision functions",
        )?;
        let mut expansion = Expansion::new(ids.len());
        for (row, bias) in biases.into_iter().enumerate() {
            expansion.push(rows.row(row).map(|(index, beta)| (saturate(index), beta)), bias)?;
        }
        let slacks = functions.slacks.values()?;
        let terms: usize = expansion.outputs().map(|output| output.indices.len()).sum();
        require(slacks.len() == terms, "slacks")?;

        let StoredTraining { class_sizes, c, class_weights, objective, converged } = training;
        let class_sizes = class_sizes.below(usize::MAX / classes.len())?;
        let class_weights = class_weights.values()?;
        require(
            [class_sizes.len(), class_weights.len()] == [classes.len(); 2],
            "class sizes and weights",
        )?;
        let training = Training { class_sizes, c, class_weights, objective, converged };
        Ok(Model {
            basis,
            expansion,
            rule,
            classes,
            ids,
            labels,
            slacks,
            training,
            layout: Default::default(),
        })
    }
}

impl StoredTerm {
    fn new(term: &Term) -> Self {
        Self {
            name: term.entry.name.to_owned(),
            keys: term.values.iter().map(|(&key, value)| (key.to_owned(), value.clone())).collect(),
            matrix: term.matrix.as_ref().map(|matrix| StoredMatrix {
                letters: matrix.letters().to_owned(),
                scores: Floats::new(matrix.scores()),
            }),
        }
    }

    fn into_term(self) -> Result<Term> {
        let keys = self.keys.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let mut term = Term::new(&self.name, keys)?;
        if let Some(matrix) = self.matrix {
            term.matrix = Some(Substitution::new(&matrix.letters, matrix.scores.values()?)?);
        }
        Ok(term)
    }
}

impl Support {
    fn new(basis: &Basis) -> Self {
        match basis {
            Basis::Sequences { alphabet, lengths, support, .. } => Self::Sequences {
                alphabet: alphabet.to_string(),
                usual_lengths: (*lengths.start(), *lengths.end()),
                sequences: Strings::new(support.iter()),
            },
            Basis::Vectors { columns, support, .. } => {
                Self::Vectors(SparseRows::new(support.outer_iterator().map(|row| {
                    let (indices, values) = row.into_raw_storage();
                    indices.iter().map(|&column| columns.0[column]).zip(values.iter().copied())
                })))
            }
            Basis::Precomputed { width, support, .. } => {
                Self::Precomputed { width: *width, columns: Integers::new(support) }
            }
        }
    }

    fn into_basis(self, spec: KernelSpec, count: usize) -> Result<Basis> {
        match self {
            Self::Sequences { alphabet, usual_lengths: (low, high), sequences } => {
                let alphabet: Alphabet = alphabet.parse()?;
                let support: Sequences = sequences.values()?.collect();
                require(support.len() == count, "sequences")?;
                let built = Built::strings(&spec, &alphabet)?;
                Ok(Basis::Sequences { built, alphabet, lengths: low..=high, support })
            }
            Self::Vectors(rows) => {
                let support = rows.values()?;
                let rises = |row| support.row(row).is_sorted_by(|a, b| a.0 < b.0);
                require(support.len() == count && (0..count).all(rises), "vectors")?;
                let built = Built::vectors(&spec, &|| Err(Error::data("gamma is missing")))?;
                Ok(Basis::vectors(built, &support))
            }
            Self::Precomputed { width, columns } => {
                let support = columns.below(width)?;
                require(support.len() == count && spec.kind() == Kind::KernelValues, "columns")?;
                Ok(Basis::Precomputed { spec, width, support })
            }
        }
    }
}

/// Little-endian `u64`s in one byte string.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Integers(ByteBuf);

impl Integers {
    fn new(values: &[usize]) -> Self {
        let mut integers = Self::default();
        values.iter().for_each(|&value| integers.push(value as u64));
        integers
    }

    fn push(&mut self, value: u64) {
        self.0.extend(value.to_le_bytes());
    }

    fn values(&self) -> Result<impl ExactSizeIterator<Item = u64>> {
        Ok(words(&self.0)?.iter().map(|&word| u64::from_le_bytes(word)))
    }

    fn below(&self, end: usize) -> Result<Vec<usize>> {
        let values: Vec<usize> = self.values()?.map(saturate).collect();
        require(values.iter().all(|&value| value < end), "indices")?;
        Ok(values)
    }

    /// The lengths of parts that make `total` in all.
    fn lengths(&self, total: usize) -> Result<Vec<usize>> {
        let lengths = self.below(total + 1)?;
        let sum = lengths.iter().try_fold(0_usize, |sum, &length| sum.checked_add(length));
        require(sum == Some(total), "lengths")?;
        Ok(lengths)
    }
}

/// Little-endian finite `f64`s in one byte string.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Floats(ByteBuf);

impl Floats {
    fn new(values: &[f64]) -> Self {
        Self(ByteBuf::from(values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>()))
    }

    fn values(&self) -> Result<Vec<f64>> {
        let values: Vec<f64> =
            words(&self.0)?.iter().map(|&word| f64::from_le_bytes(word)).collect();
        require(values.iter().all(|value| value.is_finite()), "numbers")?;
        Ok(values)
    }
}

/// Byte strings, end to end.
#[derive(Default, Serialize, Deserialize)]
struct Strings {
    lengths: Integers,
    bytes: ByteBuf,
}

impl Strings {
    fn new<'a>(strings: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut all = Self::default();
        for string in strings {
            all.lengths.push(string.len() as u64);
            all.bytes.extend_from_slice(string);
        }
        all
    }

    fn values(&self) -> Result<impl Iterator<Item = &[u8]>> {
        let (lengths, mut rest) = (self.lengths.lengths(self.bytes.len())?, &self.bytes[..]);
        Ok(lengths.into_iter().filter_map(move |length| rest.split_off(..length)))
    }
}

/// Rows of `(index, value)` pairs, end to end.
#[derive(Default, Serialize, Deserialize)]
struct SparseRows {
    lengths: Integers,
    indices: Integers,
    values: Floats,
}

impl SparseRows {
    fn new(rows: impl Iterator<Item = impl ExactSizeIterator<Item = (u64, f64)>>) -> Self {
        let mut all = Self::default();
        for row in rows {
            all.lengths.push(row.len() as u64);
            for (index, value) in row {
                all.indices.push(index);
                all.values.0.extend(value.to_le_bytes());
            }
        }
        all
    }

    fn values(&self) -> Result<Vectors> {
        let (indices, values) = (self.indices.values()?, self.values.values()?);
        require(indices.len() == values.len(), "sparse rows")?;
        let lengths = self.lengths.lengths(values.len())?;
        let (mut pairs, mut rows) = (indices.zip(values), Vectors::default());
        lengths.into_iter().for_each(|length| rows.push(pairs.by_ref().take(length)));
        Ok(rows)
    }
}

fn words(bytes: &[u8]) -> Result<&[[u8; 8]]> {
    let (words, rest) = bytes.as_chunks();
    require(rest.is_empty(), "arrays")?;
    Ok(words)
}

fn saturate(value: u64) -> usize {
    usize::try_from(value).unwrap_or(usize::MAX)
}

fn require(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(misfit(what)) }
}

fn misfit(what: &str) -> Error {
    Error::data(format!("its {what} are not valid"))
}
