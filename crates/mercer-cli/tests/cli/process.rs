//! Threads, pipes, signals and output files.

use std::io::{Read, Write};

use crate::sandbox::{Sandbox, TWO_FILES};

#[test]
fn threads_change_no_byte() {
    let sandbox = Sandbox::new();
    let dna = "--positive data/dna/train.pos.fa.gz --negative data/dna/train.neg.fa.gz --kernel gkm:l=7,k=5";
    for options in
        [dna, "data/protein/train.fa.gz --label-from header --kernel mismatch", "data/heart_scale"]
    {
        sandbox.ok(&format!("train {options} -o one --threads 1"));
        sandbox.ok(&format!("train {options} -o three --threads 3"));
        assert!(sandbox.bytes("one") == sandbox.bytes("three"), "{options}");
    }
}

#[test]
fn quiet_means_quiet_and_results_go_where_they_are_sent() {
    let sandbox = Sandbox::new();
    let run = sandbox.ok(&format!("train {TWO_FILES} -o m --quiet"));
    assert_eq!(run.out + &run.log, "");
    for command in [
        "predict m pos.fa",
        "inspect m",
        "eval m --positive pos.fa --negative neg.fa",
        "gram pos.fa --kernel spectrum",
    ] {
        assert_eq!(sandbox.ok(&format!("{command} -o out")).out, "");
        assert_eq!(sandbox.text("out"), sandbox.ok(command).out);
    }
}

#[test]
fn an_output_never_replaces_an_input() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    let before = (sandbox.bytes("m"), sandbox.bytes("pos.fa"));
    for command in [
        "train pos.fa neg.fa -o ./pos.fa",
        "train three.fa --labels pos.fa -o pos.fa",
        "train three.fa --kernel window:matrix=pos.fa -o pos.fa",
        "predict m pos.fa -o m",
        "eval m pos.fa neg.fa -o pos.fa",
        "inspect m -o m",
        "gram neg.fa --against pos.fa -o pos.fa",
        "features pos.fa --model m --names m",
    ] {
        sandbox.fails(2, command, &["is an input"]);
    }
    sandbox.fails(1, "train pos.fa absent.fa -o m", &["absent.fa"]);
    assert!(before == (sandbox.bytes("m"), sandbox.bytes("pos.fa")));
}

#[test]
#[cfg(unix)]
fn no_other_name_for_a_file_lets_it_be_replaced() {
    let sandbox = Sandbox::new();
    let link = |target, name| std::os::unix::fs::symlink(target, sandbox.path(name)).unwrap();
    for class in ["a", "b"] {
        std::fs::create_dir_all(sandbox.path("docs").join(class)).unwrap();
    }
    for file in ["docs/b/1", "real.txt", "d.npz", "g.fa.fai"] {
        sandbox.write(file, "some words");
    }
    link("../../real.txt", "docs/a/1");
    link("new", "to-new");
    for command in [
        "train docs -o real.txt",
        "gram d.npz:x -o d.npz",
        "variants m v --genome g.fa -o g.fa.fai",
    ] {
        sandbox.fails(2, command, &["is an input"]);
    }
    sandbox.fails(2, "tune pos.fa neg.fa -o new --predictions to-new", &["a file of its own"]);
    sandbox.fails(2, "tune pos.fa neg.fa -o new --report docs/../new", &["a file of its own"]);
    sandbox.fails(2, "features pos.fa -o to-new --names new", &["a file of its own"]);
    sandbox.fails(2, "cache-bench pos.fa neg.fa -o to-new --record new", &["a file of its own"]);
}

#[test]
fn an_unwritable_output_is_found_before_the_input_is_read() {
    Sandbox::new().fails(1, "train absent.fa -o nowhere/m", &["nowhere/m", "cannot write"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    sandbox.write("many.fa", sandbox.text("pos.fa").repeat(2000));
    let mut child = sandbox.command("predict m many.fa").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn being_stopped_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    let before = sandbox.files();
    let mut child = sandbox.command("predict m - -o out").spawn().unwrap();
    // By the time the pipe has taken several batches, the first have been written.
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(sandbox.text("pos.fa").repeat(4000).as_bytes()).unwrap();
    // Ctrl-C has no handler, so it ends the process just as this does.
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(sandbox.files(), before);
}

#[test]
fn every_command_has_help_with_examples() {
    let sandbox = Sandbox::new();
    for command in ["", "train", "predict", "eval", "inspect", "gram", "features"] {
        assert!(
            sandbox.ok(&format!("{command} --help")).out.contains(&format!("  mercer {command}"))
        );
    }
    sandbox.fails(2, "", &["Usage"]);
}

#[test]
fn the_help_and_the_manual_name_every_kernel_and_format() {
    let refusal = "?".parse::<mercer::KernelSpec>().unwrap_err().to_string();
    let kernels = refusal.split_once("one of ").unwrap().1.replace("; or", ",");
    let (help, manual) =
        (Sandbox::new().ok("train --help").out, include_str!("../../../../docs/cli.md"));
    for name in
        kernels.split(", ").chain(mercer::io::Format::ALL.iter().map(|format| format.name()))
    {
        assert!(help.contains(&format!(" {name}")), "{name}");
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}
