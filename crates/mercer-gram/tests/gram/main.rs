//! The matrix, its views and the trait's default methods, against entries worked out by hand.

mod conformance;
mod defaults;
mod expansion;
mod matrix;
mod monitor;
mod statistics;
mod views;
