//! Motifs are found where they were planted, and nowhere else. They are named and counted.

use crate::sandbox::{Sandbox, assert_close, bases};

/// Random bases with the simple repeats that a genome has, whatever the class.
fn region(seed: &str, number: usize, length: usize) -> String {
    let repeat = ["A", "CA", "", "CAG", ""][number % 5].repeat(6 + number % 7);
    let all = bases(&format!("{seed} {number}"), length);
    [&all[..number % 31], &repeat, &all[number % 31..]].concat()
}

fn train(positives: impl Iterator<Item = String>, negatives: usize, options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let record = |sequence: String| format!(">\n{sequence}\n");
    sandbox.write("pos.fa", positives.map(record).collect::<String>());
    sandbox
        .write("neg.fa", (0..negatives).map(|n| record(region("neg", n, 80))).collect::<String>());
    sandbox.train(&format!("--positive pos.fa --negative neg.fa {options}"));
    sandbox
}

/// Each motif's consensus and E-value.
fn motifs(sandbox: &Sandbox, model: &str) -> Vec<(String, f64)> {
    let motif = |text: &str| {
        let after = |key| text.split_once(key).unwrap().1.lines().next().unwrap();
        (after(" ").to_uppercase(), after("E= ").parse().unwrap())
    };
    sandbox.ok(&format!("motifs {model}")).out.split("\nMOTIF ").skip(1).map(motif).collect()
}

#[test]
fn noise_has_none_whatever_the_kernel_the_lengths_and_the_copies() {
    for (options, length, copies) in [
        ("--kernel gkm:l=8,k=5", 80, 1),
        ("--kernel spectrum:k=6 -C 100", 80, 1),
        ("--kernel mismatch:k=5", 80, 1),
        ("--kernel spectrum:k=6", 400, 1),
        ("--kernel gkm:l=8,k=5 -C 0.1", 80, 8),
    ] {
        let sandbox = train((0..200).map(|n| region("pos", n / copies, length)), 200, options);
        let run = sandbox.ok("motifs m");
        assert!(!run.says(&["no motifs were found"]).out.contains("MOTIF"), "{options}");
    }
}

#[test]
fn a_picture_and_a_report_say_that_there_are_none() {
    let sandbox = train((0..60).map(|n| region("pos", n, 80)), 60, "--kernel spectrum:k=5");
    sandbox.ok("motifs m -o none.svg");
    sandbox.ok("report m -o none.html");
    for file in ["none.svg", "none.html"] {
        assert!(sandbox.text(file).contains("No motifs were found"), "{file}");
    }
}

const SITE: &str = "GGTCAGTACCGT";

fn has_site(consensus: &str) -> bool {
    consensus.contains(SITE) || consensus.contains("ACGGTACTGACC")
}

/// A region, with the site in every fourth.
fn planted(number: usize) -> String {
    let own = region("pos", number, 80);
    if number.is_multiple_of(4) { [&own[..60], SITE, &own[72..]].concat() } else { own }
}

#[test]
fn a_planted_site_is_the_only_motif_and_claims_no_more_than_its_counts() {
    let sandbox = train((0..200).map(planted), 200, "--kernel gkm:l=8,k=5");
    let head = "svm_type c_svc\nkernel_type gkm_esttrunc\nL 8\nk 5\nd 3\nnr_class 2\ntotal_sv 400\n\
                rho 0\nlabel 1 -1\nnr_sv 200 200\nSV\n";
    let sides = [("pos.fa", "1 "), ("neg.fa", "-1 ")];
    let rows = sides.map(|(file, coefficient)| sandbox.text(file).replace(">\n", coefficient));
    sandbox.write("imported", [head, &rows[0], &rows[1]].concat());
    // The chance that the 50 sequences with the site are all among the 200 of 400.
    let fisher: f64 = (0..50).map(|i| f64::from(200 - i) / f64::from(400 - i)).product();
    for model in ["m", "imported"] {
        let found = motifs(&sandbox, model);
        let [(consensus, e_value)] = &found[..] else { panic!("{found:?}") };
        assert!(has_site(consensus) && (fisher..1e-6).contains(e_value), "{found:?}");
    }
}

#[test]
fn a_site_of_six_letters_is_found() {
    let site = |n: usize| [region("pos", n, 50), bases(&n.to_string(), 24)].join("AGATAA");
    let found = motifs(&train((0..40).map(site), 40, "--kernel gkm:l=8,k=5"), "m");
    assert!(["AGATAA", "TTATCT"].iter().any(|site| found[0].0.contains(site)), "{found:?}");
}

#[test]
fn a_regression_and_one_class_find_the_site_too() {
    let sandbox = Sandbox::new();
    let value = |n: usize| usize::from(n.is_multiple_of(4)) * 10 + n % 3;
    let record = |n: usize| format!(">r{n} {}\n{}\n", value(n), planted(n));
    sandbox.write("all.fa", (0..300).map(record).collect::<String>());
    for task in ["--label-from header --task svr", "--task one-class"] {
        sandbox.train(&format!("all.fa {task} --kernel gkm:l=8,k=5"));
        let found = motifs(&sandbox, "m");
        assert!(found.iter().any(|(consensus, _)| has_site(consensus)), "{task}: {found:?}");
    }
}

const INSECTS: &str = "--database data/peaks/insects.jaspar.gz";

#[test]
fn the_sites_of_suhw_get_its_name_in_every_output() {
    let sandbox = Sandbox::new();
    sandbox.train("--positive data/dna/train.pos.fa.gz --negative data/dna/train.neg.fa.gz");
    let meme = sandbox.ok(&format!("motifs m {INSECTS}")).out;
    assert!(meme.contains("MOTIF motif_1 su(Hw)\n"), "{meme}");
    assert!(meme.contains("\n# motif_1 matches su(Hw) (MA0533.1, q = "), "{meme}");
    let table = sandbox.ok(&format!("motifs m {INSECTS} --to tsv"));
    assert_eq!([table.column("match")[0], table.column("match_id")[0]], ["su(Hw)", "MA0533.1"]);
    for (command, file) in [("motifs", "m.svg"), ("motifs", "m.csv"), ("report", "m.html")] {
        sandbox.ok(&format!("{command} m {INSECTS} -o {file}"));
        assert!(sandbox.text(file).contains("MA0533.1"), "{file}");
    }
}

#[test]
fn a_motif_that_the_database_lacks_gets_no_name_and_its_own_file_names_it() {
    let site = |n: usize| [region("pos", n, 50), bases(&n.to_string(), 18)].join("CTTAGACGAGTC");
    let sandbox = train((0..60).map(site), 60, "--kernel gkm:l=8,k=5");
    let table = sandbox.ok(&format!("motifs m {INSECTS} --to tsv"));
    assert_eq!([table.column("match")[0], table.column("match_q_value")[0]], ["", "NA"]);
    sandbox.ok("motifs m -o own.meme.gz");
    assert_eq!(
        sandbox.ok("motifs m --database own.meme.gz --to tsv").column("match_id")[0],
        "motif_1"
    );

    sandbox
        .write("protein.meme", format!("MOTIF P\nletter-probability matrix:\n{}", "1 ".repeat(20)));
    sandbox.fails(
        2,
        "motifs m --database protein.meme",
        &["protein.meme", "the model's have ACGT"],
    );
    sandbox.fails(1, "motifs m --database pos.fa", &["pos.fa, line 2", "JASPAR"]);
    sandbox.fails(2, "motifs m --database own.meme.gz -o own.meme.gz", &["own.meme.gz"]);
}

#[test]
fn shares_are_those_of_the_input_and_only_new_records_get_fishers_test() {
    let sandbox = train((0..200).map(planted), 200, "--kernel gkm:l=8,k=5");
    let row = |input: &str| sandbox.ok(&format!("motifs m {input} --to tsv"));
    assert_eq!(row("").column("counted_in"), ["support vectors"]);
    assert_eq!(
        row("--positive pos.fa --negative neg.fa").column("counted_in"),
        ["training records"]
    );

    let record = |site: &str| format!(">\n{site:A^40}\n");
    sandbox.write("a.fa", record(SITE).repeat(6) + &record("").repeat(14));
    sandbox.write("b.fa", record("").repeat(10));
    let held = row("--positive a.fa --negative b.fa");
    assert_eq!(held.column("counted_in"), ["held-out records"]);
    let figures = ["positives", "negatives", "positive_share", "negative_share", "p_value"];
    // The chance that the 6 sequences with the site are all among the 20 of 30.
    let fisher = (0..6).map(|i| f64::from(20 - i) / f64::from(30 - i)).product();
    assert_close(&figures.map(|name| held.numbers(name)[0]), &[20.0, 10.0, 0.3, 0.0, fisher], 1e-4);
}

#[test]
fn labelled_records_prove_a_motif_that_the_support_vectors_cannot() {
    let sandbox = train((0..40).map(planted), 40, "--kernel gkm:l=8,k=5");
    assert!(motifs(&sandbox, "m").is_empty());
    let record = |sequence: String| format!(">\n{sequence}\n");
    sandbox.write("a.fa", (100..300).map(planted).map(record).collect::<String>());
    sandbox.write("b.fa", (0..200).map(|n| record(region("new", n, 80))).collect::<String>());
    let found = motifs(&sandbox, "m --positive a.fa --negative b.fa");
    assert!(found.len() == 1 && has_site(&found[0].0) && found[0].1 < 1e-9, "{found:?}");
}

#[test]
fn shuffled_labels_have_no_motifs_though_half_of_the_records_have_a_site() {
    let sandbox = Sandbox::new();
    for seed in 0..5 {
        let sides = bases(&format!("sides {seed}"), 400).into_bytes();
        let record = |n: usize| format!(">r{n} {}\n{}\n", sides[n] < b'G', planted(2 * n));
        sandbox.write("all.fa", (0..400).map(record).collect::<String>());
        sandbox.train("all.fa --label-from header --kernel gkm:l=8,k=5");
        assert_eq!(sandbox.ok("motifs m --to tsv").out.lines().count(), 1, "{seed}");
        assert!(motifs(&sandbox, "m all.fa --label-from header").is_empty(), "{seed}");
    }
}

#[test]
fn a_simple_repeat_is_marked_and_comes_after_a_rarer_site() {
    let with_repeat = |n: usize| {
        let own = planted(n);
        [&own[..30], &"TC".repeat(7 + n % 4), &own[44 + 2 * (n % 4)..]].concat()
    };
    let sandbox = train((0..200).map(with_repeat), 200, "--kernel gkm:l=8,k=5");
    let table = sandbox.ok("motifs m --to tsv");
    let (repeats, weights) = (table.column("repeat"), table.numbers("weight"));
    assert!(has_site(&table.column("consensus")[0].to_uppercase()), "{}", table.out);
    let first = repeats.iter().position(|&is_repeat| is_repeat == "yes").unwrap();
    assert!(first > 0 && weights[first] > weights[0], "{}", table.out);
}
