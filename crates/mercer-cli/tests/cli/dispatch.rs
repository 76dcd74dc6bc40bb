//! The one binary on older processors, which QEMU emulates: it picks narrower SIMD, and must give
//! the same answers.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::process::Command;

use crate::sandbox::{Run, Sandbox, assert_close, fasta, has_program};

/// With AVX2, and with only the SSE2 that every such processor has.
const PROCESSORS: [&str; 2] = ["Haswell", "Opteron_G1"];

fn emulate(sandbox: &Sandbox, processor: &str, line: &str) -> Run {
    let native = sandbox.command(line);
    let mut qemu = Command::new("qemu-x86_64");
    qemu.args(["-cpu", processor]).arg(native.get_program()).args(native.get_args());
    let output = qemu.current_dir(sandbox.path("")).output().unwrap();
    let [out, log] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success(), "on {processor}: mercer {line}\n{log}");
    Run { code: Some(0), out, log }
}

#[test]
fn narrower_simd_trains_and_scores_alike() {
    if !has_program("qemu-x86_64") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("dna", fasta("p", "p", "TGACTCA", 100) + &fasta("n", "n", "GGGCGGG", 100));
    let rows = |levels: usize| {
        let cell = |row: usize, column: usize| (row * row + 7) * (column + 3) % 251 % levels;
        let row = |r| (1..=70).map(|c| format!(" {c}:{}", cell(r, c))).collect::<String>();
        (0..150).map(|r| format!("{}{}\n", r % 2, row(r))).collect::<String>()
    };
    sandbox.write("bits", rows(2));
    sandbox.write("bytes", rows(200));
    sandbox.write("edges", "a b 1\nb c 2\nc d 1\nd e 0.5\n");
    sandbox.write("nodes", "a x\nb x\nd y\ne y\n");
    for (input, options) in [
        ("dna", "--label-from header --kernel gkm:l=8,k=5 --solver matrix-free"),
        ("three.fa", "--label-from header --kernel gkm --solver smo"),
        ("dna", "--label-from header --kernel mismatch+window:k=4+degree"),
        ("three.fa", "--label-from header --kernel subsequence:k=3+alignment"),
        ("data/heart_scale", "--kernel rbf+laplacian --solver block"),
        ("data/heart_scale", "--kernel linear --solver coordinate"),
        ("bits", "--solver block"),
        ("bytes", "--solver block"),
        ("nodes", "--graph edges"),
    ] {
        let train = format!("train {input} {options} --tolerance 1e-6 --threads 1 -o m");
        let predict = format!("predict m {input} --threads 1");
        sandbox.ok(&train);
        let widest = sandbox.ok(&predict).numbers("score");
        for processor in PROCESSORS {
            emulate(&sandbox, processor, &train);
            assert_close(&emulate(&sandbox, processor, &predict).numbers("score"), &widest, 1e-4);
        }
    }
}
