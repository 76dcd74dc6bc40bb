//! A model's files: Mercer's own, and those of LIBSVM and LS-GKM.

mod arrays;
mod body;
mod container;
mod io;
mod libsvm;
mod lineages;
mod pairs;
mod support;
mod terms;
mod training;
mod vectors;
mod weights;

pub(crate) use pairs::{Pairs, TASKS, column};
