//! Lineages: their spellings, primers, and the calls of each rank.

use mercer::seq::reverse_complement;

use crate::sandbox::{Sandbox, bases};

const FORWARD: &str = "GTGCCAGCAGCCGCGGTAA";
const REVERSE: &str = "GGACTACCAGGGTATCTAAT";
const PRIMERS: &str = "--primers GTGYCAGCMGCCGCGGTAA,GGACTACNVGGGTWTCTAAT";

/// A copy in which about one base in `every` is drawn again.
fn changed(gene: &str, seed: &str, every: usize) -> String {
    let (draws, fresh) = (bases(seed, 4 * gene.len()), bases(&format!("{seed}+"), gene.len()));
    let draw =
        |at: usize| draws[4 * at..][..4].bytes().fold(0, |sum, base| 7 * sum + base as usize);
    (0..gene.len())
        .map(|at| if draw(at) % every == 0 { &fresh } else { gene }.as_bytes()[at] as char)
        .collect()
}

/// A member of one of the genera of one of the families.
fn gene(family: usize, genus: usize, member: usize) -> String {
    let gene = changed(&bases("root", 600), &format!("{family}"), 5);
    let gene = changed(&gene, &format!("{family}.{genus}"), 13);
    changed(&gene, &format!("{family}.{genus}.{member}"), 97)
}

/// Three families of four genera of five genes. Genera are numbered anew in each family.
fn reference(record: impl Fn(&str, usize, usize, String) -> String) -> String {
    let one =
        |at: usize| record(&format!("r{at}"), at / 20, at / 5 % 4, gene(at / 20, at / 5 % 4, at));
    (0..60).map(one).collect()
}

fn other_strand(gene: &str) -> String {
    String::from_utf8(reverse_complement(gene.as_bytes())).unwrap()
}

/// Holds the reference `ref.fa`, and in `reads.fa` a known genus, a novel one and a stranger.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "ref.fa",
        reference(|id, f, g, gene| format!(">{id} d__B; f__F {f}; g__G{g}\n{gene}\n")),
    );
    let (known, novel, stranger) = (other_strand(&gene(1, 2, 99)), gene(2, 7, 0), bases("x", 600));
    sandbox.write(
        "reads.fa",
        format!(">a B;F 1;G2\n{known}\n>b B;F 2;G7\n{novel}\n>c E;F 9;G0\n{stranger}\n"),
    );
    sandbox
}

#[test]
fn a_label_stops_at_the_last_rank_that_is_sure() {
    let sandbox = sandbox();
    sandbox
        .ok("train ref.fa --lineage -o m")
        .says(&["domain 1, family 3, genus 12", "spectrum:k=8"]);
    let run = sandbox.ok("predict m reads.fa");
    assert_eq!(run.header(), ["id", "label", "confidence"]);
    assert_eq!(run.column("label"), ["d__B;f__F 1;g__G2", "d__B;f__F 2", "unassigned"]);
    assert!(
        matches!(run.numbers("confidence")[..], [0.9..=1.0, 0.7..=1.0, 0.0..0.3]),
        "{}",
        run.out
    );
    let all = sandbox.ok("predict m reads.fa --confidence 0 --to qiime");
    assert_eq!(all.header(), ["Feature ID", "Taxon", "Confidence"]);
    assert!(all.column("Taxon")[1].starts_with("d__B;f__F 2;g__"));

    // The truth is spelt without marks.
    let rows = [
        "domain\t2\t1.0000\t0.0000\t0.0000\t1\t0.0000",
        "genus\t1\t1.0000\t0.0000\t0.0000\t2\t0.0000",
    ];
    let table = sandbox.ok("eval m reads.fa").out;
    assert!(rows.iter().all(|row| table.contains(row)), "{table}");
    sandbox.write("swapped.fa", sandbox.text("reads.fa").replace("G2", "G3"));
    let genus = &sandbox.ok("eval m swapped.fa --confidence 0 --json").json()["ranks"]["genus"];
    assert_eq!([&genus["right"], &genus["wrong"], &genus["novel_named"]], [0.0, 1.0, 1.0]);
    sandbox.ok("report m swapped.fa -o page.html");
    assert!(
        ["Each rank", "g__G2", "Calibration: genus"]
            .iter()
            .all(|own| sandbox.text("page.html").contains(own))
    );

    sandbox.ok("train ref.fa --lineage -o other --threads 3");
    assert_eq!(sandbox.bytes("m"), sandbox.bytes("other"));
}

#[test]
fn every_tools_reference_gives_the_same_calls() {
    let sandbox = sandbox();
    let calls = |options: &str| {
        sandbox.ok(&format!("train in --lineage {options} -o m"));
        let table = sandbox.ok("predict m reads.fa").out;
        ["d__", "f__", "g__", "d:", "f:", "g:"]
            .iter()
            .fold(table, |table, mark| table.replace(mark, ""))
    };
    sandbox.write("in", sandbox.text("ref.fa"));
    let expected = calls("");
    for header in [
        "B;F $f;G$g;",
        "$i;tax=d:B,f:F $f,g:G$g;",
        "$i B;F $f;G$g;uncultured bacterium",
        "G$g_sp|$i|SH1.08FU|reps|d__B;f__F $f;g__G$g;s__G$g_sp",
    ] {
        sandbox.write(
            "in",
            reference(|id, f, g, gene| {
                let header = header
                    .replace("$i", id)
                    .replace("$f", &f.to_string())
                    .replace("$g", &g.to_string());
                format!(">{header}\n{}\n", gene.replace('T', "U"))
            }),
        );
        assert_eq!(calls(""), expected, "{header}");
    }
    sandbox.write("in", reference(|id, _, _, gene| format!(">{id}\n{gene}\n")));
    let qiime = reference(|id, f, g, _| format!("{id}\td__B; f__F {f}; g__G{g}; s__\t0.9\n"));
    sandbox.write(
        "qiime.tsv",
        format!("Feature ID\tTaxon\tConfidence\n#q2:types\tcategorical\tnumeric\n{qiime}"),
    );
    assert_eq!(calls("--labels qiime.tsv"), expected);
    let ranks = reference(|id, f, g, _| format!("{id},B,F {f},G{g},NA\n"));
    sandbox.write("ranks.csv", format!(",Kingdom,Family,Genus,Species\n{ranks}"));
    assert_eq!(calls("--labels ranks.csv"), expected);

    // Without --lineage, one rank or one column is a class.
    let classes =
        |options| sandbox.train(&format!("in --kernel spectrum {options}"))["classes"].clone();
    assert_eq!(classes("--labels qiime.tsv --label-pattern f__([^;]+)")[2], "F 2");
    assert_eq!(classes("--labels ranks.csv --label-column genus")[3], "G3");
    sandbox.fails(1, "train in --labels ranks.csv -o x", &["`Family`, `Genus`", "--label-column"]);
    sandbox.fails(1, "train in --labels ranks.csv --label-column order -o x", &["no `order`"]);
    sandbox.fails(
        2,
        "train in --labels qiime.tsv --sample 6 -o x",
        &["--sample 6", "12 classes", "24"],
    );
}

#[test]
fn a_reference_that_stops_early_does_not_hide_its_genus() {
    let sandbox = sandbox();
    sandbox.append(
        "ref.fa",
        &format!(">s d__B; f__F 1; g__\n{}\n>t Unassigned\nACGT\n", gene(1, 2, 99)),
    );
    sandbox.ok("train ref.fa --lineage -o m").says(&["1 of the 62 records has no label"]);
    assert_eq!(sandbox.ok("predict m reads.fa").column("label")[0], "d__B;f__F 1;g__G2");
}

#[test]
fn short_reads_are_assigned_with_or_without_primers() {
    let sandbox = sandbox();
    let amplified = |gene: &str| format!("{FORWARD}{}{}", &gene[200..400], other_strand(REVERSE));
    let genes = reference(|id, f, g, gene| {
        let middle = if id == "r7" { gene[200..400].to_owned() } else { amplified(&gene) };
        format!(">{id} B;F{f};G{g}\n{}{middle}{}\n", &gene[..200], &gene[400..])
    });
    sandbox.write("ref.fa", genes);
    let own = gene(0, 3, 99);
    let reads = [&own[200..400], &other_strand(&amplified(&own)), &own[200..330], &own[200..220]];
    sandbox.write("reads.txt", reads.join("\n"));
    for (options, said) in [("", "60 references"), (PRIMERS, "cannot cut 1 of the 60 records")] {
        sandbox.ok(&format!("train ref.fa --lineage {options} -o m")).says(&[said]);
        let run = sandbox.ok("predict m reads.txt");
        assert_eq!(
            run.says(&["too short"]).column("label"),
            ["B;F0;G3", "B;F0;G3", "B;F0;G3", "unassigned"]
        );
    }
    let confidences = sandbox.ok("predict m reads.txt").numbers("confidence");
    assert_eq!(confidences[0], confidences[1]);
    let turned =
        format!("train ref.fa --lineage --primers {FORWARD},{} -o x", other_strand(REVERSE));
    sandbox.fails(1, &turned, &["0 of the 60", "5′ to 3′"]);
    sandbox.fails(2, "train ref.fa --lineage --primers GTGYCAGCMGCC -o x", &["two primers"]);
}

#[test]
fn cross_validation_holds_out_a_lone_genus_as_novel() {
    let sandbox = sandbox();
    sandbox.append("ref.fa", &format!(">lone d__B; f__F 2; g__G7\n{}\n", gene(2, 7, 0)));
    for kernel in ["", "--kernel spectrum:k=10"] {
        let run = sandbox.ok(&format!(
            "cv ref.fa --lineage {kernel} --json --predictions held.tsv --report cv.html"
        ));
        let genus = &run.json()["ranks"]["genus"];
        assert_eq!(
            [&genus["known"], &genus["right"], &genus["novel"], &genus["novel_named"]],
            [60.0, 1.0, 1.0, 0.0]
        );
        assert!(
            sandbox.text("held.tsv").lines().last().unwrap().starts_with("lone\td__B;f__F 2\t")
        );
    }
}

#[test]
fn what_does_not_apply_to_lineages_is_refused() {
    let sandbox = sandbox();
    sandbox.ok("train ref.fa --lineage -o m");
    sandbox.ok("train three.fa --label-from header --kernel spectrum -o flat");
    for (line, word) in [
        ("train ref.fa --lineage --probability -o x", "--probability"),
        ("train ref.fa --lineage --kernel spectrum:normalize=false -o x", "normalised"),
        ("tune ref.fa --lineage", "cross-validate each"),
        ("predict m reads.fa --threshold 0.5", "--threshold"),
        ("predict m reads.fa --confidence 70", "from 0 to 1"),
        ("predict flat reads.fa --confidence 0.5", "--lineage"),
        ("eval flat reads.fa --lineage", "no lineages"),
        ("reduce m --vectors 3 -o x", "lineages"),
    ] {
        sandbox.fails(2, line, &[word]);
    }
    sandbox.fails(1, "train pos.fa --lineage -o x", &["a label of their own"]);
    sandbox.fails(1, "eval m three.fa", &["no record's lineage"]);
}

#[test]
fn a_one_stranded_model_of_rna_warns_of_dna() {
    let sandbox = Sandbox::new();
    sandbox.write("rna.fa", sandbox.text("three.fa").replace('T', "U"));
    for (kernel, warns) in [("spectrum", true), ("spectrum:strands=2", false)] {
        sandbox.ok(&format!("train rna.fa --label-from header --kernel {kernel} -o m"));
        assert_eq!(sandbox.ok("predict m three.fa").log.contains("strands=2"), warns);
        assert!(!sandbox.ok("predict m rna.fa").log.contains("strands=2"));
    }
}
