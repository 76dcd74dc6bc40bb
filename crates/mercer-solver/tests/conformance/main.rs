//! One suite for every engine. Truth is the optimality conditions, checked in double precision.

mod block;
mod caching;
mod chains;
mod engines;
mod fixtures;
mod forms;
mod newton;
mod prediction;
mod reduce;
mod refusals;
mod reports;
mod shrinking;
mod vectors;
