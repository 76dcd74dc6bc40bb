//! The binary, run as a user runs it.

mod desk;
mod documents;
mod export;
mod faults;
mod graph;
mod labels;
mod models;
mod predict;
mod process;
mod text;
mod train;
mod vectors;
