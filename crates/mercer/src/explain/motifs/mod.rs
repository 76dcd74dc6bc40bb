//! Position weight matrices from the words that a model weighs highest, their names and their sites.

mod align;
mod blind;
mod chance;
mod comparison;
mod counting;
mod database;
mod distribution;
mod enrichment;
mod evidence;
mod find;
mod fisher;
mod motif;
mod scanner;
mod sites;
mod text;

pub use chance::chance;
pub use counting::count_motifs;
pub use database::{Match, MotifDatabase};
pub use enrichment::{Among, Enrichment};
pub use evidence::has_motifs;
pub use find::find_motifs;
pub use motif::{Motif, Motifs};
pub use scanner::{Hit, MotifScanner};
pub use sites::{Site, find_sites};
