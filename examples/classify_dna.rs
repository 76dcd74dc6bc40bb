//! Classify DNA.
fn main() {}
