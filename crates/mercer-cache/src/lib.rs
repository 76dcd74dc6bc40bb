//! A byte-budgeted cache of kernel rows.
