//! The alignment kernel for sets of proteins that are too large to align every pair.

use std::sync::{Arc, PoisonError, RwLock};

use mercer_gram::statistics::sort_down;
use mercer_gram::{Error, Expansion, Gram, Monitor, Result, Silent};
use rustc_hash::FxHashMap;
use sprs::CsMat;

use super::AlignmentKernel;
use super::screen::{Screen, by_tasks};
use crate::kernel::{MaybePrimal, about_columns, check_range, compress};
use crate::string::Sequences;
use crate::vector::Linear;
use crate::{Cross, Kernel, Primal};

/// So many times the number of neighbours are aligned.
const CANDIDATES: usize = 2;
/// No neighbour counts for more, so that a near copy does not drown the distant relatives.
const CLOSEST: f64 = 0.3;

/// A protein's neighbours by their rising places among the landmarks, and the weight of each.
type Row = Vec<(usize, f64)>;

/// Compares proteins by the landmarks that they align with best.
///
/// A [quick search](super::closest_proteins) finds `2k` landmarks for a protein, and those are aligned
/// with it. The best `k` are its neighbours. Each weighs what its normalised [`AlignmentKernel`] has
/// over that of the next best, up to 0.3. The kernel is the cosine of two proteins' weights, so it is
/// semidefinite, and has a product and a primal form.
///
/// `k` is from 1 to 1,000. With the landmarks fixed, time and memory are linear in the proteins.
///
/// It is a sparse form of the features of Liao and Noble (2003), "Combining pairwise sequence
/// similarity and support vector machines".
///
/// ```
/// # use mercer_kernels::{gram_array, string::*};
/// let alignment = Alignment::new(Substitution::named("blosum62")?);
/// let alignment = AlignmentKernel::builder(Alphabet::protein(), alignment).build()?;
/// let landmarks: Sequences = ["GSSGSSGAG", "MKWVTFISLL"].into_iter().collect();
/// let kernel = NeighbourKernel::new(alignment, 1, landmarks.into())?;
/// let gram = gram_array(&kernel, &["MRWITF", "TFLSLI", "SGSTGA"].into_iter().collect())?;
/// assert_eq!(gram.row(0).to_vec(), [1.0, 1.0, 0.0]); // the first two have the same neighbour
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone)]
pub struct NeighbourKernel {
    alignment: AlignmentKernel,
    k: usize,
    landmarks: Arc<Sequences>,
    known: KnownNeighbours,
}

/// The neighbours of the proteins that a [`NeighbourKernel`] was trained on. A model that keeps those of
/// its support vectors need not search for them again. Clones share their content.
#[derive(Clone, Debug, Default)]
pub struct KnownNeighbours(Arc<RwLock<FxHashMap<Vec<u8>, Row>>>);

impl KnownNeighbours {
    /// A protein's neighbours by their rising places among the landmarks, and the weight of each.
    pub fn get(&self, protein: &[u8]) -> Option<Row> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(protein).cloned()
    }

    /// Takes a row of `rows` for each protein.
    pub fn extend(&self, proteins: &Sequences, rows: &CsMat<f64>) {
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        for (protein, row) in proteins.iter().zip(rows.outer_iterator()) {
            all.insert(protein.into(), row.iter().map(|(at, &weight)| (at, weight)).collect());
        }
    }
}

impl NeighbourKernel {
    /// The landmarks are usually training proteins, with some of every family among them.
    pub fn new(alignment: AlignmentKernel, k: usize, landmarks: Arc<Sequences>) -> Result<Self> {
        if !alignment.alphabet().is_protein() {
            let reason = format!("must be protein, not {}", alignment.alphabet());
            return Err(Error::parameter("the alphabet", reason));
        }
        if !alignment.is_normalized() {
            return Err(Error::parameter("normalize", "must be true"));
        }
        if landmarks.is_empty() {
            return Err(Error::parameter("landmarks", "must be 1 or more"));
        }
        let k = check_range("k", k, 1..=1000)?;
        Ok(Self { alignment, k, landmarks, known: KnownNeighbours::default() })
    }

    /// Looks proteins up here before it searches, and adds those that it is trained on. What is
    /// there must come from a kernel with the same parameters and landmarks.
    #[must_use]
    pub fn knowing(self, known: KnownNeighbours) -> Self {
        Self { known, ..self }
    }

    /// A row for each protein, and a column for each landmark.
    fn weights(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<CsMat<f64>> {
        self.alignment.check(x, monitor)?;
        let known = Vec::from_iter(x.iter().map(|protein| self.known.get(protein)));
        let new = x.iter().zip(&known).filter(|one| one.1.is_none()).map(|one| one.0);
        let mut found = self.search(&new.collect(), monitor)?.into_iter();
        let rows = known.into_iter().filter_map(|row| row.or_else(|| found.next()));
        let (starts, columns, values) = compress(rows);
        CsMat::try_new((x.len(), self.landmarks.len()), starts, columns, values)
            .map_err(|_| Error::Shape("the known neighbours are of other landmarks".into()))
    }

    fn search(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<Vec<Row>> {
        if x.is_empty() {
            return Ok(Vec::new());
        }
        let gram = self.alignment.joint(x, &self.landmarks, &Silent)?;
        let screen = Screen::new(&self.landmarks)?;
        let weigh = |(&i, candidates): (&usize, Vec<usize>)| {
            let cols = Vec::from_iter(candidates.iter().map(|at| x.len() + at));
            let mut values = vec![0.0; cols.len()];
            gram.block(&[i], &cols, &mut values)?;
            Ok(self.row(candidates.into_iter().zip(values).collect()))
        };
        by_tasks(x.len(), monitor, &|some| {
            let queries = Vec::from_iter(some.iter().map(|&i| &x[i]));
            some.iter().zip(screen.closest(&queries, CANDIDATES * self.k)).map(weigh).collect()
        })
    }

    /// The neighbours among landmarks with these values of the alignment kernel.
    fn row(&self, mut all: Row) -> Row {
        sort_down(&mut all, |one| one.1);
        let next_best = all.get(self.k).map_or(0.0, |one| one.1);
        all.retain(|one| one.1 > next_best);
        all.iter_mut().for_each(|one| one.1 = CLOSEST.min(one.1 - next_best));
        let length = all.iter().map(|one| one.1 * one.1).sum::<f64>().sqrt();
        all.iter_mut().for_each(|one| one.1 /= length);
        all.sort_unstable_by_key(|one| one.0);
        all
    }
}

impl Kernel<Sequences> for NeighbourKernel {
    fn gram<'a>(&'a self, x: &'a Sequences, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        let weights = self.weights(x, monitor)?;
        self.known.extend(x, &weights);
        Linear::gram_of_copy(&weights)
    }

    fn cross<'a>(
        &'a self,
        x: &'a Sequences,
        y: &'a Sequences,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        let columns = self.weights(y, &Silent).map_err(about_columns(0))?;
        Linear::cross_of_copies(&self.weights(x, monitor)?, &columns)
    }

    fn primal(&self, x: &Sequences, expansion: &Expansion, budget: u64) -> MaybePrimal<Sequences> {
        let support = self.weights(x, &Silent).map_err(about_columns(0))?;
        let linear = Linear::new().primal(&support, expansion, budget)?;
        Ok(linear.map(|linear| Box::new(OnLandmarks(self.clone(), linear)) as _))
    }
}

/// A model as a weight for each landmark.
struct OnLandmarks(NeighbourKernel, Box<dyn Primal<CsMat<f64>>>);

impl Primal<Sequences> for OnLandmarks {
    fn sums(&self, x: &Sequences, monitor: &dyn Monitor, out: &mut [f64]) -> Result<()> {
        self.1.sums(&self.0.weights(x, monitor)?, monitor, out)
    }
}
