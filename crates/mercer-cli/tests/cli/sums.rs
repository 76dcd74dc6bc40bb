//! What the commands tell of a model whose kernel is a sum of unlike terms.

use std::collections::HashMap;

use mercer::{Model, Silent};

use crate::explain::{as_fasta, by_position};
use crate::sandbox::*;

const WORDS: &str =
    "gkm:l=7,k=5,weight=0.4+gkm:l=5,k=3,strands=1,weight=0.2+spectrum:k=3,weight=0.3";
const ALIGNED: &str = "degree:d=4,shift=2,weight=0.5";
/// It is no sum over patterns of letters.
const OPAQUE: &str = "subsequence:k=2,weight=0.3";
const LENGTH: usize = 40;

/// A positive has `TATAAAAG` at position 11, and `TGACTCA` somewhere after it.
fn record(is_positive: bool, number: usize) -> String {
    let mut letters = bases(&format!("{is_positive}{number}"), LENGTH);
    if is_positive {
        letters.replace_range(10..18, "TATAAAAG");
        letters.replace_range(20 + number % 13..27 + number % 13, "TGACTCA");
    }
    letters
}

fn trained(kernel: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, is_positive) in [("pos.fa", true), ("neg.fa", false)] {
        sandbox.write(name, as_fasta((0..120).map(|number| record(is_positive, number))));
    }
    sandbox.train(&format!("--positive pos.fa --negative neg.fa -C 0.1 --kernel {kernel}"));
    sandbox
}

fn scores(sandbox: &Sandbox, all: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<f64> {
    sandbox.write("new.fa", as_fasta(all));
    sandbox.ok("predict m new.fa").numbers("score")
}

fn bias(sandbox: &Sandbox) -> f64 {
    Model::load(sandbox.path("m")).unwrap().expansion().outputs().next().unwrap().bias
}

/// A new positive with each base at each position.
fn mutants() -> Vec<String> {
    let probe = record(true, 500);
    let edit =
        |at| ["A", "C", "G", "T"].map(|base| [&probe[..at], base, &probe[at + 1..]].concat());
    (0..LENGTH).flat_map(edit).collect()
}

#[test]
fn the_letters_share_the_score_of_any_sum() {
    let all = format!("{WORDS}+{ALIGNED}+gappy:k=2+{OPAQUE}");
    for kernel in [ALIGNED, "gappy", &format!("{ALIGNED}+{OPAQUE}"), &all] {
        let sandbox = trained(kernel);
        let mut probe = record(true, 500);
        probe.replace_range(3..4, "N");
        let score = scores(&sandbox, [&probe]);
        let observed = sandbox.ok("explain m new.fa");
        let values = observed.numbers("importance");
        assert_close(&observed.numbers("score")[..1], &score, 1e-9);
        assert_close(&[values.iter().sum::<f64>() + bias(&sandbox)], &score, 1e-6);
        assert!(values[3] == 0.0 && values[13] > 0.0, "{kernel}: {values:?}");

        let rows = by_position(&sandbox.ok("explain m new.fa --mode hypothetical"));
        let own = |(row, base): (&[f64], char)| "ACGT".find(base).map_or(0.0, |code| row[code]);
        assert_close(&Vec::from_iter(rows.chunks(4).zip(probe.chars()).map(own)), &values, 1e-7);

        let (after, before) = (scores(&sandbox, mutants()), scores(&sandbox, [record(true, 500)]));
        let changes = Vec::from_iter(after.iter().map(|after| after - before[0]));
        assert_close(&by_position(&sandbox.ok("explain m new.fa --mode ism")), &changes, 1e-6);
    }
}

#[test]
fn a_term_without_patterns_is_spread_evenly() {
    let sandbox = trained(&format!("spectrum:k=20+{OPAQUE}"));
    // No support vector holds a word of it, so only the other term counts.
    let score = scores(&sandbox, [bases("new", LENGTH)])[0];
    let share = (score - bias(&sandbox)) / LENGTH as f64;
    assert!(share.abs() > 1e-5);
    assert_close(&sandbox.ok("explain m new.fa").numbers("importance"), &[share; LENGTH], 1e-8);
}

/// The `deltasvm` and the `delta_score` of each substitution that whole words of 7 cover.
fn substitutions(sandbox: &Sandbox, models: &str) -> Run {
    let alternates = &mutants()[4 * 6..4 * (LENGTH - 6)];
    let alternates = Vec::from_iter(alternates.iter().filter(|own| **own != record(true, 500)));
    sandbox.write("ref.fa", as_fasta(alternates.iter().map(|_| record(true, 500))));
    sandbox.write("alt.fa", as_fasta(alternates));
    sandbox.ok(&format!("variants {models} --ref ref.fa --alt alt.fa --background 0"))
}

#[test]
fn without_norms_the_table_of_unequal_words_sums_to_the_change_in_score() {
    let terms = ["spectrum:k=7", "mismatch:k=5,strands=1,weight=0.1", "spectrum:k=2,weight=0.01"];
    let sandbox = trained(&terms.map(|term| format!("{term},normalize=false")).join("+"));
    let run = substitutions(&sandbox, "m");
    assert_close(&run.numbers("deltasvm"), &run.numbers("delta_score"), 1e-9);

    let table = sandbox.ok("weights m --to deltasvm");
    assert!(!table.log.contains("leave out"));
    let weights: HashMap<_, _> =
        table.column("#word").into_iter().zip(table.numbers("weight")).collect();
    assert_eq!(weights.len(), 1 << 14);
    let sum = |text: &str| (0..=LENGTH - 7).map(|at| weights[&text[at..at + 7]]).sum::<f64>();
    let alternates = sandbox.text("alt.fa");
    let changes =
        alternates.lines().skip(1).step_by(2).map(|own| sum(own) - sum(&record(true, 500)));
    assert_close(&Vec::from_iter(changes), &run.numbers("delta_score"), 1e-6);
}

#[test]
fn with_norms_the_table_of_unequal_words_follows_the_change_in_score() {
    let run = substitutions(&trained(WORDS), "m");
    let (table, full) = (run.numbers("deltasvm"), run.numbers("delta_score"));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let cosine = dot(&table, &full) / (dot(&table, &table) * dot(&full, &full)).sqrt();
    assert!(cosine > 0.98, "{cosine}");
}

#[test]
fn words_weigh_the_same_with_a_table_and_without() {
    let sandbox = trained(&format!("{WORDS}+{OPAQUE}"));
    let said = ["cover the kernel's word terms", "`subsequence`"];
    sandbox.ok("weights m --to deltasvm -o w.txt").says(&said);
    let top = sandbox.ok("weights m --class positive --top 1");
    assert!(
        ["TATAAAAG", "TGACTCA"].iter().any(|site| site.contains(top.says(&said).column("term")[0]))
    );
    // Two classes at once are scored word by word.
    let both = substitutions(&sandbox, "m --class negative --class positive").numbers("deltasvm");
    let positive = Vec::from_iter(both.into_iter().skip(1).step_by(2));
    assert_close(&positive, &substitutions(&sandbox, "m").numbers("deltasvm"), 1e-9);
    assert_close(&positive, &substitutions(&sandbox, "w.txt").numbers("deltasvm"), 1e-5);
}

#[test]
fn a_positional_model_shows_its_site_in_its_place() {
    for kernel in [ALIGNED, "window:k=3,pairs=aligned", &format!("{WORDS}+{ALIGNED}+{OPAQUE}")] {
        let sandbox = trained(kernel);
        let listed = sandbox.ok("weights m --class positive --top 8");
        let mut terms = listed.column("term")[..8].to_vec();
        terms.sort_by_key(|term| &term[2..]);
        assert_eq!(terms.join(" "), "T@11 A@12 T@13 A@14 A@15 A@16 A@17 G@18", "{kernel}");
        assert_eq!(listed.column("term").len(), if kernel.contains("gkm") { 16 } else { 8 });

        sandbox.ok("weights m -o where.svg");
        sandbox.ok("report m -o page.html");
        for name in ["where.svg", "page.html"] {
            assert!(sandbox.text(name).contains("Letters by position: positive"), "{kernel}");
        }
    }
}

#[test]
fn the_weights_of_single_letters_are_their_effects_on_the_score() {
    let sandbox = trained("degree:d=1");
    let mut effects = scores(&sandbox, mutants());
    for row in effects.chunks_mut(4) {
        let mean = row.iter().sum::<f64>() / 4.0;
        row.iter_mut().for_each(|effect| *effect -= mean);
    }
    let model = Model::load(sandbox.path("m")).unwrap();
    assert_close(&model.position_weights(None, &Silent).unwrap(), &effects, 1e-9);
}

#[test]
fn every_sum_has_motifs_with_their_sites_and_their_variants() {
    let free = format!("{WORDS}+{OPAQUE}");
    for kernel in [ALIGNED, "gappy:k=3,m=2,strands=1", &free, &format!("{free}+{ALIGNED}")] {
        let sandbox = trained(kernel);
        sandbox.write("new.fa", as_fasta([record(true, 500)]));
        let sites = sandbox.ok("sites m new.fa").out;
        let site = sites.lines().find(|line| line.contains("TATAAAAG")).expect(kernel);
        assert!(site.split('\t').nth(4).unwrap().parse::<f64>().unwrap() > 0.0, "{site}");

        let run = substitutions(&sandbox, "m");
        let changes = run.column("motif_change").into_iter().zip(run.column("pos"));
        assert!(changes.into_iter().any(|one| one == ("broken", "14")), "{kernel}: {}", run.out);
        assert_eq!(
            run.column("deltasvm")[0] == "NA",
            kernel.contains("degree") || kernel.contains("gappy")
        );
    }
}

#[test]
fn what_a_sum_cannot_give_is_refused_with_the_remedy() {
    let sandbox = trained(&format!("{WORDS}+{ALIGNED}+{OPAQUE}"));
    sandbox.write("g.fa", as_fasta([bases("genome", 500)]));
    sandbox.fails(2, "weights m --to deltasvm", &["position by position", "--kernel gkm"]);
    sandbox.fails(2, "scan m g.fa", &["position by position", "--kernel gkm", "--step 1"]);
    sandbox.fails(2, "features pos.fa --model m", &["no explicit feature map: use spectrum"]);
    sandbox.fails(1, "convert m --to libsvm", &["sequences"]);
    trained(WORDS).fails(2, "weights m -o where.svg", &["`degree`"]);
}
