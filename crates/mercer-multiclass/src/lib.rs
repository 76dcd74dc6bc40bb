//! One-vs-one and one-vs-rest classification over one shared Gram matrix.
