//! Requests that are too large, under caps on memory, time and disk.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::sandbox::{Run, Sandbox, TWO_FILES};

/// 2 GB of address space, and 20 seconds of the processor.
const CAPS: &str = "ulimit -v 2000000; ulimit -t 20";

fn capped(sandbox: &Sandbox, caps: &str, line: &str) -> Run {
    let plain = sandbox.command(line);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{caps}; exec \"$@\""), "sh"]);
    shell.arg(plain.get_program()).args(plain.get_args()).current_dir(sandbox.path(""));
    let output = shell.env("RAYON_NUM_THREADS", "1").output().unwrap();
    let [out, log] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    Run { code: output.status.code(), out, log }
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, line: &str, words: &[&str]) {
    let (before, run) = (sandbox.files(), capped(sandbox, CAPS, line));
    assert!(matches!(run.code, Some(1 | 2)), "mercer {line}: {run:?}");
    run.says(words);
    assert_eq!(sandbox.files(), before);
}

/// Two records for each class.
fn classes(count: usize) -> String {
    (0..2 * count).map(|row| format!("c{} 1:{} 2:{}\n", row / 2, row % 97, row % 89)).collect()
}

#[test]
fn what_cannot_fit_in_memory_is_refused_with_advice() {
    let sandbox = Sandbox::new();
    for count in [700, 4000, 6000] {
        sandbox.write(&count.to_string(), classes(count));
    }
    assert_refused(&sandbox, "cv 700 --folds 2", &["more memory", "--multiclass ovr"]);
    assert_refused(&sandbox, "train 4000 -o m", &["more memory", "--multiclass ovr"]);
    assert_refused(&sandbox, "train 6000 -o m", &["up to 5000 classes", "one-vs-rest"]);

    sandbox.write("tall", "1 1:1\n2 1:2\n".repeat(100_000));
    assert_refused(&sandbox, "cv tall --repeats 1000", &["more memory", "fewer repeats"]);

    // 80 GB, nearly all of it a hole in the file.
    let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (100000, 100000), }";
    let mut file = std::fs::File::create(sandbox.path("k.npy")).unwrap();
    file.write_all(&[b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat())
        .unwrap();
    file.set_len(128 + 80_000_000_000).unwrap();
    sandbox.write("y", "a\nb\n".repeat(50_000));
    let train = "train k.npy --labels y -o m";
    assert_refused(&sandbox, train, &["holding k.npy", "more memory", "fewer records"]);
    assert_refused(
        &sandbox,
        &format!("{train} --kernel precomputed"),
        &["80.0 GB", "built-in kernel"],
    );
}

#[test]
fn a_cache_is_cut_to_what_memory_holds() {
    let sandbox = Sandbox::new();
    sandbox.write("rows", "1 1:1\n2 1:2\n".repeat(15_000));
    let run = capped(&sandbox, CAPS, "train rows --solver smo --cache-size 100GB -o m");
    assert_eq!(run.says(&["the cache is cut to"]).code, Some(0));
}

#[test]
fn each_stated_limit_refuses_what_is_past_it() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    let nested = |levels| format!("{}{}", "[".repeat(levels), "]".repeat(levels));
    let record = |more: &str| format!("{{\"text\":\"a b\",\"label\":\"x\",\"more\":{more}}}\n");
    sandbox.write("deepest", record(&nested(126)));
    sandbox.ok("features deepest");
    sandbox.write("deep", record(&nested(127)));
    sandbox.write("values", record(&format!("[{}0]", "0,".repeat(1 << 24))));
    sandbox.write("cells", format!("x,y,label\n1,2,a\n{}\n", ",".repeat(1 + (1 << 24))));
    for (line, words) in [
        ("train deep -o x", "127 levels"),
        ("train values -o x", "16 million values"),
        ("train cells -o x", "16 million cells"),
        ("train pos.fa neg.fa --kernel spectrum:k=65 -o x", "64"),
        ("cv pos.fa neg.fa --repeats 1001", "1000"),
        ("inspect m --threads 1025", "1 to 1024"),
        ("negatives pos.fa --per-peak 1001", "1 to 1000"),
        ("cache-bench pos.fa neg.fa --repeats 1001", "1000"),
        ("variants m --ref pos.fa --alt pos.fa --background 10000001", "up to 10000000"),
        ("scan m pos.fa --width 1048577", "1048576"),
    ] {
        assert_refused(&sandbox, line, &[words]);
    }
}

#[test]
fn wide_tables_are_read_within_the_cap() {
    let sandbox = Sandbox::new();
    let row = |label: &str, cell: &dyn Fn(usize) -> String| {
        (0..60_000).map(|column| cell(column) + ",").collect::<String>() + label + "\n"
    };
    let rows = [("a", 2), ("b", 3)].map(|(label, n)| row(label, &|at| (at % n).to_string()));
    sandbox.write("wide", row("label", &|at| format!("x{at}")) + &rows.concat());
    let run = capped(&sandbox, CAPS, "train wide wide -o m");
    assert_eq!(run.says(&["60000 columns"]).code, Some(0));
}

#[test]
fn a_full_disk_leaves_the_old_files() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    sandbox.write("x", "old");
    let before = (sandbox.files(), sandbox.bytes("m"));
    // No file may grow past 512 bytes.
    let run = capped(&sandbox, "trap '' XFSZ; ulimit -f 1", "train data/heart_scale -o m");
    assert_eq!(run.says(&["m: cannot write"]).code, Some(1));
    sandbox.fails(1, &format!("features {TWO_FILES} -o x --names /dev/full"), &["cannot write"]);
    assert!(before == (sandbox.files(), sandbox.bytes("m")));
    assert_eq!(sandbox.text("x"), "old");
}

#[test]
fn ctrl_c_leaves_the_old_model() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    let before = (sandbox.files(), sandbox.bytes("m"));
    let plain = sandbox.command("train - --label-from header -o m");
    // A shell's background jobs inherit an ignored SIGINT.
    let mut command = Command::new("env");
    command.arg("--default-signal=INT").arg(plain.get_program()).args(plain.get_args());
    let mut child = command.current_dir(sandbox.path("")).stdin(Stdio::piped()).spawn().unwrap();
    // Once the pipe has taken this much, the output is open.
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(sandbox.text("three.fa").repeat(400).as_bytes()).unwrap();
    let interrupt = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert!(before == (sandbox.files(), sandbox.bytes("m")));
}
