//! The cache, its policies and its traces, each against a plain statement of itself.

mod bounds;
mod files;
mod models;
mod traces;
