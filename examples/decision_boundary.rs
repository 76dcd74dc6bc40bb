//! Draws how the decision boundary moves with C, the polynomial degree and the RBF width.
//!
//!     cargo run --example decision_boundary [FILE.svg]

use std::f64::consts::{PI, TAU};
use std::path::PathBuf;

use mercer_gram::{Result, Silent};
use mercer_kernels::Kernel;
use mercer_kernels::vector::{Polynomial, Rbf};
use mercer_report::{Boundary, Plot};
use mercer_solver::Svc;
use ndarray::{Array2, Axis};

/// Two half moons that reach into each other, blurred until they overlap a little.
fn moons(n: usize) -> Vec<([f64; 2], usize)> {
    let mut rng = fastrand::Rng::with_seed(3);
    let point = |i: usize| {
        let (class, angle) = (i % 2, PI * i as f64 / n as f64);
        let side = if class == 0 { 1.0 } else { -1.0 };
        // Gaussian noise, by Box and Muller's transform.
        let (radius, turn) = (0.24 * (-2.0 * (1.0 - rng.f64()).ln()).sqrt(), TAU * rng.f64());
        let x = side * (angle.cos() - 0.5) + radius * turn.cos();
        let y = side * (angle.sin() - 0.25) + radius * turn.sin();
        ([x, y], class)
    };
    (0..n).map(point).collect()
}

/// Trains on `points`, and draws what was learnt.
fn panel(points: &[([f64; 2], usize)], kernel: &dyn Kernel<Array2<f64>>, c: f64) -> Result<Plot> {
    let (x, labels): (Vec<_>, Vec<_>) = points.iter().map(|&(x, class)| (x, class == 1)).unzip();
    let x = Array2::from(x);
    let solution = Svc::new().c(c).fit(&kernel.gram(&x, &Silent)?, &labels)?;
    let (indices, betas): (Vec<_>, Vec<_>) = solution.support_vectors().unzip();
    let support = x.select(Axis(0), &indices);

    let boundary = Boundary::new(["one class", "the other"], points.iter().copied());
    let grid = Array2::from(boundary.grid());
    let mut similarities = vec![0.0; grid.nrows() * betas.len()];
    kernel.cross(&grid, &support, &Silent)?.rows(0..grid.nrows(), &mut similarities)?;
    // A decision value is Σ β·k(support vector, place) + bias.
    let value = |row: &[f64]| row.iter().zip(&betas).map(|(k, beta)| k * beta).sum::<f64>();
    let values: Vec<_> =
        similarities.chunks(betas.len()).map(|row| value(row) + solution.bias()).collect();

    let plot = boundary.support_vectors(indices).thumbnail().draw(&values);
    Ok(plot.note(format!("{} support vectors", betas.len())))
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let points = moons(90);
    let mut panels = Vec::new();
    for c in [0.2, 5.0, 1000.0] {
        panels.push(
            panel(&points, &Rbf::from_sigma(0.7)?, c)?.titled(format!("C = {c} (RBF, width 0.7)")),
        );
    }
    for degree in [1, 3, 7] {
        let kernel = Polynomial::new(degree)?.gamma(1.0)?.coef0(1.0)?;
        panels.push(
            panel(&points, &kernel, 5.0)?.titled(format!("Polynomial degree {degree} (C = 5)")),
        );
    }
    for width in [2.0, 0.5, 0.2] {
        let kernel = Rbf::from_sigma(width)?;
        panels.push(panel(&points, &kernel, 5.0)?.titled(format!("RBF width {width} (C = 5)")));
    }
    let figure = Plot::panels("How the boundary moves with C, the degree and the width", 3, panels);

    let default = || std::env::temp_dir().join("mercer-boundaries.svg");
    let path = std::env::args_os().nth(1).map_or_else(default, PathBuf::from);
    std::fs::write(&path, figure.to_svg() + "\n")?;
    println!("wrote {}", path.display());
    Ok(())
}
