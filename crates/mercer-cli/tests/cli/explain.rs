//! The weights of all words, the importance of letters, and motifs.

use mercer::{Model, Silent};

use crate::sandbox::*;

fn with_kernel(kernel: &str) -> String {
    TWO_FILES.replace("spectrum:k=4", kernel)
}

pub fn as_fasta(sequences: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    sequences.into_iter().map(|letters| format!(">x\n{}\n", letters.as_ref())).collect()
}

#[test]
fn the_weights_along_a_sequence_are_its_words_scores() {
    let sandbox = Sandbox::new();
    let sequence = "ATGACTCAGgggcggggTTGAGTCAcNTGACTCATGGCCATGACTCAT";
    let kernels = [
        ("gkm:l=6,k=4", true),
        ("gkm:l=5,k=3+window:k=5,weight=2", true),
        ("gkm:l=6,k=4,rbf=2", false),
        ("mismatch:k=14,m=2", false),
    ];
    for (kernel, is_table) in kernels {
        sandbox.train(&with_kernel(kernel));
        let model = Model::load(sandbox.path("m")).unwrap();
        let weights = model.word_weights(None).unwrap();
        assert_eq!(weights.is_table(), is_table, "{kernel}");
        let words: Vec<_> = (weights.length()..=sequence.len())
            .map(|end| &sequence[end - weights.length()..end])
            .collect();
        sandbox.write("words.fa", as_fasta(&words));
        let scores = sandbox.ok("predict m words.fa").numbers("score");
        let found = weights.along(sequence.as_bytes(), &Silent).unwrap();
        assert_eq!(found.len(), words.len());
        for ((word, found), score) in words.iter().zip(found).zip(scores) {
            assert!(
                if word.contains('N') { found.is_nan() } else { (found - score).abs() < 1e-9 },
                "{kernel} {word}"
            );
        }
        assert!(weights.along(b"ACG", &Silent).unwrap().is_empty());
    }
}

/// A sequence with a site of each class, a lower-case stretch and an unknown letter.
const PROBE: &str = "CATGACTCAGTTgggcggggACNTTGAGTCAC";

fn with_probe(kernel: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.train(&with_kernel(kernel));
    sandbox.write("probe.fa", as_fasta([PROBE]));
    sandbox
}

/// The values of a table with a column for each base, position by position.
pub fn by_position(run: &Run) -> Vec<f64> {
    let columns = ["A", "C", "G", "T"].map(|base| run.numbers(base));
    (0..columns[0].len()).flat_map(|at| columns.iter().map(move |column| column[at])).collect()
}

#[test]
fn the_table_of_deltasvm_has_each_word_on_one_strand_with_its_score() {
    let sandbox = with_probe("gkm:l=4,k=3");
    let table = sandbox.ok("weights m --to deltasvm");
    let words = table.column("#word");
    // Of the 256 words, 16 are their own reverse complement.
    assert_eq!(words.len(), 136);
    assert!(words.is_sorted() && words.contains(&"AAAC") && !words.contains(&"GTTT"));
    sandbox.write("words.fa", as_fasta(words));
    assert_close(
        &table.numbers("weight"),
        &sandbox.ok("predict m words.fa").numbers("score"),
        1e-6,
    );
    sandbox.fails(2, "weights m --to deltasvm --top 5", &["--top"]);
}

#[test]
fn the_letters_share_the_score() {
    for kernel in ["gkm:l=6,k=4", "gkm:l=6,k=4,rbf=2", "spectrum:k=3,weight=0.5+window:k=4"] {
        let sandbox = with_probe(kernel);
        sandbox.write("ends.fa", as_fasta([PROBE, "NNNNNNNN"]));
        let ends = sandbox.ok("predict m ends.fa").numbers("score");
        let observed = sandbox.ok("explain m probe.fa");
        assert_eq!(observed.header(), ["id", "class", "score", "position", "letter", "importance"]);
        assert_eq!(observed.column("letter").concat(), PROBE);
        let values = observed.numbers("importance");
        assert_close(&observed.numbers("score")[..1], &ends[..1], 1e-9);
        assert_close(&[values.iter().sum()], &[ends[0] - ends[1]], 1e-6);
        assert!(values[5] > 0.0 && values[15] < 0.0, "{kernel}");

        let all = by_position(&sandbox.ok("explain m probe.fa --mode hypothetical"));
        let own = |(row, base): (&[f64], char)| "ACGT".find(base).map_or(0.0, |code| row[code]);
        let own: Vec<f64> = all.chunks(4).zip(PROBE.to_uppercase().chars()).map(own).collect();
        assert_close(&own, &values, 1e-7);
        let against = sandbox.ok("explain m probe.fa --class negative").numbers("importance");
        assert_close(&against.iter().map(|value| -value).collect::<Vec<_>>(), &values, 1e-7);
    }
}

#[test]
fn every_mode_gives_the_scores_and_the_warnings_of_prediction() {
    let gapped = PROBE.replace("TTg", "T-Tg");
    for kernel in ["gkm:l=6,k=4,unknown=A", "gkm:l=6,k=4,rbf=2+spectrum:k=3 --no-bias"] {
        let sandbox = with_probe(kernel);
        sandbox.write("odd.fa", as_fasta([&gapped, "AC", PROBE]));
        let predicted = sandbox.ok("predict m odd.fa");
        for mode in ["observed", "hypothetical", "ism"] {
            let run = sandbox.ok(&format!("explain m odd.fa --mode {mode} --to gkmexplain"));
            let score = |line: &str| line.split('\t').nth(1).unwrap().parse().unwrap();
            let scores: Vec<f64> = run.out.lines().map(score).collect();
            assert_close(&scores, &predicted.numbers("score"), 1e-9);
            let warnings = predicted.log.lines().filter(|line| line.starts_with("warning"));
            run.says(&["has no features"]).says(&warnings.collect::<Vec<_>>());
        }
    }
}

#[test]
fn mutagenesis_equals_prediction_on_the_edited_sequence() {
    for kernel in ["gkm:l=7,k=5", "gkm:l=6,k=4,centre=5,rbf=2", "gappy", "subsequence:k=3"] {
        let sandbox = with_probe(kernel);
        let edit = |at| ["A", "C", "G", "T"].map(|base| [&PROBE[..at], base, &PROBE[at + 1..]]);
        let edits = (0..PROBE.len()).flat_map(edit).map(|parts| parts.concat());
        sandbox.write("edits.fa", as_fasta(edits));
        let scores = sandbox.ok("predict m probe.fa edits.fa").numbers("score");
        let changes: Vec<f64> = scores[1..].iter().map(|after| after - scores[0]).collect();
        assert_close(&by_position(&sandbox.ok("explain m probe.fa --mode ism")), &changes, 1e-6);
    }
}

#[test]
fn each_protein_is_explained_for_the_family_that_it_gets() {
    let sandbox = Sandbox::new();
    let train = "data/protein/test.fa.gz --label-from header --kernel mismatch:k=3";
    sandbox.train(train);
    let input = "m data/protein/train.fa.gz";
    let predicted = sandbox.ok(&format!("predict {input}"));
    let explained = sandbox.ok(&format!("explain {input}"));
    let (positions, classes) = (explained.column("position"), explained.column("class"));
    let firsts: Vec<usize> = (0..positions.len()).filter(|&row| positions[row] == "1").collect();
    let scores = explained.numbers("score");
    assert_eq!(
        firsts.iter().map(|&row| classes[row]).collect::<Vec<_>>(),
        predicted.column("label")
    );
    let scores: Vec<f64> = firsts.iter().map(|&row| scores[row]).collect();
    assert_close(&scores, &predicted.numbers("score"), 1e-9);
    sandbox.fails(2, &format!("explain {input} --to gkmexplain"), &["--class"]);
}

/// The header and the numbers of the one array in an `.npz` file that is not compressed.
fn array(file: &[u8], count: usize) -> (String, Vec<f64>) {
    let start = file.windows(6).position(|magic| magic == b"\x93NUMPY").unwrap();
    let (header, numbers) = file[start..].split_at(128);
    let number = |bytes: &[u8]| f64::from(f32::from_le_bytes(bytes.try_into().unwrap()));
    (String::from_utf8_lossy(header).into(), numbers.chunks(4).take(count).map(number).collect())
}

#[test]
fn every_format_holds_the_same_values() {
    let sandbox = with_probe("gkm:l=6,k=4");
    let table = by_position(&sandbox.ok("explain m probe.fa --mode hypothetical"));
    let line = sandbox.ok("explain m probe.fa --mode hypothetical --to gkmexplain").out;
    let positions = line.trim_end().split('\t').nth(2).unwrap().split(';');
    let cells = positions.flat_map(|own| own.split(',')).map(|cell| cell.parse().unwrap());
    assert_close(&cells.collect::<Vec<f64>>(), &table, 1e-6);

    sandbox.ok("explain m probe.fa -o why.npz").says(&["modisco motifs", "coded as A: 1 in all"]);
    let (header, values) = array(&sandbox.bytes("why.npz"), table.len());
    assert!(header.contains("'shape': (1, 4, 32)"), "{header}");
    let turned: Vec<f64> = (0..table.len()).map(|at| values[at % 4 * 32 + at / 4]).collect();
    assert_close(&turned, &table, 1e-7);
    let (_, ones) = array(&sandbox.bytes("why.onehot.npz"), table.len());
    let base = |at: usize| "ACGT".chars().zip(ones[at..].iter().step_by(32)).find(|b| *b.1 == 1.0);
    let spelt: String = (0..32).map(|at| base(at).unwrap().0).collect();
    assert_eq!(spelt, PROBE.to_uppercase().replace('N', "A"));

    sandbox.write("odd.fa", format!("><b>&\n{PROBE}\n"));
    sandbox.ok("explain m odd.fa -o why.svg");
    assert!(sandbox.text("why.svg").contains("&lt;b&gt;&amp;: class positive"));
}

#[test]
fn a_track_is_sorted_and_takes_the_mean_where_regions_overlap() {
    let sandbox = with_probe("gkm:l=6,k=4");
    let genome = [bases("left", 20), "TGACTCA".into(), bases("right", 33)].concat();
    sandbox.write("genome.fa", format!(">chr1\n{genome}\n"));
    sandbox.write("peaks.bed", "chr1\t20\t50\nchr1\t10\t40\n");
    sandbox.write("cut.fa", as_fasta([&genome[10..40], &genome[20..50]]));
    let cut = sandbox.ok("explain m cut.fa").numbers("importance");
    let mean = |at: usize| match at {
        ..10 => cut[at],
        30.. => cut[at + 20],
        _ => cut[at].midpoint(cut[at + 20]),
    };
    let track = sandbox.ok("explain m peaks.bed --genome genome.fa --to bedgraph").out;
    assert_eq!(track.lines().count(), 40);
    for (at, line) in track.lines().enumerate() {
        let value = line.strip_prefix(&format!("chr1\t{}\t{}\t", at + 10, at + 11)).unwrap();
        assert_close(&[value.parse().unwrap()], &[mean(at)], 1e-7);
    }
}

#[test]
fn what_cannot_be_explained_is_refused() {
    let sandbox = with_probe("spectrum:k=4");
    sandbox.fails(1, "explain m probe.fa pos.fa -o why.npz", &["`p1`", "48", "32", "--width"]);
    sandbox.fails(2, "explain m probe.fa --to npz", &["-o"]);
    sandbox.fails(1, "explain m probe.fa --to bedgraph", &["`x`", "--genome"]);
    sandbox.fails(2, "explain m probe.fa --to bedgraph --mode hypothetical", &["one value"]);
    sandbox.fails(1, "explain m three.fa -o why.svg", &["20 logos"]);
    sandbox.fails(2, "explain m probe.fa --top 3", &["--top"]);
    sandbox.write("long.fa", as_fasta([bases("long", 10_001)]));
    sandbox.fails(1, "explain m long.fa --mode ism", &["10001", "10000"]);
    sandbox.train(&with_kernel("subsequence:k=3"));
    sandbox.fails(2, "explain m probe.fa", &["--mode ism"]);
    sandbox.fails(2, "motifs m", &["no words"]);
    sandbox.train("data/heart_scale --kernel linear");
    sandbox.fails(2, "explain m data/heart_scale --mode ism", &["--mode", "sequences"]);
    sandbox.fails(2, "motifs m", &["mercer weights"]);
}

#[test]
fn each_class_gets_its_planted_motif_as_meme_and_as_logos() {
    let sandbox = Sandbox::new();
    sandbox.train("three.fa --label-from header --kernel gkm:l=7,k=5");
    let meme = sandbox.ok("motifs m --top 1").out;
    assert!(meme.starts_with("MEME version 4\n\nALPHABET= ACGT\n\nstrands: + -\n"), "{meme}");
    let motifs: Vec<&str> = meme.split("\nMOTIF ").skip(1).collect();
    let planted = [
        ("ap1", "TGACTCA", "TGAGTCA"),
        ("ebox", "CCACGTGG", "CCACGTGG"),
        ("gata", "AGATAAG", "CTTATCT"),
    ];
    assert_eq!(motifs.len(), planted.len(), "{meme}");
    for (motif, (class, site, reversed)) in motifs.into_iter().zip(planted) {
        let lines: Vec<&str> = motif.lines().collect();
        let consensus = lines[0].strip_prefix(&format!("{class}_1 ")).unwrap();
        assert!(consensus.contains(site) || consensus.contains(reversed), "{meme}");
        assert!(lines[1].contains(&format!("alength= 4 w= {} nsites= ", lines.len() - 2)));
        for row in &lines[2..] {
            assert_close(&[row.split(' ').map(|p| p.parse::<f64>().unwrap()).sum()], &[1.0], 1e-5);
        }
    }
    sandbox.ok("motifs m --class gata -o gata.svg");
    assert!(sandbox.text("gata.svg").contains("gata_1: "));
    sandbox.ok("report m -o page.html");
    assert!(sandbox.text("page.html").contains("Motif 1 of ebox"));
}

#[test]
fn random_sequences_have_no_motifs() {
    let sandbox = Sandbox::new();
    for name in ["pos.fa", "neg.fa"] {
        sandbox
            .write(name, as_fasta((0..100).map(|number| bases(&format!("{name}{number}"), 100))));
    }
    sandbox.train(&with_kernel("gkm:l=8,k=5"));
    assert!(!sandbox.ok("motifs m").says(&["no motifs"]).out.contains("MOTIF"));
}

#[test]
fn words_shorter_than_the_site_find_it_too() {
    let sandbox = Sandbox::new();
    let files = "--positive data/dna/train.pos.fa.gz --negative data/dna/train.neg.fa.gz";
    sandbox.train(&format!("{files} --kernel spectrum:k=5"));
    let log = sandbox.ok("motifs m --top 3").log.to_uppercase();
    assert!(log.contains("GCATACTT") || log.contains("AAGTATGC"), "{log}");
}
