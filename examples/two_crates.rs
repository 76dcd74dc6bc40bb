//! Training and scoring DNA with `mercer-kernels` and `mercer-solver` alone.
//!
//!     cargo run --example two_crates

use mercer_kernels::gram::{Expansion, Silent};
use mercer_kernels::string::{Alphabet, Sequences, Spectrum, StringKernel};
use mercer_kernels::{Kernel, Predictor, Result};
use mercer_solver::Svc;

fn main() -> Result<()> {
    let train = Sequences::from_iter(["TTGACTCATT", "CTGACTCAGG", "GGGCCCGGCC", "CCGGGGCGCG"]);
    let kernel = StringKernel::builder(Alphabet::dna(), Spectrum::new(4)).build()?;
    let solution = Svc::new().fit(&kernel.gram(&train, &Silent)?, &[true, true, false, false])?;

    let mut expansion = Expansion::new(train.len());
    expansion.push(solution.support_vectors(), solution.bias())?;
    let new = Sequences::from_iter(["AATGAGTCAA", "GCGCGGGCCC"]);
    let scores = Predictor::new(&kernel, &train, &expansion)?.decision_values(&new, &Silent)?;
    println!("with the site: {:.3}; without: {:.3}", scores[0], scores[1]);
    assert!(scores[0] > 0.0 && scores[1] < 0.0);
    Ok(())
}
