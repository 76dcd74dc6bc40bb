//! The default for DNA and RNA, and sums whose weights are learnt.

use mercer::seq::reverse_complement;

use crate::explain::as_fasta;
use crate::sandbox::*;

const SIDES: &str = "--positive pos.fa --negative neg.fa";
const SITE: &str = "TATAAAAGGC";
const LENGTH: usize = 50;

fn turned(letters: &str) -> String {
    String::from_utf8(reverse_complement(letters.as_bytes())).unwrap()
}

/// Random sequences, in each of which `plant` gives a site and its place.
fn planted(plant: impl Fn(bool, usize) -> Option<(String, usize)>) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, is_positive) in [("pos.fa", true), ("neg.fa", false)] {
        let record = |number| {
            let mut letters = bases(&format!("{is_positive}{number}"), LENGTH);
            if let Some((site, at)) = plant(is_positive, number) {
                letters.replace_range(at..at + site.len(), &site);
            }
            letters
        };
        sandbox.write(name, as_fasta((0..300).map(record)));
    }
    sandbox
}

/// Both classes hold the site, but only the positives in one place.
fn aligned() -> Sandbox {
    planted(|is_positive, number| Some((SITE.into(), if is_positive { 20 } else { number % 40 })))
}

/// Trains `m`, and gives the log and the kernel in it.
fn learn(sandbox: &Sandbox, options: &str) -> (Run, String) {
    let run = sandbox.ok(&format!("train {options} -o m"));
    let kernel = run.options("kernel: ").to_owned();
    (run, kernel)
}

fn scores(sandbox: &Sandbox, all: &[String]) -> Vec<f64> {
    sandbox.write("new.fa", as_fasta(all));
    sandbox.ok("predict m new.fa").numbers("score")
}

fn held_out(sandbox: &Sandbox, options: &str, metric: &str) -> f64 {
    sandbox.ok(&format!("cv {options} --folds 3 --json")).json()[metric].as_f64().unwrap()
}

#[test]
fn positions_enter_where_they_matter_and_the_limit_is_named() {
    let sandbox = aligned();
    let (run, _) = learn(&sandbox, SIDES);
    run.says(&["position matters: ", "only sequences of 50 letters", "give --kernel gkm"]);
    sandbox.ok("report m -o page.html");
    for text in [sandbox.ok("inspect m").out, sandbox.text("page.html")] {
        assert!(text.contains("position matters: "), "{text}");
    }
    sandbox.write("long.fa", as_fasta([bases("long", LENGTH + 1)]));
    sandbox.fails(1, "predict m long.fa", &["long.fa", "50", "--kernel gkm"]);

    assert!(held_out(&sandbox, SIDES, "auroc") > 0.97);
    assert!(held_out(&sandbox, &format!("{SIDES} --kernel gkm"), "auroc") < 0.7);
}

#[test]
fn the_logged_kernel_gives_the_same_model_and_so_does_any_order() {
    let (sandbox, new) = (aligned(), ["a", "b", "c"].map(|seed| bases(seed, LENGTH)));
    let (_, kernel) = learn(&sandbox, &format!("{SIDES} --tolerance 1e-7"));
    let expected = scores(&sandbox, &new);
    learn(&sandbox, &format!("{SIDES} --tolerance 1e-7 --kernel {kernel}"));
    assert_close(&scores(&sandbox, &new), &expected, 1e-9);

    let all = sandbox.text("pos.fa");
    sandbox.write("pos.fa", as_fasta(all.lines().rev().step_by(2)));
    assert_eq!(learn(&sandbox, &format!("{SIDES} --kernel auto")).1, kernel);
}

#[test]
fn one_strand_enters_where_it_matters() {
    let site = |is_positive| if is_positive { SITE.into() } else { turned(SITE) };
    let sandbox = planted(|is_positive, number| Some((site(is_positive), number % 40)));
    sandbox.append("neg.fa", &format!(">longer\n{}\n", bases("longer", 80)));
    learn(&sandbox, SIDES).0.says(&["strand matters: ", "reverse complement", "--kernel gkm"]);
    let new = bases("new", 70) + SITE;
    let scores = scores(&sandbox, &[turned(&new), new]);
    assert!(scores[0] < 0.0 && scores[1] > 0.0, "{scores:?}");
}

#[test]
fn a_model_of_unstranded_peaks_takes_any_width_and_strand() {
    let site = |number: usize| if number.is_multiple_of(2) { SITE.into() } else { turned(SITE) };
    let sandbox = planted(|is_positive, number| is_positive.then(|| (site(number), 20)));
    for options in [
        SIDES,
        "--positive data/dna/train.pos.fa.gz --negative data/dna/train.neg.fa.gz",
        "data/peaks/suhw.bed --genome data/peaks/genome.fa.gz --width 300",
    ] {
        assert!(!learn(&sandbox, options).0.log.contains("limit"), "{options}");
        let new = bases("new", 137);
        let scores = scores(&sandbox, &[turned(&new), new]);
        assert_close(&scores[..1], &scores[1..], 1e-5);
    }
}

#[test]
fn composition_finds_what_no_sum_over_words_can() {
    // The positives have a middling share of G and C, and the negatives a high or a low one.
    let record = |seed: String, strong: usize| {
        let kinds = bases(&seed, 100).into_bytes().into_iter();
        let letter = |(kind, side): (u8, u8)| {
            let is_strong = b"ACGT"[..strong].contains(&kind);
            [['A', 'T'], ['C', 'G']][usize::from(is_strong)][usize::from(side < b'G')]
        };
        String::from_iter(kinds.zip(bases(&(seed + "side"), 100).into_bytes()).map(letter))
    };
    let sandbox = Sandbox::new();
    sandbox.write("pos.fa", as_fasta((0..300).map(|at| record(format!("p{at}"), 2))));
    sandbox.write("neg.fa", as_fasta((0..300).map(|at| record(format!("n{at}"), 1 + at % 2 * 2))));
    learn(&sandbox, SIDES).0.says(&["composition: ", "is approximate, through 200 landmarks"]);
    assert!(held_out(&sandbox, SIDES, "auroc") > 0.99);
}

#[test]
fn a_record_that_rules_positions_out_is_named_and_stubs_leave_the_words_alone() {
    let sandbox = aligned();
    let positives = sandbox.text("pos.fa");
    sandbox.write("pos.fa", format!("{positives}>odd\n{}\n", bases("odd", LENGTH - 1)));
    learn(&sandbox, SIDES).0.says(&["positions cannot be used", "`odd`, is not of 50 letters"]);

    sandbox.write("pos.fa", positives + &">stub\nAC\n>stub\nGG\n".repeat(40));
    assert!(learn(&sandbox, SIDES).1.starts_with("gkm:l=11,"));
}

#[test]
fn shuffled_labels_give_chance() {
    let sandbox = planted(|_, number| (number % 2 == 0).then(|| (SITE.into(), 20)));
    for kernel in ["auto", "auto:spectrum:k=2+spectrum:k=9+degree+composition"] {
        let auroc = held_out(&sandbox, &format!("{SIDES} --kernel {kernel}"), "auroc");
        // Three standard errors.
        assert!((auroc - 0.5).abs() < 0.07, "{kernel}: {auroc}");
    }
}

#[test]
fn short_words_and_numbers_are_learnt() {
    let row = |number: usize| {
        let letters = bases(&number.to_string(), 9);
        let value = 2 * u8::from(&letters[3..4] == "G") + u8::from(&letters[6..8] == "CA");
        format!("{letters},{value}\n")
    };
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", format!("sequence,label\n{}", String::from_iter((0..500).map(row))));
    assert!(held_out(&sandbox, "t.csv --task svr", "pearson") > 0.95);
}

#[test]
fn many_classes_get_exact_words_on_both_strands() {
    let sandbox = Sandbox::new();
    let class =
        |at: usize| fasta(&format!("c{at}_"), &format!("c{at}"), &bases(&at.to_string(), 9), 4);
    sandbox.write("all.fa", String::from_iter((0..21).map(class)));
    let model = sandbox.train("all.fa --label-from header");
    let kernel = model["kernel"].as_str().unwrap();
    assert!(kernel.starts_with("spectrum:k=7,") && kernel.contains("strands=2"), "{kernel}");
    assert_eq!(model["c"], 10.0);
    assert_eq!(sandbox.train("all.fa --label-from header -C 1")["c"], 1.0);
}

#[test]
fn tune_keeps_the_default_unless_another_is_clearly_better() {
    let tuned = aligned().ok(&format!("tune {SIDES} --folds 3 --json")).json();
    assert_eq!(tuned["best"]["kernel"], "auto");
}

#[test]
fn the_weights_of_any_sum_are_learnt() {
    let sandbox = Sandbox::new();
    // The class is the sign of a product, which the linear kernel cannot see.
    let row = |at: usize| {
        let [x, y] = [1.0, 2.7].map(|step| (step * at as f64).sin());
        format!("{} 1:{x} 2:{y}\n", u8::from(x * y > 0.0))
    };
    sandbox.write("rows", String::from_iter((1..300).map(row)));
    let (_, kernel) = learn(&sandbox, "rows --kernel auto:linear+poly:degree=2");
    let weight = |term: &str| term.rsplit_once("weight=").unwrap().1.parse::<f64>().unwrap();
    let (linear, poly) = kernel.split_once('+').unwrap();
    assert!(poly.starts_with("poly") && weight(poly) > weight(linear), "{kernel}");

    let (_, kernel) =
        learn(&sandbox, "data/text/train.jsonl.gz --kernel auto:linear+rbf:gamma=100");
    assert!(kernel.starts_with("linear"), "{kernel}");

    sandbox.fails(2, "train rows --kernel auto:linear -o new", &["two or more kernels"]);
    sandbox.fails(2, "gram rows --kernel auto:linear+rbf", &["learnt in training"]);
}
