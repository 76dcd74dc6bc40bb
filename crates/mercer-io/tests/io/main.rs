//! Every reader and writer, on inline bytes.

mod array;
mod document;
mod edges;
mod foreign;
mod genome;
mod id_table;
mod importance;
mod input;
mod libsvm;
mod matrix;
mod motifs;
mod output;
mod places;
mod sequence;
mod substitution;
mod svm_model;
mod table;
mod tsv;
mod weight_table;

use std::fmt::Debug;
use std::io::Cursor;

use mercer_io::{IdTable, Input, Result};
use proptest::test_runner::{Config, RngSeed};

fn input(bytes: impl AsRef<[u8]>) -> Input {
    Input::new("in", Cursor::new(bytes.as_ref().to_vec())).unwrap()
}

/// Values for samples that are known as `1` to `count`.
fn read_numbered(input: Input, count: usize) -> Result<IdTable> {
    let numbers = Vec::from_iter((1..=count).map(|number| number.to_string()));
    IdTable::read_with_gaps(input, &Vec::from_iter(numbers.iter().map(String::as_str)))
}

/// The same text as editors and operating systems save it.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
    };
    vec![
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("\u{feff}{text}").into(),
        format!("\n \n{}", text.replace('\n', " \n\n")).into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ]
}

#[track_caller]
fn assert_error<T: Debug>(result: Result<T>, line: Option<u64>, words: &str) {
    let error = result.unwrap_err();
    assert_eq!((error.file(), error.line()), ("in", line), "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
