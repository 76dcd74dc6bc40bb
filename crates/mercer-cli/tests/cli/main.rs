//! The binary, run as a user runs it.

mod cv;
mod desk;
mod documents;
mod export;
mod faults;
mod graph;
mod labels;
mod models;
mod predict;
mod probability;
mod process;
mod text;
mod train;
mod tune;
mod vectors;
