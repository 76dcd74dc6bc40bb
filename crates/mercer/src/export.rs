//! A kernel's matrix and its feature vectors, for other programs.

use std::ops::Range;

use mercer_gram::{Event, Gram, Monitor};
use mercer_kernels::string::Alphabet;
use mercer_select::MercerCheck;

use crate::features::Samples;
use crate::kernel::Choice;
use crate::space::{Basis, Precomputed};
use crate::tally::Tally;
use crate::{Dataset, Error, Features, KernelSpec, Kind, Result, Scaling, Trainer};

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
/// exporter.gram(&data, &Silent, |row| Ok(entries.extend_from_slice(row)))?;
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

    /// Sets how the features of vectors are scaled, as [`Trainer::scale`] does.
    pub fn scale(mut self, scaling: Scaling) -> Self {
        self.choice.scaling = Some(scaling);
        self
    }

    /// Shows each row of the Gram matrix of `data` to `visit`, in bounded memory.
    pub fn gram(
        &self,
        data: &Dataset,
        monitor: &dyn Monitor,
        visit: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        self.rows(data, None, monitor, visit)
    }

    /// [`gram`](Self::gram) with the records of `against` as the columns. As in training, they set
    /// the alphabet, the vocabulary, the scaling and `gamma=scale`.
    pub fn gram_against(
        &self,
        data: &Dataset,
        against: &Dataset,
        monitor: &dyn Monitor,
        visit: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        self.rows(data, Some(against), monitor, visit)
    }

    fn rows(
        &self,
        data: &Dataset,
        against: Option<&Dataset>,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        let reference = against.unwrap_or(data);
        if data.kind() == Kind::KernelValues {
            return Err(Precomputed::has_no_kernel());
        }
        if data.kind() != reference.kind() {
            let (a, b) = (data.kind(), reference.kind());
            return Err(Error::data(format!("{a} cannot be compared with {b}")));
        }
        let basis = Tally::run(reference, monitor, |t| Basis::fit(&self.choice, reference, t))?;
        let (space, shape) = (basis.space(), (data.len(), reference.len()));
        Tally::run(data, monitor, |monitor| match against {
            Some(_) => space.cross(data, monitor, &mut |cross| {
                each_row(shape, &mut |rows, out| cross.rows(rows, out), monitor, &mut visit)
            }),
            None => each_gram_row(&space.gram(data, monitor)?, monitor, &mut visit),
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
        crate::check::check(&self.choice, data, monitor)
    }

    /// Each record's feature vector, for a kernel that is their dot product.
    pub fn features(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Features> {
        let classes = data.labels().map_or(&[][..], |labels| labels.classes());
        Tally::run(data, monitor, |monitor| {
            Features::new(
                &Basis::fit(&self.choice, data, monitor)?,
                data,
                Samples::Own,
                classes,
                monitor,
            )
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
        let basis = Tally::run(against, monitor, |own| Basis::fit(&self.choice, against, own))?;
        Tally::run(data, monitor, |own| Features::new(&basis, data, Samples::New, classes, own))
    }
}

/// With the trainer's kernel, alphabet, scaling, text options and network.
impl From<Trainer> for Exporter {
    fn from(trainer: Trainer) -> Self {
        Self { choice: trainer.choice }
    }
}

/// Computes some whole rows of a matrix.
type Rows<'a> = &'a mut dyn FnMut(Range<usize>, &mut [f64]) -> mercer_gram::Result<()>;

type Visit<'a> = &'a mut dyn FnMut(&[f64]) -> Result<()>;

fn each_row(
    (count, width): (usize, usize),
    compute: Rows<'_>,
    monitor: &dyn Monitor,
    visit: Visit<'_>,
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

fn each_gram_row(gram: &dyn Gram, monitor: &dyn Monitor, visit: Visit<'_>) -> Result<()> {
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
