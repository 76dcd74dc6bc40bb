use mercer_io::sequence::{Reader, Record};
use mercer_io::{Format, Input, Result};
use proptest::prelude::*;

use crate::{assert_error, input, saved_forms, seeded};

fn drain(mut reader: Reader) -> Result<Vec<Record>> {
    let (mut record, mut records) = (Record::default(), Vec::new());
    while reader.read(&mut record)? {
        records.push(record.clone());
    }
    Ok(records)
}

pub fn records(input: Input) -> Result<Vec<Record>> {
    drain(Reader::new(input)?)
}

fn show(id: &str, description: &str, sequence: &[u8]) -> String {
    format!("{id}|{description}|{}", sequence.escape_ascii())
}

/// Each record as `id|description|sequence`.
pub fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let records = records(input(bytes))?;
    Ok(records.iter().map(|r| show(r.id(), r.description(), r.sequence())).collect())
}

#[track_caller]
fn assert_reads(text: &str, expected: &[&str]) {
    for bytes in saved_forms(text) {
        assert_eq!(read(&bytes).unwrap(), expected, "{}", bytes.escape_ascii());
    }
}

#[test]
fn letters_come_as_typed() {
    assert_reads(">a\nACgu\nRYN-.\n>p\nMBZXUO*\n", &["a||ACguRYN-.", "p||MBZXUO*"]);
}

#[test]
fn headers_keep_their_punctuation() {
    assert_reads(
        ">chr1:10-20(+)\nA\n> x\tA>G;  two \nC\n>x\nG\n>sp|P1|NAME #1\nT\n",
        &["chr1:10-20(+)||A", "x|A>G;  two|C", "x||G", "sp|P1|NAME|#1|T"],
    );
}

#[test]
fn spaces_and_position_numbers_are_removed() {
    assert_reads("  >a\n    1 acgt\tAC\u{a0}GT 8\n9 TT\n", &["a||acgtACGTTT"]);
}

#[test]
fn comments_are_not_sequence() {
    assert_reads("; top\n# top\n>a\n;x > y\nAC ; end\n# note\nGT\n", &["a||ACGT"]);
}

#[test]
fn empty_records_and_bare_headers_do_not_end_the_file() {
    assert_reads(">a\n>\n>\nAC\n>d\n", &["a||", "2||", "3||AC", "d||"]);
}

#[test]
fn joined_files_come_apart() {
    assert_reads(
        ">a\nACGT>b x\nTT\n\u{feff}>c\nG\u{feff}>d\nC\n",
        &["a||ACGT", "b|x|TT", "c||G", "d||C"],
    );
}

#[test]
fn records_know_their_lines() {
    let records = records(input("\r\n>a\r\nAC\r\n\r\n>b\rGT>c\n")).unwrap();
    assert_eq!(records.iter().map(Record::line).collect::<Vec<_>>(), [2, 5, 6]);
}

#[test]
fn what_is_not_sequence_is_named() {
    assert_error(read("My peaks\n>a\nAC\n"), Some(1), "`My peaks`");
    assert_error(read(">a\nAC\nseq2\nGT\n"), Some(3), "`2` in `seq2`");
    assert_error(read(">a\nAC–GT\n"), Some(2), "`–`");
    assert_error(read(">a\nAC\n@b\nGT\n+\nII\n"), Some(3), "`@`");
    assert_error(read(">a\nAC\nGT\0\0\n"), Some(3), "not plain text");
    assert_error(read("+1 1:2\n"), None, "libsvm");
}

#[test]
fn a_users_letters_are_kept() {
    let reader = Reader::new(input(">a\n01(;) 10\n#1\n")).unwrap().with_letters(b"01();#");
    assert_eq!(drain(reader).unwrap()[0].sequence(), b"01(;)10#1");
    let reader = Reader::new(input("0110\n").with_format(Format::List)).unwrap();
    assert_eq!(drain(reader.with_letters(b"01")).unwrap()[0].sequence(), b"0110");
}

#[test]
fn a_position_number_is_not_read_as_a_users_letters() {
    let reader = Reader::new(input(">a\n0110 24\n")).unwrap().with_letters(b"012");
    assert_error(drain(reader), Some(2), "`4`");
}

#[test]
fn a_long_line_is_read_whole() {
    let sequence = "ACGTN".repeat(2_000_000);
    let records = records(input(format!(">chr\n{sequence}\n>b\nA"))).unwrap();
    assert!(records[0].sequence() == sequence.as_bytes());
    assert_eq!(records[1].line(), 3);
}

#[test]
fn lists_are_numbered() {
    assert_reads("ACGT\nmkv*\n", &["1||ACGT", "2||mkv*"]);
    for heading in ["Sequence", "SEQUENCES", "seq", "peptide", "Peptides"] {
        assert_reads(&format!("{heading}\nACGT\n"), &["1||ACGT"]);
    }
    assert_reads("PEPTIDE\nseq\n", &["1||PEPTIDE", "2||seq"]);
    assert_error(read("ACGT\ngene ACGT\n"), Some(2), "one sequence a line");
}

#[test]
fn fastq_is_read_by_counting_qualities() {
    assert_reads(
        "@a x y\nAC\nGT\n+a x y\n@II\n+\n@empty\n\n+\n\n@c\tz\nN\n+\n#\n",
        &["a|x y|ACGT", "empty||", "c|z|N"],
    );
}

#[test]
fn damaged_fastq_is_named() {
    assert_error(read("@a\nACGT\n+\nII\n"), Some(4), "ends inside the record `a`");
    assert_error(read("@a\nACGT\n"), Some(2), "ends inside");
    assert_error(read("@a\nAC\n+\nII@b\nAC\n+\nII\n"), Some(1), "one quality for each");
    assert_error(read("@a\nACGT\n+\nII\n@b\nAC\n+\nII\n"), Some(6), "begins with `@`");
    assert_error(read("@a\nAC\n@b\nAC\n+\nII\n"), Some(3), "`+`");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn clean_files_read_as_they_were_written(
        entries in prop::collection::vec(("[!-~]{1,9}", "[!-~]{1,9}", "[A-Za-z*-]{1,90}"), 1..6),
        width in 1..70_usize,
    ) {
        let wrap = |text: &str| text.as_bytes().chunks(width).collect::<Vec<_>>().join(&b'\n');
        let (mut fasta, mut fastq) = (Vec::new(), Vec::new());
        for (id, description, sequence) in &entries {
            let header = format!("{id} {description}\n").into_bytes();
            let qualities = wrap(&"@".repeat(sequence.len()));
            fasta.extend([b">", &header[..], &wrap(sequence), b"\n"].concat());
            fastq.extend([b"@", &header[..], &wrap(sequence), b"\n+\n", &qualities, b"\n"].concat());
        }
        let written = Vec::from_iter(entries.iter().map(|(id, rest, letters)| show(id, rest, letters.as_bytes())));
        prop_assert_eq!(&read(&fasta).unwrap(), &written);
        prop_assert_eq!(&read(&fastq).unwrap(), &written);
    }
}
