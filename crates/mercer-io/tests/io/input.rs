use std::io::{self, Cursor, Read};

use mercer_io::{EdgeList, Encoding, Format, IdTable, Input, Result, SubstitutionMatrix, libsvm};
use proptest::prelude::*;

use crate::sequence::{read, records};
use crate::{assert_error, input, read_numbered, saved_forms, seeded};

fn gzip(text: &str) -> Vec<u8> {
    all(flate2::read::GzEncoder::new(text.as_bytes(), flate2::Compression::fast()))
}

fn bzip2(text: &str) -> Vec<u8> {
    all(bzip2::read::BzEncoder::new(text.as_bytes(), bzip2::Compression::fast()))
}

fn zstd(text: &str) -> Vec<u8> {
    zstd::encode_all(text.as_bytes(), 1).unwrap()
}

fn xz(text: &str) -> Vec<u8> {
    let options = lzma_rust2::XzOptions::with_preset(0);
    let mut writer = lzma_rust2::XzWriter::new(Vec::new(), options).unwrap();
    io::Write::write_all(&mut writer, text.as_bytes()).unwrap();
    writer.finish().unwrap()
}

fn all(mut stream: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    bytes
}

fn count(bytes: &[u8]) -> Result<usize> {
    Ok(records(Input::new("in", Cursor::new(bytes.to_vec()))?)?.len())
}

#[test]
fn joined_archives_are_read_to_the_end() {
    for compress in [gzip, bzip2, zstd, xz] {
        let bytes = [">a\nAC\n", "GT\n>b\nTT\n", ""].map(compress).concat();
        assert_eq!(read(bytes).unwrap(), ["a||ACGT", "b||TT"]);
    }
}

#[test]
fn a_cut_archive_is_an_error() {
    let long: String = (0..20_000).map(|i| format!(">{i}\nACGT\n")).collect();
    for compress in [gzip, bzip2, zstd, xz] {
        let bytes = compress(">a\nACGT\n");
        for length in 5..bytes.len() {
            assert_error(count(&bytes[..length]), None, "cut short");
        }
        let bytes = compress(&long);
        assert_eq!(count(&bytes).unwrap(), 20_000);
        assert_error(count(&bytes[..bytes.len() - 3]), None, "cut short");
    }
}

#[test]
fn tiny_files_are_read() {
    assert_eq!(read("").unwrap(), [""; 0]);
    assert_eq!(read(b"\xef\xbb\xbf").unwrap(), [""; 0]);
    assert_eq!(read("A").unwrap(), ["1||A"]);
    assert_eq!(read("BZ").unwrap(), ["1||BZ"]);
    assert_eq!(read(">a\nC").unwrap(), ["a||C"]);
}

#[test]
fn a_peptide_is_not_taken_for_bzip2() {
    assert_eq!(read("BZHKL\n").unwrap(), ["1||BZHKL"]);
}

#[test]
fn a_pipe_may_give_one_byte_at_a_time() {
    struct Drip(Cursor<Vec<u8>>);
    impl Read for Drip {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(1).read(buffer)
        }
    }
    let text = ">é\r\nACGT\r\n".repeat(10_000);
    for bytes in [gzip(&text), text.into()] {
        let records = records(Input::new("in", Drip(Cursor::new(bytes))).unwrap()).unwrap();
        assert!(records.iter().all(|record| record.id() == "é" && record.sequence() == b"ACGT"));
        assert_eq!(records.last().unwrap().line(), 19_999);
    }
}

#[test]
fn other_encodings_must_be_named() {
    let id = |bytes: &[u8], name: &str| {
        let records = records(input(bytes).with_encoding(name.parse().unwrap()))?;
        Ok(records[1].id().to_owned())
    };
    let latin = b">a\nAC\n>caf\xe9\nGT\n";
    assert_error(id(latin, "utf-8"), Some(3), "⟦encoding⟧");
    assert_error(id(latin, "shift_jis"), Some(3), "not valid Shift_JIS");
    assert_eq!(id(latin, "Latin-1").unwrap(), "café");
    assert_eq!(id("\u{feff}>a\nAC\n>café\nGT\n".as_bytes(), "latin1").unwrap(), "café");

    let unmarked: Vec<u8> = ">a\nAC\n>b\nGT\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_error(id(&unmarked, "utf-8"), None, "⟦encoding=utf-16le⟧");
    assert_eq!(id(&unmarked, "utf-16le").unwrap(), "b");
    assert!("klingon".parse::<Encoding>().is_err());
}

#[test]
fn a_path_that_cannot_be_read_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let error = Input::open(folder.path().join("absent.fa")).unwrap_err();
    assert_eq!(error.io_kind(), Some(io::ErrorKind::NotFound));
    assert!(error.file().ends_with("absent.fa"));
    assert!(Input::open(folder.path()).unwrap_err().io_kind().is_some());
}

#[test]
fn the_content_tells_the_format() {
    for (text, format) in [
        ("; comment\n>a\nACGT\n", Some(Format::Fasta)),
        (">1 2:3\n1 ACGT\n", Some(Format::Fasta)),
        ("@a\nAC\n+\n>I\n", Some(Format::Fastq)),
        ("ACGT\nMKV*\n", Some(Format::List)),
        ("NAN\nINF\n", Some(Format::List)),
        ("# comment\n+1\n-1 qid:1 3:1\n", Some(Format::Libsvm)),
        ("1 0.5\n0.5 1\n", Some(Format::Matrix)),
        ("1;0,5\n", Some(Format::Matrix)),
        ("1,3 1:1\n2,4 2:1\n", Some(Format::Libsvm)),
        ("1\t1:1\t2:1\n2\t1:3\t2:1 # a b\n", Some(Format::Libsvm)),
        ("1, 3, 4, 5 1:1 2:1\n2, 4, 5, 6 2:1\n", Some(Format::Libsvm)),
        ("1 1:0,5\n2 1:0,7\n", Some(Format::Libsvm)),
        ("t,x,y\n2021-05-02 08:15:00,1.5,a\n2021-05-03 09:00:00,2,b\n", Some(Format::Table)),
        ("t,x,y\n08:15:00,1.5,a\n09:00:00,2,b\n", Some(Format::Table)),
        ("8:15;1,5;a\n9:00;2;b\n", Some(Format::Table)),
        ("t,x,y\n5/2/21 8:15,1.5,a\n5/3/21 9:00,2,b\n", Some(Format::Table)),
        ("x,y,t\n1.5,a,2021-05-02 08:15\n2,b,2021-05-03 09:00\n", Some(Format::Table)),
        ("x, y, t\n1.5, a, 08:15\n2, b, 09:00\n", Some(Format::Table)),
        ("[\n {\n  \"x\": 1\n }\n]\n", Some(Format::JsonLines)),
        (">a,b\nAC,\n", Some(Format::Fasta)),
        ("name,sequence\na,ACGT\n", Some(Format::Table)),
        ("ham\tat 10:30 then\nspam\twin\n", Some(Format::Table)),
        ("@you hi,ham\n@me win,spam\n", Some(Format::Table)),
        ("text,label\n\"a\n> b\n12\n\",ham\n", Some(Format::Table)),
        ("{\"text\": \"a 1:2\"}\n", Some(Format::JsonLines)),
        ("__label__a b, c\n", Some(Format::FastText)),
        ("# nothing\n", None),
    ] {
        for bytes in saved_forms(text) {
            assert_eq!(input(bytes).format().unwrap(), format, "{text}");
        }
    }
    assert_error(input("Dear all\nSee you soon\n").format(), None, "⟦format=lines⟧");
    assert_error(input("At 10:30 we all met\n42\nIt was so good\n").format(), None, "lines");
    assert_eq!(input("0101\n").with_format(Format::List).format().unwrap(), Some(Format::List));
    for &format in Format::ALL {
        assert_eq!(format.name().to_uppercase().parse::<Format>().unwrap(), format);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..seeded() })]

    #[test]
    fn any_text_is_read_or_refused_on_one_of_its_lines(text in "[>@+;#:,\"ab01é\u{feff} \t\r\n]{0,30}") {
        let sequences = |format| records(input(&text).with_format(format)).err();
        let errors = [
            input(&text).format().err(),
            sequences(Format::Fasta),
            sequences(Format::Fastq),
            sequences(Format::List),
            libsvm::Reader::new(input(&text)).read_gram().err(),
            crate::matrix::read(&text).err(),
            IdTable::read(input(&text), ["a", "1"]).and_then(|table| table.number("a")).err(),
            read_numbered(input(&text), 2).err(),
            SubstitutionMatrix::read(input(&text)).err(),
            EdgeList::read(input(&text)).err(),
            crate::table::read(&text, &["a"]).err(),
        ];
        let lines = 1..=text.split(['\r', '\n']).count() as u64;
        for error in errors.into_iter().flatten() {
            prop_assert!(error.line().is_none_or(|line| lines.contains(&line)), "{error}");
        }
    }
}
