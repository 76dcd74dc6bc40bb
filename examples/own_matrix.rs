//! `mercer-solver` alone, on a matrix of one's own: `cargo run --example own_matrix`.
//!
//! The solver never sees the samples, so any symmetric table of similarities will do. Here the
//! samples are shopping baskets, and their similarity is the Jaccard index, which is a kernel.

use mercer_gram::{Matrix, Result};
use mercer_solver::Svc;

/// The items that two baskets share, over the items in either.
fn jaccard(a: &[&str], b: &[&str]) -> f64 {
    let shared = a.iter().filter(|item| b.contains(item)).count();
    shared as f64 / (a.len() + b.len() - shared) as f64
}

fn main() -> Result<()> {
    let baskets: [&[&str]; 6] = [
        &["flour", "eggs", "sugar", "butter"],
        &["flour", "sugar", "cocoa"],
        &["eggs", "sugar", "cream", "vanilla"],
        &["onions", "carrots", "lentils"],
        &["leeks", "potatoes", "cream", "butter"],
        &["onions", "potatoes", "carrots", "flour"],
    ];
    let is_cake = [true, true, true, false, false, false];

    let entries: Vec<f64> = baskets.iter().flat_map(|a| baskets.map(|b| jaccard(a, b))).collect();
    let gram = Matrix::new(baskets.len(), entries)?;
    let solution = Svc::new().c(10.0).fit(&gram, &is_cake)?;
    println!("objective {:.4}, bias {:.4}", solution.objective(), solution.bias());

    // A new sample's decision value is Σ β·k(support vector, sample) + bias.
    for new in [["sugar", "butter", "cocoa"], ["leeks", "lentils", "butter"]] {
        let terms = solution.support_vectors().map(|(i, beta)| beta * jaccard(baskets[i], &new));
        let value = terms.sum::<f64>() + solution.bias();
        println!("{value:+.3}  {}  {new:?}", if value > 0.0 { "cake" } else { "soup" });
    }
    Ok(())
}
