//! Fuzzes the target that `TARGET` names. They share a binary, which is slow to link.
#![no_main]

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    // Coverage is repeatable only on one thread.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let name = std::env::var("TARGET").unwrap_or_default();
    targets::ALL.iter().find(|(own, _)| *own == name).expect("TARGET names no target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
