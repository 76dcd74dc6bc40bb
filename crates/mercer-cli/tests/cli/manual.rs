//! The README and every page of the manual, as a reader follows them.
//!
//! Each `sh` block of a page runs in `sh -e`, in one temporary folder that holds `data/` and the
//! files that `stand-ins.sh` makes. In a tutorial, a `text` block
//! states lines that the `sh` block before it prints, to standard output or standard error. Spacing is
//! free, `…` stands for any words, and a decimal may be off by 2 in its last place. Other blocks, such
//! as `console` for commands that need other data or programs, are not run.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rayon::prelude::*;
use tempfile::TempDir;

use crate::sandbox::has_program;

/// The language and the content of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn same_word(stated: &str, found: &str) -> bool {
    let number = |word: &str| word.trim_matches(['(', ')', ',', ';', '%']).parse::<f64>();
    match (stated.split_once('.'), number(stated), number(found)) {
        (Some((_, decimals)), Ok(a), Ok(b)) => {
            let places = decimals.bytes().take_while(u8::is_ascii_digit).count();
            (a - b).abs() <= 2.001 * 0.1_f64.powi(places as i32)
        }
        _ => stated == found,
    }
}

fn same_words(stated: &[&str], found: &[&str]) -> bool {
    match (stated, found) {
        (["…", rest @ ..], _) => (0..=found.len()).any(|skip| same_words(rest, &found[skip..])),
        ([a, stated @ ..], [b, found @ ..]) => same_word(a, b) && same_words(stated, found),
        _ => stated.is_empty() && found.is_empty(),
    }
}

fn prints(output: &str, stated: &str) -> bool {
    let words = |line| str::split_whitespace(line).collect::<Vec<_>>();
    output.lines().any(|line| same_words(&words(stated), &words(line)))
}

fn run(script: &str, folder: &Path) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_mercer")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    let run = shell.args(["-ec", script]).env("PATH", path).current_dir(folder).output().unwrap();
    let output = String::from_utf8([run.stderr, run.stdout].concat()).unwrap();
    // A command that fails at the head of a pipe leaves only its message.
    let failed = !run.status.success() || output.lines().any(|line| line.starts_with("error:"));
    assert!(!failed, "{script}\n\n{output}");
    output
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages(folder: &str) -> Vec<PathBuf> {
    let pages = fs::read_dir(root().join(folder)).unwrap().map(|file| file.unwrap().path());
    let pages: Vec<_> =
        pages.filter(|path| path.extension().is_some_and(|end| end == "md")).collect();
    assert!(!pages.is_empty());
    pages
}

fn folder_with_data() -> TempDir {
    let folder = TempDir::new().unwrap();
    std::os::unix::fs::symlink(root().join("data"), folder.path().join("data")).unwrap();
    folder
}

#[test]
fn each_tutorial_gives_the_results_that_it_states() {
    pages("docs/tutorials").par_iter().for_each(|page| {
        let (folder, mut output, mut checked) = (folder_with_data(), String::new(), 0);
        for (language, content) in blocks(&fs::read_to_string(page).unwrap()) {
            match language {
                "sh" => output = run(content, folder.path()),
                "text" => content.lines().filter(|line| !line.trim().is_empty()).for_each(|line| {
                    assert!(
                        prints(&output, line),
                        "{page:?} states\n{line}\nbut it is not in\n{output}"
                    );
                    checked += 1;
                }),
                _ => {}
            }
        }
        assert!(checked > 0, "{page:?} states no result");
    });
}

#[test]
fn the_commands_of_every_other_page_run() {
    // `.ci/install` does what the lines with cargo and pip do. TF-MoDISco is in the benchmark.
    const NOT_RUN: &str = "cargo() { :; }; pip() { :; }; modisco() { :; }";
    let stand_ins = folder_with_data();
    run(include_str!("stand-ins.sh"), stand_ins.path());
    let pages = [pages("."), pages("docs"), pages("crates/mercer-cli")].concat();
    let run_page = |page: &PathBuf| {
        let (text, folder) = (fs::read_to_string(page).unwrap(), TempDir::new().unwrap());
        let scripts: Vec<_> =
            blocks(&text).filter(|block| block.0 == "sh" && block.1.contains("mercer ")).collect();
        if scripts.iter().any(|block| block.1.contains("svm-train")) && !has_program("svm-train") {
            return 0;
        }
        run(&format!("cp -RP '{}'/* .", stand_ins.path().display()), folder.path());
        scripts.iter().map(|block| run(&format!("{NOT_RUN}\n{}", block.1), folder.path())).count()
    };
    assert!(pages.par_iter().map(run_page).sum::<usize>() > 25);
}

#[test]
fn a_stated_result_must_match_to_its_last_place() {
    let output = "auroc\t0.9137\n48 records of 12 classes";
    for line in ["auroc 0.914", "auroc   0.9139", "48 … classes", "… 12 …"] {
        assert!(prints(output, line), "{line}");
    }
    for line in ["auroc 0.910", "auroc", "47 … classes", "0.9137 48"] {
        assert!(!prints(output, line), "{line}");
    }
}
