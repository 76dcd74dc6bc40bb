//! The fuzzer's seeds, and the cases on which it once found a fault. Each target asserts for itself.

#[path = "../../../../fuzz/src/targets.rs"]
mod targets;

use std::fs;

#[test]
fn no_kept_case_panics() {
    for (name, target) in targets::ALL {
        let folder = format!("{}/../../fuzz/cases/{name}", env!("CARGO_MANIFEST_DIR"));
        let cases: Vec<_> =
            fs::read_dir(folder).unwrap().map(|case| case.unwrap().path()).collect();
        assert!(!cases.is_empty(), "{name}");
        for case in cases {
            eprintln!("{}", case.display());
            target(&fs::read(case).unwrap());
        }
    }
}
