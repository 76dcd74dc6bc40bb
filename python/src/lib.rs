//! `mercer._core`: arrays and lists in, library calls, arrays out.
//!
//! The public API is the Python code in `mercer/`, and `mercer/_core.pyi` describes this module to it.

mod explaining;
mod genome;
mod job;
mod kernel;
mod lineages;
mod model;
mod peaks;
mod places;
mod records;
mod scan;
mod training;
mod validation;

use std::ffi::OsString;

use pyo3::prelude::*;

/// As in the command, so that a job costs the same from either.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `mercer` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| mercer_cli::main(arguments))
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        command,
        explaining::{
            homologues, importances, motifs, position_weights, report, sites, term_weights,
            word_weights,
        },
        genome::{
            Genome, Vcf, WeightTable, draw_variants, pair_effects, variant_effects,
            warn_of_broken_windows,
        },
        job::panic,
        kernel::{features, gram},
        lineages::{assign, evaluate_lineages},
        model::Model,
        peaks::{draw_negatives, read_peaks, shuffled_negatives},
        records::read_sequences,
        scan::{scan, write_scan},
        training::{grouped_folds, search, train},
        validation::{cross_validate, cross_validate_lineages, evaluate, tune},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::job::hush_panics();
        module.add("CONFIDENCE", mercer::lineage::CONFIDENCE)?;
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
