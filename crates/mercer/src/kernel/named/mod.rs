//! The kernels that the command line and the model file know. Each has a file, and a line here.

mod alignment;
mod chi2;
mod composition;
mod degree;
mod diffusion;
mod gappy;
mod gkm;
mod graph;
mod laplacian;
mod linear;
mod mismatch;
mod neighbours;
mod poly;
mod precomputed;
mod rbf;
mod sigmoid;
mod spectrum;
mod subsequence;
mod window;

use super::interface::NamedKernel;
use crate::{Alphabet, Kind};

const SEQUENCES: &[Kind] = &[Kind::Sequences];
const STRINGS: &[Kind] = &[Kind::Sequences, Kind::Documents];
const VECTORS: &[Kind] = &[Kind::Vectors, Kind::Documents];

/// Each name, the kinds of records that the kernel compares, and the kernel with no key set.
pub(super) const KERNELS: &[(&str, &[Kind], New)] = &[
    ("spectrum", STRINGS, new::<spectrum::Spectrum>),
    ("mismatch", STRINGS, new::<mismatch::Mismatch>),
    ("gkm", SEQUENCES, new::<gkm::Gkm>),
    ("window", SEQUENCES, new::<window::Window>),
    ("alignment", SEQUENCES, new::<alignment::Alignment>),
    ("neighbours", SEQUENCES, new::<neighbours::Neighbours>),
    ("degree", SEQUENCES, new::<degree::Degree>),
    ("gappy", SEQUENCES, new::<gappy::Gappy>),
    ("subsequence", STRINGS, new::<subsequence::Subsequence>),
    ("composition", SEQUENCES, new::<composition::Composition>),
    ("linear", VECTORS, new::<linear::Linear>),
    ("poly", VECTORS, new::<poly::Poly>),
    ("rbf", VECTORS, new::<rbf::Rbf>),
    ("laplacian", VECTORS, new::<laplacian::Laplacian>),
    ("chi2", VECTORS, new::<chi2::Chi2>),
    ("sigmoid", VECTORS, new::<sigmoid::Sigmoid>),
    ("diffusion", VECTORS, new::<diffusion::Diffusion>),
    ("graph", &[Kind::Nodes], new::<graph::Graph>),
    ("precomputed", &[Kind::KernelValues], new::<precomputed::Precomputed>),
];

type New = fn() -> Box<dyn NamedKernel>;

fn new<K: NamedKernel + Default + 'static>() -> Box<dyn NamedKernel> {
    Box::new(K::default())
}

/// The name of the one kernel that suits the records best, where no sum is learnt.
pub(crate) fn default_kernel(kind: Kind, alphabet: Option<&Alphabet>) -> &'static str {
    match (kind, alphabet) {
        (_, Some(alphabet)) if alphabet.is_nucleic() => "gkm",
        (_, Some(alphabet)) if alphabet.is_protein() => "window",
        (Kind::Sequences, _) => "spectrum",
        (Kind::Documents, _) => "linear",
        (Kind::Nodes, _) => "graph",
        (Kind::Vectors, _) => "rbf",
        (Kind::KernelValues, _) => "precomputed",
        (Kind::Fields, _) => "auto",
    }
}
