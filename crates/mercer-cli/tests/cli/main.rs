//! The binary, run as a user runs it.

mod arrays;
#[path = "../../../mercer-report/tests/report/browser.rs"]
mod browser;
mod cache;
mod check;
mod cv;
mod desk;
mod dispatch;
mod documents;
mod exchange;
mod explain;
mod export;
mod faults;
mod fuzzed;
mod graph;
mod inspect;
mod labels;
mod limits;
mod manual;
mod models;
mod predict;
mod probability;
mod process;
mod regions;
mod report;
mod saved;
mod shell;
mod slips;
mod tables;
mod tasks;
mod text;
mod train;
mod traps;
mod tune;
mod variants;
mod vectors;
