//! Proteins: their default kernel, their folds and their alignments.

use std::collections::{HashMap, HashSet};

use crate::cv::held_out;
use crate::relatives::uniform;
use crate::sandbox::{Sandbox, assert_close};

fn residue(seed: &str) -> char {
    char::from(b"ACDEFGHIKLMNPQRSTVWY"[(20.0 * uniform(seed)) as usize])
}

fn protein(seed: &str, length: usize) -> String {
    (0..length).map(|at| residue(&format!("{seed} {at}"))).collect()
}

/// A protein with another residue at one place in `every`.
fn mutant(protein: &str, seed: usize, every: usize) -> String {
    let own = |(at, letter)| match (at + seed) % every {
        0 => residue(&format!("{seed} {at} {protein}")),
        _ => letter,
    };
    protein.chars().enumerate().map(own).collect()
}

/// Ten members of each of six families, whose class is that of the family. Two are 60% identical.
fn families(first: usize) -> String {
    let member = |i: usize| {
        let own = mutant(&protein(&(i % 6).to_string(), 50), i / 6, 4);
        format!(">p{i} f{}\n{}{own}\n", i % 6, protein(&format!("tail {i}"), 20))
    };
    (first..first + 60).map(member).collect()
}

#[test]
fn proteins_of_some_identity_share_a_fold() {
    let sandbox = Sandbox::new();
    // Each family has two halves of 55% identity, and each half a near copy that lacks an end.
    let member = |i: usize| {
        let own = protein(&(i / 4).to_string(), 80);
        let half = if i % 4 < 2 { own } else { mutant(&own, 1, 2)[..70].to_owned() + &own[70..] };
        let copy = if i.is_multiple_of(2) { half } else { mutant(&half[5..], 3, 11) };
        format!(">p{i} {}\n{copy}\n", i / 4 % 2)
    };
    sandbox.write("p.fa", (0..80).map(member).collect::<String>());
    for (groups, size) in [("", 2), ("--groups 40%", 4), ("--groups 100%", 1)] {
        let held =
            held_out(&sandbox, &format!("cv p.fa --label-from header --kernel spectrum {groups}"));
        let folds = held.column("fold");
        assert!(folds.chunks(size).all(|group| group.iter().all(|fold| *fold == group[0])));
        assert!(
            size == 1 || held.log.contains(&format!("of {} groups", 80 / size)),
            "{}",
            held.log
        );
        assert!(folds.chunks(2 * size).any(|two| two[0] != two[size]));
    }
    let cv = "cv p.fa --label-from header --groups";
    sandbox.fails(2, &format!("{cv} 10%"), &["from 30% to 100%"]);
    sandbox.fails(2, "cv three.fa --label-from header --groups 40%", &["proteins"]);
}

#[test]
fn variants_of_one_protein_are_split_with_a_warning() {
    let (sandbox, own) = (Sandbox::new(), protein("wild", 100));
    let variant = |i: usize| format!(">v{i} {}\n{}\n", i % 2, mutant(&own, i, 40));
    sandbox.write("v.fa", (0..40).map(variant).collect::<String>());
    let held = held_out(&sandbox, "cv v.fa --label-from header --kernel spectrum");
    assert_eq!(HashSet::<_>::from_iter(held.column("fold")).len(), 5);
    assert!(held.log.contains("variants of the same protein"), "{}", held.log);
}

#[test]
fn a_score_is_traced_to_residues_and_to_homologues() {
    let sandbox = Sandbox::new();
    sandbox.write("train.fa", families(0));
    let domain = mutant(&protein("2", 50), 77, 5);
    sandbox.write("new.fa", format!(">new\n{}X{domain}\n", protein("other", 49)));
    for kernel in ["alignment", "alignment:alignments=best+spectrum:k=1,weight=0.1"] {
        sandbox.train(&format!("train.fa --label-from header --kernel {kernel}"));
        sandbox.write("empty.fa", ">empty\nX\n");
        let score =
            |input: &str| sandbox.ok(&format!("predict m {input} --all-scores")).numbers("f2")[0];
        let letters = sandbox.ok("explain m new.fa").numbers("importance");
        let (outside, within): (f64, f64) =
            (letters[..50].iter().sum(), letters[50..].iter().sum());
        assert_close(&[outside + within], &[score("new.fa") - score("empty.fa")], 1e-4);
        assert!(within > 5.0 * outside.abs(), "{within} against {outside}");

        let found = sandbox.ok("explain m new.fa --to alignments --top 3");
        assert_eq!(found.column("homologue_class"), ["f2"; 3]);
        let (train, new) = (sandbox.text("train.fa"), sandbox.text("new.fa"));
        let records = train.split('>').chain(new.split('>')).filter_map(|own| own.split_once('\n'));
        let records: HashMap<_, _> = records.map(|(id, own)| (id.split(' ').next(), own)).collect();
        for (id, side) in [("id", ""), ("homologue", "homologue_")] {
            let [start, end] =
                ["start", "end"].map(|name| found.numbers(&format!("{side}{name}"))[0]);
            let span = &records[&Some(found.column(id)[0])][start as usize - 1..end as usize];
            assert_eq!(found.column(&format!("{side}aligned"))[0].replace('-', ""), span);
        }
    }
    sandbox.train("train.fa --label-from header --kernel window");
    sandbox.fails(2, "explain m new.fa --to alignments", &["--kernel alignment"]);
}

#[test]
fn a_nearly_diagonal_matrix_of_many_classes_is_split_one_against_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.write("train.fa", families(0));
    sandbox.write("classes.txt", (0..60).map(|i| format!("f{}\n", i % 6)).collect::<String>());
    for (kernel, strategy) in [("alignment", "one-vs-rest"), ("spectrum:k=1", "one-vs-one")] {
        sandbox.ok(&format!("gram train.fa --kernel {kernel} -o k.npy"));
        sandbox.ok("train k.npy --kernel precomputed --labels classes.txt -o m").says(&[strategy]);
    }
}

#[test]
fn families_take_alignment_and_other_traits_composition_too() {
    let sandbox = Sandbox::new();
    let member = |i: usize| {
        format!(">p{i} f{}\n{}\n", i % 20, mutant(&protein(&(i % 20).to_string(), 70), i, 3))
    };
    sandbox.write("families.fa", (0..60).map(member).collect::<String>());
    let trained = sandbox.ok("train families.fa --label-from header -o m");
    assert!(trained.says(&["kernel: alignment", "C = 10"]).log.matches("spectrum").count() == 0);

    let peptide = |i: usize| {
        let letters = ["KRW", "DES"][i % 2].as_bytes();
        let own = (0..2 + i % 9).map(|at| letters[(3.0 * uniform(&format!("{i} {at}"))) as usize]);
        format!(">p{i} {}\n{}X\n", i % 2, String::from_iter(own.map(char::from)))
    };
    sandbox.write("peptides.fa", (0..40).map(peptide).collect::<String>());
    let trained = sandbox.ok("train peptides.fa --label-from header -o m");
    assert!(!trained.says(&["+spectrum:k=1"]).log.contains("warning"), "{}", trained.log);
    sandbox.write("new.fa", ">a\nWK\n>b\nSED\n");
    let scores = sandbox.ok("predict m new.fa").numbers("score");
    assert!(scores[0] < -0.5 && scores[1] > 0.5, "{scores:?}");
}

#[test]
fn a_model_of_neighbours_keeps_those_of_its_support_vectors() {
    let sandbox = Sandbox::new();
    sandbox.write("train.fa", families(0));
    sandbox.write("test.fa", families(60));
    let kernel = "neighbours:k=4,landmarks=12";
    sandbox.train(&format!("train.fa --label-from header --kernel {kernel} -C 10"));
    assert_eq!(sandbox.ok("eval m test.fa --label-from header --json").json()["accuracy"], 1.0);
    // A sequence in lower case is not among those that were kept, and is searched for anew.
    sandbox.write("lower.fa", families(0).to_lowercase());
    let scores = |input: &str| sandbox.ok(&format!("predict m {input}")).numbers("score");
    assert_close(&scores("train.fa"), &scores("lower.fa"), 1e-12);
    let found = sandbox.ok("explain m test.fa --to alignments --top 1");
    assert_eq!(found.column("homologue_class"), found.column("class"));
    sandbox.fails(2, "train three.fa --label-from header --kernel neighbours -o n", &["protein"]);
}
