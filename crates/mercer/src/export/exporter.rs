//! A kernel's matrix and its feature vectors, for other programs, and Mercer's condition.

use std::ops::Range;

use mercer_data::{Content, Dataset, Kind, Labels, RowKind, Vectors};
use mercer_gram::setting::KERNEL;
use mercer_gram::{Cost, Event, Gram, Monitor, Task, check_block};
use mercer_select::MercerCheck;
use mercer_text::Recipe;

use super::Features;
use super::features::Records;
use crate::encode::Fold;
use crate::kernel::{FittedKernel, KernelSettings, KernelSpec, MatrixColumns, Sink};
use crate::warnings::WarningCollector;
use crate::{Alphabet, Error, Result, Trainer};

/// The most entries of a matrix that are held at once.
const BLOCK_ENTRIES: usize = 1 << 22;
/// Up to this many records, half of the Gram matrix (256 MB) is kept to save computing the other.
const MIRRORED: usize = 8000;
/// A smaller matrix is cut into this many blocks, to show progress, if each has this many rows.
const STEPS: (usize, usize) = (16, 128);

/// Computes what a [`Trainer`] with the same kernel would learn from. For the scaling and the other
/// settings, make it [`From`] a trainer. Documents get the plain [`Recipe`] unless another is set.
///
/// ```
/// use mercer::{Dataset, Exporter, Silent};
///
/// let data = Dataset::from_sequences(["MKVL", "KVLA"]);
/// let exporter = Exporter::new().kernel("spectrum:k=3,normalize=false".parse()?);
/// let mut entries = Vec::new();
/// exporter.gram(&data, &Silent, |row| Ok(entries.extend_from_slice(row)))?;
/// assert_eq!(entries, [2.0, 1.0, 1.0, 2.0]);
/// assert_eq!(exporter.features(&data, &Silent)?.names().collect::<Vec<_>>(), ["KVL", "MKV", "VLA"]);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Exporter {
    kernel: KernelSettings,
    /// It says whether labels are classes or numbers, where they choose the terms.
    task: Task,
}

impl Exporter {
    /// With the kernel that is the default for the data.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the kernel.
    pub fn kernel(mut self, spec: KernelSpec) -> Self {
        self.kernel.spec = spec.named();
        self
    }

    /// Sets the alphabet of sequences, instead of telling it from their letters.
    pub fn alphabet(mut self, alphabet: Alphabet) -> Self {
        self.kernel.alphabet = Some(alphabet);
        self
    }

    /// Shows each row of the Gram matrix of `data` to `visit`, in bounded memory.
    pub fn gram(
        &self,
        data: &Dataset,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        self.rows(data, None, monitor, &mut visit)
    }

    /// [`gram`](Self::gram) with the records of `against` as the columns. As in training, they set
    /// the alphabet, the vocabulary, the scaling and `gamma=scale`.
    pub fn gram_against(
        &self,
        data: &Dataset,
        against: &Dataset,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        self.rows(data, Some(against), monitor, &mut visit)
    }

    fn fit(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<FittedKernel> {
        let labels = match data.labels() {
            Some(labels) if self.task.is_regression() => labels.to_numbers().ok(),
            labels => labels.filter(|_| self.task.is_classification()).cloned(),
        };
        // The rich recipe weighs terms by the labels, which would leak into another program's folds.
        let mut kernel = self.kernel.clone();
        if kernel.is_rich(data) {
            kernel.text.recipe.get_or_insert(Recipe::Plain);
        }
        kernel.fit(&Fold::whole(data, labels.as_ref().map(Labels::targets)), monitor)
    }

    fn rows(
        &self,
        data: &Dataset,
        against: Option<&Dataset>,
        monitor: &dyn Monitor,
        visit: Sink<'_>,
    ) -> Result<()> {
        let reference = against.unwrap_or(data);
        if data.kind() == Kind::KernelValues {
            return Err(MatrixColumns::has_no_kernel());
        }
        if data.kind() != reference.kind() {
            let (a, b) = (data.kind(), reference.kind());
            return Err(Error::data(format!("{a} cannot be compared with {b}")));
        }
        let kernel = WarningCollector::run(reference, monitor, |t| self.fit(reference, t))?;
        let shape = (data.len(), reference.len());
        WarningCollector::run(data, monitor, |monitor| match against {
            Some(_) => kernel.lend_cross(data, monitor, &mut |cross| {
                each_row(shape, &mut |rows, out| cross.rows(rows, out), monitor, visit)
            }),
            None => each_gram_row(&kernel.gram(data, monitor)?, monitor, visit),
        })
    }

    /// Checks that the Gram matrix of `data` is symmetric and has no negative eigenvalue. The
    /// records may be the rows of a matrix of your own.
    ///
    /// ```
    /// use mercer::{Dataset, Exporter, Silent};
    ///
    /// let matrix = Dataset::from_kernel_values(2, vec![1.0, 2.0, 2.0, 1.0])?;
    /// assert!(!Exporter::new().check(&matrix, &Silent)?.passes());
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn check(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<MercerCheck> {
        let is_unnamed = self.kernel.spec.is_none();
        WarningCollector::run(data, monitor, |monitor| {
            let judge = |gram: &dyn Gram| Ok(MercerCheck::of(gram, monitor)?);
            match data.content() {
                // As vectors these would pass, whatever the matrix is.
                Content::Vectors(rows) if is_unnamed && rows.are_numbered() => {
                    self.kernel.check_kinds(Kind::KernelValues, |own| own == Kind::KernelValues)?;
                    monitor.note("every row begins with 0:row, so this is a matrix")?;
                    judge(&Unchecked { size: rows.len(), entries: &numbered_entries(rows)? })
                }
                Content::Vectors(rows) if is_unnamed && matches!(rows.row_kind, RowKind::Array) => {
                    let all = (0..rows.len()).flat_map(|row| rows.row(row)).map(|(_, entry)| entry);
                    let (rows, columns) = (rows.len(), rows.width().unwrap_or(0));
                    if rows == columns {
                        return judge(&Unchecked { size: rows, entries: &Vec::from_iter(all) });
                    }
                    Err(Error::data(format!(
                        "a kernel matrix is square, but this has {rows} rows and {columns} \
                         columns; if they are vectors, name a {KERNEL}"
                    )))
                }
                Content::KernelValues { width, entries } => {
                    self.fit(data, monitor)?;
                    if data.len() < *width {
                        let (_, columns) = data.origins().places();
                        let own = entries
                            .chunks(*width)
                            .flat_map(|row| columns.iter().map(|&at| row[at]));
                        return judge(&Unchecked {
                            size: data.len(),
                            entries: &Vec::from_iter(own),
                        });
                    }
                    judge(&Unchecked { size: *width, entries })
                }
                _ => judge(&self.fit(data, monitor)?.gram(data, monitor)?),
            }
        })
    }

    /// Each record's feature vector, for a kernel that is their dot product.
    pub fn features(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Features> {
        let classes = data.labels().map_or(&[][..], |labels| labels.classes());
        WarningCollector::run(data, monitor, |monitor| {
            Features::new(&self.fit(data, monitor)?, data, Records::Own, classes, monitor)
        })
    }

    /// [`features`](Self::features) in the columns that `against` has, which as in training also
    /// sets the alphabet, the vocabulary and the scaling.
    pub fn features_against(
        &self,
        data: &Dataset,
        against: &Dataset,
        monitor: &dyn Monitor,
    ) -> Result<Features> {
        let classes = data.labels().map_or(&[][..], |labels| labels.classes());
        let kernel = WarningCollector::run(against, monitor, |own| self.fit(against, own))?;
        WarningCollector::run(data, monitor, |own| {
            Features::new(&kernel, data, Records::New, classes, own)
        })
    }
}

/// With the trainer's kernel, alphabet, scaling, text options and network.
impl From<Trainer> for Exporter {
    fn from(trainer: Trainer) -> Self {
        Self { kernel: trainer.kernel, task: trainer.problem.task.unwrap_or_default() }
    }
}

/// Computes some whole rows of a matrix.
type Rows<'a> = &'a mut dyn FnMut(Range<usize>, &mut [f64]) -> mercer_gram::Result<()>;

fn each_row(
    (count, width): (usize, usize),
    compute: Rows<'_>,
    monitor: &dyn Monitor,
    visit: Sink<'_>,
) -> Result<()> {
    let (width, step) = (width.max(1), count.div_ceil(STEPS.0).max(STEPS.1));
    let height = (BLOCK_ENTRIES / width).min(step).clamp(1, count.max(1));
    let mut block = vec![0.0; height * width];
    for first in (0..count).step_by(height) {
        monitor.report(Event::progress("computing", first as f64 / count as f64))?;
        let rows = first..count.min(first + height);
        let block = &mut block[..rows.len() * width];
        compute(rows, block)?;
        if let Some(at) = block.iter().position(|entry| !entry.is_finite()) {
            let reason = "has a kernel value that is not finite: scale the data, normalise the \
                          kernel or change its parameters";
            return Err(mercer_gram::Error::sample(first + at / width, reason).into());
        }
        block.chunks(width).try_for_each(&mut *visit)?;
    }
    Ok(())
}

fn each_gram_row(gram: &dyn Gram, monitor: &dyn Monitor, visit: Sink<'_>) -> Result<()> {
    let count = gram.size();
    let all: Vec<_> = (0..count).collect();
    let mut run = |compute: Rows<'_>| each_row((count, count), compute, monitor, visit);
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

/// The square matrix of rows that are written `0:row 1:… 2:…`, each with its own column.
fn numbered_entries(rows: &Vectors) -> Result<Vec<f64>> {
    let (size, value) = (rows.len(), rows.values().getter());
    let columns = Vec::from_iter((0..size).map(|row| value(rows.range(row).start) as usize));
    let last = columns.iter().copied().max().unwrap_or(0);
    let is_full = |row| rows.row(row).nth(last).is_some_and(|(column, _)| column == last as u64);
    if !(0..size).all(is_full) {
        return Err(Error::data(format!(
            "every row begins with 0:row, as in a precomputed kernel, but not all of the {size} \
             rows have the columns 1 to {last}; if they are vectors, name a {KERNEL}"
        )));
    }
    let entries = |row| columns.iter().map(move |column| value(rows.range(row).start + column));
    Ok((0..size).flat_map(entries).collect())
}

/// A square matrix that need not be symmetric.
struct Unchecked<'a> {
    size: usize,
    entries: &'a [f64],
}

impl Gram for Unchecked<'_> {
    fn size(&self) -> usize {
        self.size
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> mercer_gram::Result<()> {
        check_block(self.size, rows, cols, out.len())?;
        let places = rows.iter().flat_map(|i| cols.iter().map(move |j| i * self.size + j));
        out.iter_mut().zip(places).for_each(|(out, at)| *out = self.entries[at]);
        Ok(())
    }

    fn as_slice(&self) -> Option<&[f64]> {
        Some(self.entries)
    }

    fn cost(&self) -> Cost {
        Cost::per_entry(1e-9)
    }
}
