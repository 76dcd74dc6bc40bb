//! What holds of a semidefinite kernel whatever its definition, and ways to watch a kernel.

use std::ops::ControlFlow;
use std::sync::Mutex;

use mercer_gram::{Event, Matrix, Monitor, Silent, WarningKind};
use mercer_kernels::{Kernel, Samples};
use nalgebra::DMatrix;
use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;

pub fn config() -> ProptestConfig {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
    ProptestConfig {
        cases: 48,
        rng_seed,
        failure_persistence,
        max_shrink_time: 2000,
        ..Default::default()
    }
}

pub fn entries<S: Samples + ?Sized>(kernel: &dyn Kernel<S>, x: &S) -> Vec<f64> {
    Matrix::from_gram(&kernel.gram(x, &Silent).unwrap()).unwrap().entries().into()
}

/// Semidefiniteness, and all that [`check_entries`] does.
pub fn check_invariants<S: Samples + ?Sized>(kernel: &dyn Kernel<S>, x: &S) {
    let matrix = DMatrix::from_row_slice(x.count(), x.count(), &entries(kernel, x));
    assert!(matrix.symmetric_eigenvalues().min() >= -1e-12 * matrix.amax(), "{matrix}");
    check_entries(kernel, x);
}

/// Symmetry, and entries that do not depend on their block or on the threads.
pub fn check_entries<S: Samples + ?Sized>(kernel: &dyn Kernel<S>, x: &S) {
    let (size, whole) = (x.count(), entries(kernel, x));
    let matrix = DMatrix::from_row_slice(size, size, &whole);
    assert!((&matrix - matrix.transpose()).amax() <= 1e-12 * matrix.amax(), "{matrix}");

    let gram = kernel.gram(x, &Silent).unwrap();
    for (at, &expected) in whole.iter().enumerate().step_by(1 + whole.len() / 30) {
        let mut alone = [f64::NAN];
        gram.block(&[at / size], &[at % size], &mut alone).unwrap();
        assert_eq!(alone[0], expected);
    }
    gram.block(&[0], &[], &mut []).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert_eq!(pool.install(|| entries(kernel, x)), whole);
}

/// The options `normalize` and `rbf`, from their definitions.
pub fn finished(raw: &[Vec<f64>], normalize: bool, rbf: Option<f64>) -> Vec<Vec<f64>> {
    let entry = |i: usize, j: usize| {
        let norms = if normalize { raw[i][i].sqrt() * raw[j][j].sqrt() } else { 1.0 };
        let value = if norms > 0.0 { raw[i][j] / norms } else { 0.0 };
        rbf.map_or(value, |gamma| (gamma * (value - 1.0)).exp())
    };
    (0..raw.len()).map(|i| (0..raw.len()).map(|j| entry(i, j)).collect()).collect()
}

/// The kind and the samples of each warning that `run` gives.
pub fn warnings(run: impl FnOnce(&dyn Monitor)) -> Vec<(WarningKind, Vec<usize>)> {
    let heard = Mutex::new(Vec::new());
    run(&|event: &Event<'_>| {
        if let Event::Warning(warning) = event {
            heard.lock().unwrap().push((warning.kind, warning.samples.clone()));
        }
        ControlFlow::Continue(())
    });
    heard.into_inner().unwrap()
}

/// Seeded numbers below `limit`.
pub fn random(seed: u64, limit: usize) -> impl Iterator<Item = usize> {
    let next = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1));
    std::iter::successors(Some(seed), next).skip(2).map(move |state| (state >> 33) as usize % limit)
}
