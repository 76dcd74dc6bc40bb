//! A scratch folder in which to run the binary, and the data that the tests share.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Options that train on `pos.fa` and `neg.fa` in a moment.
pub const TWO_FILES: &str = "--positive pos.fa --negative neg.fa --kernel spectrum:k=4";

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub log: String,
}

impl Sandbox {
    /// Holds `pos.fa` and `neg.fa` with twelve records each, and `three.fa` with eight for each of
    /// the classes `ap1`, `ebox` and `gata`.
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("pos.fa", fasta("p", "", "TGACTCA", 12));
        sandbox.write("neg.fa", fasta("n", "", "GGGCGGGG", 12));
        let three = [("g", "gata", "AGATAAG"), ("a", "ap1", "TGACTCA"), ("e", "ebox", "CCACGTGG")];
        sandbox
            .write("three.fa", three.map(|(id, class, motif)| fasta(id, class, motif, 8)).concat());
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn append(&self, name: &str, more: &str) {
        self.write(name, self.text(name) + more);
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let mut all: Vec<_> =
            fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path()).collect();
        all.sort();
        all
    }

    /// Words are parted by spaces. One that begins `data/` or `models/` is a file of the project.
    pub fn command(&self, line: &str) -> Command {
        let here = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_mercer"));
        command.args(line.split_whitespace().map(|word| match word.split_once('/') {
            Some(("data", _)) => here.join("../..").join(word),
            Some(("models", _)) => here.join("tests").join(word),
            _ => word.into(),
        }));
        command
            .current_dir(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn pipe(&self, line: &str, input: &[u8]) -> Run {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let run =
            Run { code: output.status.code(), out: text(output.stdout), log: text(output.stderr) };
        let unspelt = [&run.out, &run.log].into_iter().find(|text| text.contains('⟦'));
        assert_eq!(unspelt, None, "`{line}` names a setting, not an option");
        run
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        let run = self.pipe(line, b"");
        assert_eq!(run.code, Some(0), "mercer {line}\n{}", run.log);
        run
    }

    /// The command exits with `code`, says all of `words`, and leaves no output of any kind.
    #[track_caller]
    pub fn fails(&self, code: i32, line: &str, words: &[&str]) {
        let before = self.files();
        let run = self.pipe(line, b"");
        assert_eq!(run.code, Some(code), "mercer {line}\n{}", run.log);
        run.says(words);
        assert_eq!((run.out.as_str(), self.files()), ("", before));
    }

    /// Trains the model `m`, and gives what `inspect` says of it.
    #[track_caller]
    pub fn train(&self, options: &str) -> Value {
        self.ok(&format!("train {options} -o m"));
        self.ok("inspect m --json").json()
    }

    #[track_caller]
    pub fn objective(&self, options: &str) -> f64 {
        self.train(&format!("{options} --tolerance 1e-7"))["objective"].as_f64().unwrap()
    }
}

impl Run {
    #[track_caller]
    pub fn says(&self, words: &[&str]) -> &Self {
        for word in words {
            assert!(self.log.contains(word), "`{word}` is not in:\n{}", self.log);
        }
        self
    }

    /// The options on the line of the log that begins with `lead`.
    pub fn options(&self, lead: &str) -> &str {
        let line = self.log.lines().find_map(|line| line.strip_prefix(lead)).unwrap();
        line.split(": ").next().unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    pub fn header(&self) -> Vec<&str> {
        self.out.lines().next().unwrap().split('\t').collect()
    }

    pub fn column(&self, name: &str) -> Vec<&str> {
        let place = self.header().iter().position(|&own| own == name).unwrap();
        self.out.lines().skip(1).map(|row| row.split('\t').nth(place).unwrap()).collect()
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name).into_iter().map(|cell| cell.parse().unwrap()).collect()
    }

    pub fn matrix(&self) -> Vec<Vec<f64>> {
        self.out
            .lines()
            .map(|row| row.split('\t').map(|cell| cell.parse().unwrap()).collect())
            .collect()
    }
}

/// Whether a program is installed. If not, says that the test is skipped, or fails if `CI` is set.
pub fn has_program(name: &str) -> bool {
    let is_there = Command::new(name).output().is_ok();
    if !is_there {
        assert!(std::env::var_os("CI").is_none(), "{name} is not installed");
        // Unlike `eprintln!`, this is not captured.
        std::io::stderr()
            .write_all(format!("skipped: {name} is not installed\n").as_bytes())
            .unwrap();
    }
    is_there
}

/// Random bases that depend only on `seed`.
pub fn bases(seed: &str, length: usize) -> String {
    let step =
        |state: u64| state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    let start = seed.bytes().fold(0, |state, byte| step(state ^ u64::from(byte)));
    let states = std::iter::successors(Some(step(start)), |&state| Some(step(state)));
    states.take(length).map(|state| char::from(b"ACGT"[(state >> 62) as usize])).collect()
}

/// Records `{prefix}1`, `{prefix}2`, … of two lines each, with a motif three times among random bases.
pub fn fasta(prefix: &str, description: &str, motif: &str, count: usize) -> String {
    let record = |number| {
        let id = format!("{prefix}{number}");
        let parts = ["a", "b", "c"].map(|part| bases(&format!("{id}{part}"), 9) + motif);
        format!("{}\n{}\n", format!(">{id} {description}").trim_end(), parts.concat())
    };
    (1..=count).map(record).collect()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (place, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance, "{a} is not {b}, at place {place}");
    }
}
