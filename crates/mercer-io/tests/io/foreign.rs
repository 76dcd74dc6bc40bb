use std::io::{Cursor, Write};

use mercer_io::places::{Columns, RegionFile};
use mercer_io::{Format, IdTable, document, sequence, table};

use crate::{assert_error, input, saved_forms};

/// The first lines of files of text, and a word of the message.
const TEXTS: [(&str, &str); 7] = [
    ("% weather\n\n@RELATION days\n@ATTRIBUTE wind real\n@DATA\n3\n", "ARFF"),
    ("LOCUS       X1   4 bp    DNA\nORIGIN\n        1 acgt\n//\n", "GenBank"),
    ("ID   X1; SV 1; linear; DNA; STD; SYN; 4 BP.\nSQ   Sequence\n     acgt 4\n//\n", "EMBL"),
    ("# STOCKHOLM 1.0\na AC.T\n//\n", "Stockholm"),
    ("CLUSTAL O(1.2.4) multiple sequence alignment\n\na   AC-T\n", "Clustal"),
    ("@HD\tVN:1.6\nr\t4\t*\t0\t0\t*\t*\t0\t0\tACGT\t++++\n", "samtools fasta"),
    ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n", "Matrix Market"),
];

fn zipped(name: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.finish().unwrap().into_inner()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_named(bytes: &[u8], words: &str) {
    assert_error(input(bytes).format(), None, words);
    assert_error(sequence::Reader::new(input(bytes).with_format(Format::Fasta)), None, words);
    assert_error(table::Reader::new(input(bytes)), None, words);
    assert_error(IdTable::read(input(bytes), ["a"]), None, words);
    assert_error(RegionFile::read(input(bytes), &Columns::default()), None, words);
}

#[test]
fn every_reader_names_a_binary_format() {
    let tar = [&b"a.fa"[..], &[0; 253], b"ustar  \0"].concat();
    for (bytes, words) in [
        (&b"PAR1\x15\x04"[..], "Parquet"),
        (b"\x89HDF\r\n\x1a\n\0", "HDF5"),
        (b"\x80\x04\x95", "pickle"),
        (b"X\n\0\0\0\x03", "readRDS"),
        (b"BAM\x01\0", "BAM"),
        (b"C'A\x1a\0\0\0\0", "twoBitToFa"),
        (b"%PDF-1.7\n", "pdftotext"),
        (&tar, "tar -xf"),
        (&zipped("word/document.xml"), "Word"),
    ] {
        for bytes in [bytes, &gzip(bytes)] {
            assert_named(bytes, words);
            assert_error(document::read(input(bytes)), None, words);
            assert_error(input(bytes).with_format(Format::Table).format(), None, words);
        }
    }
}

#[test]
fn a_format_of_text_is_named_unless_it_is_to_be_a_document() {
    for (text, words) in TEXTS {
        for bytes in saved_forms(text).into_iter().chain([gzip(text.as_bytes())]) {
            assert_named(&bytes, words);
        }
        assert_eq!(document::read(input(text)).unwrap(), text.trim());
        assert!(input(text).with_format(Format::Lines).refuse_foreign().is_ok());
    }
}

#[test]
fn a_file_that_only_begins_like_another_format_is_read() {
    for (text, format) in [
        ("PAR1,PAR2\n1,a\n2,b\n", Format::Table),
        ("CRAM\nBAMK\n", Format::List),
        ("LOCUS ID\tlabel\nx\ta\ny\tb\n", Format::Table),
        ("ID   ,label\n1,a\n2,b\n", Format::Table),
        ("@relation\nACGT\n+\nIIII\n", Format::Fastq),
        ("@HD\nACGT\n+\nIIII\n", Format::Fastq),
    ] {
        assert_eq!(input(text).format().unwrap(), Some(format), "{text}");
    }
}
