//! Fitting, saving, loading and predicting with `mercer-kernels` and `mercer-solver` alone.
//!
//!     cargo run --example save_and_load

use mercer_kernels::ndarray::{Array2, array};
use mercer_kernels::{Kernel, Machine, gram::Silent, vector::Rbf};
use mercer_solver::Svc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let x = array![[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]];
    let (kernel, y) = (Rbf::new(1.0)?, array![false, false, true, true]);
    let solution = Svc::new().c(10.0).fit(&kernel.gram(&x, &Silent)?, &y)?;
    let machine = Machine::new(kernel, &x, solution.support_vectors(), solution.expansion()?)?;

    let saved = serde_json::to_string(&machine)?;
    let loaded: Machine<Rbf, Array2<f64>> = serde_json::from_str(&saved)?;

    let scores = loaded.decision_values(&array![[0.1, 0.9], [0.9, 0.9]])?;
    println!("exclusive or: {scores:.3?}");
    assert!(scores[0] > 0.0 && scores[1] < 0.0);
    Ok(())
}
