//! Mismatch features from `mercer-kernels` alone: a sparse matrix that any linear model can use.
//!
//!     cargo run --example mismatch_features

use mercer_gram::Silent;
use mercer_kernels::string::{Alphabet, Mismatch, Sequences, StringKernel};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Three peptides around a P-loop, GxxxxGK[ST], and one without.
    let peptides = ["VVGAGGVGKSAL", "LLGDSGVGKTCL", "ILGLDGAGKTTI", "MSEQWRHFYNDP"];
    let sequences: Sequences = peptides.into_iter().collect();

    let kernel =
        StringKernel::builder(Alphabet::protein(), Mismatch::new(3).mismatches(1)).build()?;
    let features = kernel.features(&sequences, &Silent)?;
    let (matrix, names): (_, Vec<String>) = (features.matrix(), features.names().collect());
    println!("{} rows, {} columns, {} entries", matrix.rows(), matrix.cols(), matrix.nnz());

    let first = matrix.outer_view(0).ok_or("no rows")?;
    for (peptide, row) in peptides.iter().zip(matrix.outer_iterator()) {
        let mut entries: Vec<(usize, &f64)> = row.iter().collect();
        entries.sort_by(|a, b| b.1.total_cmp(a.1));
        let strongest: Vec<&str> =
            entries.iter().take(3).map(|&(j, _)| names[j].as_str()).collect();
        // The inner product of two rows is the kernel.
        println!("{peptide}  like the first: {:.3}  strongest: {strongest:?}", row.dot(&first));
    }
    Ok(())
}
