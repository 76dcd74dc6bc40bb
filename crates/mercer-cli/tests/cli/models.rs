//! The model file.

use std::io::{Read, Write};

use ciborium::Value;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use mercer::{Model, Silent, Source, Trainer};

use crate::sandbox::{Run, Sandbox, TWO_FILES, assert_close};

/// Each model in `tests/models`, and the input that its `.tsv` holds the predictions for.
const SAVED: &[(&str, &str)] = &[
    ("v1-dna", "dna.fa"),
    ("v1-protein", "protein.fa"),
    ("v1-terms", "text.jsonl"),
    ("v1-labels", "text.jsonl"),
    ("v1-characters", "text.jsonl"),
    ("v1-words", "text.jsonl"),
    ("v1-calibrated", "text.jsonl"),
    ("v1-graph", "nodes.txt"),
    ("v1-vectors", "vectors.txt"),
    ("v1-scaled", "vectors.txt"),
    ("v1-table", "penguins.csv"),
    ("v1-images", "images.npy"),
    ("v1-nu-svc", "vectors.txt"),
    ("v1-hard-margin", "vectors.txt"),
    ("v1-nu-svr", "vectors.txt"),
    ("v1-svr", "dna.fa"),
    ("v1-one-class", "dna.fa"),
    ("v1-distances", "counts.txt"),
    ("v1-sum", "dna.fa"),
    ("v1-sites", "sites.fa"),
    ("v1-precomputed", "matrix.tsv"),
    ("v1-reduced", "vectors.txt"),
    ("v1-french", "french.txt"),
    ("v1-cell-types", "dna.fa"),
    ("v1-estimator", "dna.fa"),
    ("v2-french", "french.txt"),
    ("v2-alignment", "protein.fa"),
    ("v2-neighbours", "protein.fa"),
    ("v2-auto", "dna.fa"),
    ("v2-landmarks", "dna.fa"),
    ("v2-weights", "text.jsonl"),
    ("v2-rich", "text.jsonl"),
    ("v2-fields", "tickets.csv"),
    ("v2-amounts", "amounts.csv"),
    ("v2-columns-svr", "dna.fa"),
    ("v2-lineages", "reads.fa"),
];

fn saved(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/models/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn unpack(model: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    MultiGzDecoder::new(model).read_to_end(&mut plain).unwrap();
    plain
}

fn pack(plain: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

/// The mark and the version take this many bytes.
const PREAMBLE: usize = 14;

#[test]
fn models_of_every_earlier_release_score_as_they_did() {
    let sandbox = Sandbox::new();
    for (name, input) in SAVED {
        let has_scores = !(name.ends_with("svr") || name.ends_with("lineages"));
        let more = if has_scores { "--all-scores" } else { "" };
        let found = sandbox.ok(&format!("predict models/{name}.model models/{input} {more}"));
        let out = String::from_utf8(saved(&format!("{name}.tsv"))).unwrap();
        let expected = Run { code: None, out, log: String::new() };
        for column in expected.header() {
            let (found, expected) = (found.column(column), expected.column(column));
            assert_eq!(found.len(), expected.len(), "{name}");
            for (found, expected) in found.into_iter().zip(expected) {
                if ["id", "label", "runner_up"].contains(&column) || expected == "NA" {
                    assert_eq!(found, expected, "{name}");
                } else {
                    assert_close(&[found.parse().unwrap()], &[expected.parse().unwrap()], 1e-5);
                }
            }
        }
    }
}

#[test]
fn a_model_has_the_oldest_version_that_holds_it() {
    let sandbox = Sandbox::new();
    for (input, version) in [
        (TWO_FILES, 1),
        (
            "models/amounts.csv --task svr --label-column price --label-column share --ignore-column day",
            2,
        ),
        ("models/amounts.csv", 2),
        ("three.fa --label-from header --kernel alignment", 2),
        ("models/french.txt --language french", 2),
    ] {
        sandbox.train(input);
        assert_eq!(unpack(&sandbox.bytes("m"))[PREAMBLE - 1], version, "{input}");
    }
}

#[test]
fn saving_and_loading_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("vectors", "a 1:0.1 7:2\nb 2:1e-9\nc 1:3\na 7:1\nb\nc 1:2 2:1\n");
    sandbox.write("matrix", "a 0:1 1:2 2:1\nb 0:2 1:1 2:3\n");
    let sequences = Source::files([sandbox.path("three.fa")]).labels_from_headers();
    let vectors = Source::files([sandbox.path("vectors")]);
    let matrix = Source::files([sandbox.path("matrix")]).kind(mercer::Kind::KernelValues);
    for (source, kernel) in [
        (&sequences, "gkm:l=7,k=4,d=2,filter=none,strands=1,unknown=C"),
        (&sequences, "mismatch:k=4,m=2,rbf=2+window:k=3,score=matches,power=2,weight=0.3"),
        (&vectors, "poly:degree=2,coef0=1+sigmoid:weight=0.1+rbf:sigma=2"),
        (&vectors, "linear"),
        (&matrix, "precomputed"),
    ] {
        let data = source.read(&Silent).unwrap();
        let model = Trainer::new().kernel(kernel.parse().unwrap()).fit(&data, &Silent).unwrap();
        model.save(sandbox.path("m")).unwrap();
        let loaded = Model::load(sandbox.path("m")).unwrap();
        let [before, after] =
            [&model, &loaded].map(|m| m.classifier().unwrap().predict(&data, &Silent).unwrap());
        assert!(before.iter().eq(after.iter()), "{kernel}");
        assert!(model.support_vectors().eq(loaded.support_vectors()), "{kernel}");
        loaded.save(sandbox.path("again")).unwrap();
        assert!(sandbox.bytes("m") == sandbox.bytes("again"), "{kernel}");
    }
}

#[test]
fn each_fault_of_a_model_file_has_its_message() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    let whole = sandbox.bytes("m");
    let mut newer = unpack(&whole);
    newer[PREAMBLE - 1] = 23;
    let mut flipped = whole.clone();
    flipped[whole.len() - 6] ^= 1;
    // A map whose first key claims to be 2⁶² bytes long.
    let boastful = [&unpack(&whole)[..PREAMBLE], b"\xa1\x7b\x40\0\0\0\0\0\0\0"].concat();
    let cases = [
        (whole[..whole.len() / 2].to_vec(), "cut short"),
        (Vec::new(), "cut short"),
        (flipped, "damaged"),
        (pack(&newer), "format version 23"),
        (pack(&boastful), "the model file is"),
        (sandbox.bytes("pos.fa"), "not a model of Mercer"),
        (pack(&sandbox.bytes("pos.fa")), "not a model of Mercer"),
    ];
    for (bytes, words) in cases {
        sandbox.write("bad", bytes);
        sandbox.fails(1, "predict bad pos.fa", &["bad: ", words]);
    }
    sandbox.fails(1, "inspect absent", &["absent: cannot read"]);
    assert!((0..whole.len()).all(|end| Model::read(&whole[..end]).is_err()));
}

/// Changes the array, number or text that is reached when `skip` others have been passed.
fn spoil(value: &mut Value, skip: &mut usize, how: usize) -> bool {
    match value {
        Value::Map(entries) => return entries.iter_mut().any(|(_, value)| spoil(value, skip, how)),
        Value::Array(items) => return items.iter_mut().any(|value| spoil(value, skip, how)),
        _ if *skip > 0 => *skip -= 1,
        Value::Bytes(bytes) if bytes.len() >= 8 && how < 3 => {
            match how {
                0 => bytes.truncate(bytes.len() - 8),
                1 => bytes[..8].fill(0xff),
                _ => bytes[0] ^= 1,
            }
            return true;
        }
        _ => {
            let others = [
                Value::from(u64::MAX),
                Value::from("0"),
                Value::from("99999999999"),
                Value::Bytes(Vec::new()),
            ];
            *value = others[how].clone();
            return true;
        }
    }
    false
}

#[test]
fn a_wrong_field_under_a_right_checksum_never_panics() {
    let (mut refused, mut usable) = (0, 0);
    for (name, input) in &SAVED[1..] {
        let plain = unpack(&saved(&format!("{name}.model")));
        let body: Value = ciborium::from_reader(&plain[PREAMBLE..]).unwrap();
        let path = format!("{}/tests/models/{input}", env!("CARGO_MANIFEST_DIR"));
        let intact = Model::read(&saved(&format!("{name}.model"))[..]).unwrap();
        let data = Source::files([path]).for_model(&intact).read_unlabelled(&Silent).unwrap();
        for how in 0..4 {
            for mut field in 0.. {
                let (mut body, mut bytes) = (body.clone(), plain[..PREAMBLE].to_vec());
                if !spoil(&mut body, &mut field, how) {
                    break;
                }
                ciborium::into_writer(&body, &mut bytes).unwrap();
                let outcome = Model::read(&pack(&bytes)[..]).and_then(|model| {
                    assert!(model.support_vectors().count() > 0);
                    match model.lineages() {
                        Some(_) => model.assigner()?.assign(&data, &Silent).map(|all| all.len()),
                        None => {
                            model.classifier()?.predict(&data, &Silent).map(|all| all.iter().len())
                        }
                    }
                });
                match outcome {
                    Ok(count) => usable += usize::from(count == data.len()),
                    Err(_) => refused += 1,
                }
            }
        }
    }
    assert!(usable > 0 && refused > 3 * usable, "{refused} refused, {usable} usable");
}
