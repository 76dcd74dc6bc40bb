//! A file holds the format that its name says, and a command's files appear together.

use std::io::Read;

use serde_json::{Value, json};

use crate::desk::{Desk, TWO_FILES, bases, fasta};

/// Has the model `m` of `pos.fa` and `neg.fa`, and `t`, a linear one of `t.csv`.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.train(TWO_FILES);
    let labels = ["\"big, \"\"red\"\"\"", "=2+2"];
    let rows = (0..20).map(|at| format!("r{at},{},{}\n", at % 2 * 9 + at % 3, labels[at % 2]));
    desk.write("t.csv", format!("id,size,label\n{}", rows.collect::<String>()));
    desk.ok("train t.csv --kernel linear -o t");
    desk.write("g.fa", format!(">chr1\n{}\n", bases("genome", 6000)));
    desk.write("peaks.bed", "chr1\t100\t148\nchr1\t900\t948\n");
    desk
}

fn unzip(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    flate2::read::MultiGzDecoder::new(bytes).read_to_end(&mut plain).unwrap();
    plain
}

/// Fails unless all rows are equally long.
fn cells(bytes: &[u8], delimiter: u8) -> Vec<Vec<String>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).from_reader(bytes);
    reader.into_deserialize().map(Result::unwrap).collect()
}

fn parse(desk: &Desk, name: &str) -> Value {
    serde_json::from_slice(&desk.bytes(name)).unwrap()
}

#[test]
fn every_table_is_the_same_in_every_format() {
    let desk = desk();
    desk.write("ref.fa", ">v\nACGTTGACTCAGGA\n");
    desk.write("alt.fa", ">v\nACGTTGAATCAGGA\n");
    for line in [
        "predict t t.csv --all-scores -o",
        "cv t.csv --predictions",
        "tune t.csv --kernel linear -C 1 --predictions",
        "inspect t --support-vectors -o",
        "weights t -o",
        "explain t t.csv -o",
        "explain m pos.fa --mode hypothetical -o",
        "variants m --ref ref.fa --alt alt.fa --background 0 -o",
        "features t.csv --kernel linear --names",
    ] {
        for ending in ["tsv", "out", "csv", "CSV.GZ", "json", "jsonl"] {
            desk.ok(&format!("{line} x.{ending}"));
        }
        let rows = cells(&desk.bytes("x.tsv"), b'\t');
        assert_eq!(cells(&desk.bytes("x.csv"), b','), rows, "{line}");
        assert_eq!(desk.bytes("x.out"), desk.bytes("x.tsv"), "{line}");
        assert_eq!(unzip(&desk.bytes("x.CSV.GZ")), desk.bytes("x.csv"), "{line}");

        let text = desk.text("x.jsonl");
        let objects: Vec<Value> = text.lines().map(|l| serde_json::from_str(l).unwrap()).collect();
        assert_eq!((parse(&desk, "x.json"), objects.len()), (json!(objects), rows.len() - 1));
        for (row, object) in rows[1..].iter().zip(objects) {
            for (key, cell) in rows[0].iter().zip(row) {
                let expected = match cell.as_str() {
                    "NA" => Value::Null,
                    cell => cell.parse().unwrap_or(json!(cell.trim_start_matches('\''))),
                };
                assert_eq!(object[key.trim_start_matches('\'')], expected, "{line}: {key}");
            }
        }
    }
    desk.ok("predict t t.csv -o x.csv");
    let rows = cells(&desk.bytes("x.csv"), b',');
    assert_eq!([&rows[1][1], &rows[2][1]], ["big, \"red\"", "'=2+2"]);
}

#[test]
fn in_json_a_label_is_text_a_value_is_a_number_and_several_labels_are_a_list() {
    let desk = Desk::new();
    let rows = |label: fn(usize) -> &'static str| -> String {
        (0..20).map(|at| format!("{} 1:{} 2:{}\n", label(at), at % 2, at % 3)).collect()
    };
    desk.write("one", rows(|at| ["1", "2"][at % 2]));
    desk.write("several", rows(|at| ["1,3", "2"][at % 2]));
    for (input, truth) in
        [("one", json!("1")), ("one --task svr", json!(1)), ("several", json!(["1", "3"]))]
    {
        desk.ok(&format!("cv {input} --predictions x.json"));
        assert_eq!(parse(&desk, "x.json")[0]["truth"], truth);
    }
}

#[test]
fn a_summary_is_what_json_gives_or_one_csv_table() {
    let desk = desk();
    for line in [
        "eval t t.csv",
        "cv t.csv",
        "tune t.csv --kernel linear -C 1 --nested",
        "inspect t",
        "gram t.csv --check",
        "cache-bench t.csv --repeats 0",
    ] {
        desk.ok(&format!("{line} -o x.json"));
        assert_eq!(desk.text("x.json"), desk.ok(&format!("{line} --json")).out, "{line}");
        for _ in 0..2 {
            desk.ok(&format!("{line} -o x.csv"));
        }
        assert_eq!(cells(&desk.bytes("x.csv"), b',')[0], desk.ok(line).header(), "{line}");
        std::fs::remove_file(desk.path("x.csv")).unwrap();
        desk.fails(2, &format!("{line} --json -o y.csv"), &["y.csv", ".json"]);
    }
    desk.ok("eval t t.csv -o x.csv");
    let rows = cells(&desk.bytes("x.csv"), b',');
    assert!(rows.iter().any(|row| row == &["class/big, \"red\"/records", "10"]), "{rows:?}");
    desk.fails(2, "tune -o x.csv t.csv", &["named like the inputs"]);
}

#[test]
fn matrices_tracks_and_regions_follow_their_names() {
    let desk = desk();
    desk.write("a.fa", ">1\nAAAC\n>2\nACAC\n");
    for (name, expected) in [("k.csv", "5,2\n2,5\n"), ("k.json", "[\n[5,2],\n[2,5]\n]\n")] {
        desk.ok(&format!("gram a.fa --kernel spectrum:k=2,strands=1,normalize=false -o {name}"));
        assert_eq!(desk.text(name), expected);
    }
    let track = desk.ok("explain m peaks.bed --genome g.fa --to bedgraph").out;
    for name in ["x.bdg", "x.BG", "x.bedGraph"] {
        desk.ok(&format!("explain m peaks.bed --genome g.fa -o {name}"));
        assert_eq!(desk.text(name), track);
    }
    for line in ["scan m g.fa", "negatives peaks.bed --genome g.fa"] {
        desk.ok(&format!("{line} -o x.csv"));
        let rows = cells(&desk.bytes("x.csv"), b',');
        assert_eq!(rows[0][..3], ["chrom", "start", "end"]);
        assert_eq!(rows[1..], cells(desk.ok(line).out.as_bytes(), b'\t'));
    }
    desk.write("even.fa", fasta("e", "", "TGACTCA", 3));
    desk.ok("explain m even.fa -o a.npz --one-hot b.npy");
    desk.ok("explain m even.fa -o c.npy");
    assert!(
        desk.bytes("a.npz").starts_with(b"PK") && desk.bytes("c.npy").starts_with(b"\x93NUMPY")
    );
    assert_eq!(desk.bytes("b.npy").len(), 128 + 3 * 4 * 48 * 4);
    assert_eq!(desk.bytes("b.npy"), desk.bytes("c.onehot.npy"));
}

#[test]
fn a_wrong_name_is_refused_before_any_input_is_read() {
    let desk = Desk::new();
    for line in [
        "train absent -o x.csv",
        "train absent -o x.json.gz",
        "train absent -o x.pkl",
        "train absent -o x.zst",
        "reduce absent -o x.libsvm",
        "convert absent --to libsvm -o x.json",
        "predict absent absent -o x.bed",
        "predict absent absent -o x.model",
        "predict absent absent -o x.csv.xz",
        "predict absent absent -o x.gz.gz",
        "cv absent --predictions x.html",
        "tune absent --report x.svg",
        "report absent -o x.JSON",
        "scan absent absent -o x.bw",
        "variants absent absent --genome absent -o x.vcf",
        "motifs absent --to meme -o x.svg",
        "weights absent --to deltasvm -o x.csv",
        "explain absent absent --to npz -o x.npy",
        "negatives absent --genome absent --to fasta -o x.bed",
        "negatives absent -o x.bed",
        "gram absent --check -o x.npy",
        "features absent -o x.csv",
        "features absent --names x.npz",
        "cache-bench absent --record x.tsv",
    ] {
        desk.fails(2, line, &[line.rsplit(' ').next().unwrap(), "end the name in ."]);
    }
}

#[test]
fn a_file_beside_the_output_is_replaced_only_if_it_came_with_it() {
    let desk = desk();
    for (line, main, beside, flag) in [
        ("explain m pos.fa", "e.npz", "e.onehot.npz", "--one-hot"),
        ("features t.csv --kernel linear", "f", "f.names", "--names"),
    ] {
        let line = format!("{line} -o {main}");
        desk.ok(&line);
        desk.ok(&line);
        desk.write(beside, "my own");
        desk.fails(2, &line, &[beside, flag]);
        assert_eq!(desk.text(beside), "my own");
        desk.ok(&format!("{line} {flag} {beside}"));
        std::fs::remove_file(desk.path(main)).unwrap();
        desk.fails(2, &line, &[beside, flag]);
    }

    desk.write("top-words.svg", "<svg></svg>");
    desk.ok("report m -o page.html --svg .").says(&["top-words.1.svg"]);
    let files = desk.files();
    desk.ok("report m -o page.html --svg .");
    assert_eq!((desk.files(), desk.text("top-words.svg")), (files, "<svg></svg>".into()));
}

#[test]
fn a_closed_pipe_costs_no_file() {
    let desk = desk();
    for (line, name) in [
        ("features data/heart_scale --kernel poly:degree=2 --names n", "n"),
        ("cv t.csv -o c --predictions -", "c"),
        ("tune t.csv --kernel linear -C 1 -o tuned", "tuned"),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert!(desk.command(line).stdout(writer).output().unwrap().status.success(), "{line}");
        assert!(!desk.bytes(name).is_empty());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn if_one_output_fails_none_appears() {
    let desk = desk();
    for line in [
        "cv t.csv --report x.html --predictions x.csv.gz -o /dev/full",
        "tune t.csv --kernel linear -C 1 -o x --predictions x.csv --report /dev/full",
        "cache-bench t.csv --repeats 0 --record x.csv --report x.html -o /dev/full",
        "explain m pos.fa --to npz --one-hot x.npz -o /dev/full",
    ] {
        desk.fails(1, line, &["/dev/full: cannot write"]);
    }
    desk.fails(2, "cv t.csv --predictions /dev/stdout", &["a file of its own"]);
}
