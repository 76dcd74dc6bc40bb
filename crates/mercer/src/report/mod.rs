//! Pages about a model, a cross-validation or a search, which `mercer-report` draws.
//!
//! Their text names [settings](crate::setting) as messages do.

mod boundary;
mod figures;
mod fit;
mod kernel;
mod lineages;
mod model;
mod motifs;
mod outcomes;
mod positions;
mod regression;
mod search;
mod validation;

pub use figures::sentence;
pub use fit::margin;
pub use lineages::{of_lineage_validation, of_lineages};
pub use model::{NOT_CONVERGED, of_model};
pub use motifs::logo as motif_logo;
pub use positions::logos as position_logos;
pub use validation::{of_search, of_validation};
