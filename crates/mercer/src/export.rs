//! A kernel's matrix and its feature vectors, for other programs.

use std::ops::Range;

use mercer_gram::{Event, Monitor};
use mercer_kernels::string::{Alphabet, Sequences};
use mercer_kernels::{Kernel, Samples};
use sprs::CsMat;

use crate::data::{Columns, Content, Texts};
use crate::kernel::Choice;
use crate::labels::number;
use crate::model::Basis;
use crate::tally::Tally;
use crate::{Dataset, Error, KernelSpec, Model, Result, alphabets};

/// The most entries of a matrix that are held at once.
const BLOCK_ENTRIES: usize = 1 << 22;
/// Up to this many records, half of the Gram matrix (256 MB) is kept to save computing the other.
const MIRRORED: usize = 8000;
/// A smaller matrix is cut into this many blocks, to show progress, if each has this many rows.
const STEPS: (usize, usize) = (16, 128);

/// Computes what a [`Trainer`](crate::Trainer) with the same kernel would learn from.
///
/// ```
/// use mercer::{Dataset, Exporter, Silent};
///
/// let data = Dataset::from_sequences(["MKVL", "KVLA"]);
/// let exporter = Exporter::new().kernel("spectrum:k=3,normalize=false".parse()?);
/// let mut entries = Vec::new();
/// exporter.gram(&data, None, &Silent, |row| Ok(entries.extend_from_slice(row)))?;
/// assert_eq!(entries, [2.0, 1.0, 1.0, 2.0]);
/// assert_eq!(exporter.features(&data, &Silent)?.names().collect::<Vec<_>>(), ["KVL", "MKV", "VLA"]);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Exporter {
    choice: Choice,
}

impl Exporter {
    /// With the kernel that is the default for the data.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the kernel.
    pub fn kernel(mut self, spec: KernelSpec) -> Self {
        self.choice.spec = Some(spec);
        self
    }

    /// Sets the alphabet of sequences, instead of telling it from their letters.
    pub fn alphabet(mut self, alphabet: Alphabet) -> Self {
        self.choice.alphabet = Some(alphabet);
        self
    }

    /// Shows each row of the Gram matrix of `data` to `visit`, in bounded memory.
    ///
    /// With `against`, those records are the columns and, as in training, they set the alphabet
    /// and `gamma=scale`.
    pub fn gram(
        &self,
        data: &Dataset,
        against: Option<&Dataset>,
        monitor: &dyn Monitor,
        visit: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        let reference = against.unwrap_or(data);
        Tally::run(data, monitor, |monitor| match (&data.content, &reference.content) {
            (Content::Sequences(x), Content::Sequences(y)) => {
                let (built, alphabet) =
                    self.choice.for_sequences(y, &reference.origins, monitor)?;
                if against.is_some() {
                    alphabets::check_like(&alphabet, x, &data.origins, monitor)?;
                }
                each_row(&built.kernel, x, against.map(|_| y), monitor, visit)
            }
            (Content::Vectors(x), Content::Vectors(y)) => {
                let columns = y.columns();
                let y = y.pack(&columns);
                let built = self.choice.for_vectors(&y, &columns, monitor)?;
                match against {
                    Some(_) => each_row(&built.kernel, &x.pack(&columns), Some(&y), monitor, visit),
                    None => each_row(&built.kernel, &y, None, monitor, visit),
                }
            }
            (Content::KernelValues { .. }, _) => Err(already_a_matrix()),
            _ => Err(Error::data(format!(
                "{} cannot be compared with {}",
                data.kind(),
                reference.kind()
            ))),
        })
    }

    /// Each record's feature vector, for a kernel that is their dot product.
    pub fn features(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Features> {
        let (matrix, names) = Tally::run(data, monitor, |monitor| match &data.content {
            Content::Sequences(x) => {
                let (built, alphabet) = self.choice.for_sequences(x, &data.origins, monitor)?;
                string_features(&built.spec, &alphabet, x, None, monitor)
            }
            Content::Vectors(x) => {
                let columns = x.columns();
                let x = x.pack(&columns);
                vector_features(&self.choice.for_vectors(&x, &columns, monitor)?.spec, &x, &columns)
            }
            _ => Err(already_a_matrix()),
        })?;
        Ok(Features::new(matrix, names, data, data.labels().map_or(&[], |labels| labels.classes())))
    }
}

impl Model {
    /// Each record's feature vector under this model's kernel, in the columns that occur in the
    /// support vectors. The columns are thus the same for any records.
    pub fn features(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Features> {
        data.labels().map_or(Ok(()), |labels| labels.check_sides(self.classes()))?;
        let (matrix, names) =
            Tally::run(data, monitor, |monitor| match (&self.basis, &data.content) {
                (Basis::Sequences { built, alphabet, support, .. }, Content::Sequences(x)) => {
                    alphabets::check_like(alphabet, x, &data.origins, monitor)?;
                    string_features(&built.spec, alphabet, x, Some(support), monitor)
                }
                (Basis::Vectors { built, columns, .. }, Content::Vectors(x)) => {
                    vector_features(&built.spec, &x.pack(columns), columns)
                }
                (Basis::Precomputed { .. }, _) => Err(already_a_matrix()),
                _ => Err(self.wrong_kind(data)),
            })?;
        Ok(Features::new(matrix, names, data, self.classes()))
    }
}

/// Explicit feature vectors, with the names of their columns.
#[derive(Clone, Debug)]
pub struct Features {
    matrix: CsMat<f64>,
    names: Texts,
    class_numbers: Vec<f64>,
}

impl Features {
    fn new(matrix: CsMat<f64>, names: Texts, data: &Dataset, classes: &[String]) -> Self {
        let own: Option<Vec<f64>> = classes.iter().map(|name| number(name)).collect();
        let numbers = own.unwrap_or_else(|| match classes.len() {
            2 => vec![-1.0, 1.0],
            count => (1..=count).map(|number| number as f64).collect(),
        });
        let places = data.labels().map_or(Vec::new(), |labels| labels.places_in(classes));
        let class_numbers =
            places.iter().map(|place| place.map_or(0.0, |at| numbers[at])).collect();
        Self { matrix, names, class_numbers }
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

/// Computes some whole rows of a matrix.
type Rows<'a> = &'a mut dyn FnMut(Range<usize>, &mut [f64]) -> mercer_gram::Result<()>;

fn each_row<S: Samples>(
    kernel: &dyn Kernel<S>,
    x: &S,
    y: Option<&S>,
    monitor: &dyn Monitor,
    mut visit: impl FnMut(&[f64]) -> Result<()>,
) -> Result<()> {
    let (count, width) = (x.count(), y.unwrap_or(x).count().max(1));
    let mut run = |compute: Rows<'_>| {
        let step = count.div_ceil(STEPS.0).max(STEPS.1);
        let height = (BLOCK_ENTRIES / width).min(step).clamp(1, count.max(1));
        let mut block = vec![0.0; height * width];
        for first in (0..count).step_by(height) {
            monitor.report(Event::progress("computing", first as f64 / count as f64))?;
            let rows = first..count.min(first + height);
            let block = &mut block[..rows.len() * width];
            compute(rows, block)?;
            if let Some(at) = block.iter().position(|entry| !entry.is_finite()) {
                let reason = "has a kernel value that is not finite: scale the data, normalise \
                              the kernel or change its parameters";
                return Err(mercer_gram::Error::sample(first + at / width, reason).into());
            }
            block.chunks(width).try_for_each(&mut visit)?;
        }
        Ok(())
    };
    if let Some(y) = y {
        let cross = kernel.cross(x, y, monitor)?;
        return run(&mut |rows, out| cross.rows(rows, out));
    }
    let (gram, all) = (kernel.gram(x, monitor)?, (0..count).collect::<Vec<_>>());
    if count > MIRRORED {
        return run(&mut |rows, out| gram.block(&all[rows], &all, out));
    }
    // Each band is computed from the diagonal on. The rest is in the bands above it.
    let mut above: Vec<Vec<f64>> = Vec::new();
    run(&mut |rows, out| {
        let (first, mut band) = (rows.start, vec![0.0; rows.len() * (count - rows.start)]);
        gram.block(&all[rows], &all[first..], &mut band)?;
        for ((i, out), own) in (first..).zip(out.chunks_mut(count)).zip(band.chunks(count - first))
        {
            out.iter_mut().zip(&above).for_each(|(out, row)| *out = row[row.len() - (count - i)]);
            out[first..].copy_from_slice(own);
        }
        above.extend(band.chunks(count - first).map(<[f64]>::to_vec));
        Ok(())
    })
}

/// The features of a sum are those of its terms side by side, each times the root of its weight.
fn string_features(
    spec: &KernelSpec,
    alphabet: &Alphabet,
    x: &Sequences,
    reference: Option<&Sequences>,
    monitor: &dyn Monitor,
) -> Result<(CsMat<f64>, Texts)> {
    let terms = spec.string_terms(alphabet)?.1;
    let (mut parts, mut names) = (Vec::new(), Texts::default());
    for (number, (weight, kernel)) in (1..).zip(&terms) {
        let features = match reference {
            Some(reference) => kernel.features_like(x, reference, monitor)?,
            None => kernel.features(x, monitor)?,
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

fn vector_features(
    spec: &KernelSpec,
    packed: &CsMat<f64>,
    columns: &Columns,
) -> Result<(CsMat<f64>, Texts)> {
    if spec.to_string() != "linear" {
        return Err(Error::usage(format!(
            "kernel {spec} has no explicit feature map; `linear` has one"
        )));
    }
    let mut matrix = CsMat::empty(sprs::CSR, columns.0.len());
    for row in packed.outer_iterator() {
        let known = row.iter().filter(|&(column, _)| column < columns.0.len());
        let (indices, values) = known.map(|(column, &value)| (column, value)).unzip();
        matrix =
            matrix.append_outer_csvec(sprs::CsVec::new(columns.0.len(), indices, values).view());
    }
    Ok((matrix, columns.0.iter().map(u64::to_string).collect()))
}

fn already_a_matrix() -> Error {
    Error::usage(
        "a precomputed matrix has no kernel to compute; give sequences, or vectors in LIBSVM format",
    )
}
