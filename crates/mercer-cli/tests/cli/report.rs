//! The pages.

use std::fs;

use crate::browser;
use crate::desk::{Desk, TWO_FILES, fasta};

/// Runs a command that writes `page.html`, which must hold all of `words`.
#[track_caller]
fn page(desk: &Desk, command: &str, words: &[&str]) -> String {
    desk.ok(&format!("{command} page.html"));
    let html = desk.text("page.html");
    for word in words {
        assert!(html.contains(word), "`{word}` is not on the page of {command}");
    }
    assert!(!html.contains("Nothing to show"), "{command}");
    html
}

#[test]
fn a_browser_finds_no_fault_and_names_stay_text() {
    let desk = Desk::new();
    let (class, id) = ("<script>alert(1)</script>", "<script>alert(2)</script>");
    desk.append("three.fa", &(fasta("s", class, "TTTTTTT", 8) + &fasta(id, "ap1", "TTTTTTT", 1)));
    desk.train("three.fa --label-from header --kernel spectrum:k=4");
    let html = page(&desk, "report m three.fa --label-from header -o", &[]);
    let Some(visit) = browser::visit(&html) else { return };
    assert_eq!(visit.faults(), [""; 0]);
    for text in ["<td>&lt;script&gt;alert(1)&lt;/script&gt;<", "<td>&lt;script&gt;alert(2)"] {
        assert!(visit.dom.contains(text), "{text}");
    }
}

#[test]
fn the_figures_are_those_of_eval_and_each_plot_can_be_saved() {
    let desk = Desk::new();
    desk.train("data/heart_scale --kernel linear");
    let figures = desk.ok("eval m data/heart_scale --json").json();
    let [auroc, accuracy] = ["auroc", "accuracy"].map(|key| figures[key].as_f64().unwrap());
    let wrong = ((1.0 - accuracy) * 270.0).round();
    let words = [
        &format!("AUROC</dt><dd>{auroc:.3}"),
        &format!("Accuracy</dt><dd>{accuracy:.3}"),
        &format!("of {wrong} mistakes"),
        "<dd>linear</dd>",
    ];
    let html = page(&desk, "report m data/heart_scale --svg plots/all -o", &words);
    assert_eq!(
        fs::read_dir(desk.path("plots/all")).unwrap().count(),
        html.matches("<figure").count()
    );
    for name in
        ["roc-curve", "precision-recall-curve", "confusion-matrix", "scores", "top-features"]
    {
        assert!(html.contains(&desk.text(&format!("plots/all/{name}.svg"))), "{name}");
    }
}

#[test]
fn every_kind_of_model_has_a_page_with_and_without_input() {
    let desk = Desk::new();
    desk.write(
        "news.csv",
        "text,label\nwheat up,grain\nwheat down,grain\ncrude up,oil\ncrude down,oil\n",
    );
    desk.write("tags.csv", "text,label\nwheat port,grain;ship\nwheat,grain\nport,ship\nrain,\n");
    desk.write("edges.tsv", "a\tb\nb\tc\nc\td\n");
    desk.write("known.tsv", "a\tleft\nb\tleft\nc\tright\nd\tright\n");
    desk.write("two", "1 3:1 7:1\n1 3:2 7:1\n2 3:-1\n2 3:-2 7:-1\n");
    desk.write("more", desk.text("two") + "3 7:5\n3 3:1 7:4\n");
    desk.write("own.svm", "1 0:1 1:1 2:0.1\n2 0:2 1:0.1 2:1\n");
    for (input, options, words) in [
        ("pos.fa neg.fa", "--kernel spectrum:k=7", ["Top words", ">TGACTCA<"]),
        ("news.csv", "", ["Top terms", ">crude<"]),
        ("news.csv", "--kernel spectrum:k=3", ["Gram matrix, sorted", "documents"]),
        ("tags.csv", "--label-separator ;", ["Top terms: ship", "2 labels"]),
        ("known.tsv", "--graph edges.tsv", ["Gram matrix, sorted", "4 nodes, 3 edges"]),
        ("two", "", ["Feature 7", ">margin<"]),
        ("more", "", ["Feature 7", "one-vs-one"]),
        ("own.svm", "--kernel precomputed", ["Slack of the support vectors", "precomputed"]),
    ] {
        desk.ok(&format!("train {input} {options} -o m"));
        assert!(!page(&desk, "report m -o", &words).contains("ROC curve"));
        assert!(page(&desk, &format!("report m {input} -o"), &words).contains("ROC curve"));
    }
}

#[test]
fn warnings_are_on_the_page() {
    let desk = Desk::new();
    desk.train("three.fa --label-from header --kernel spectrum:k=4 -C 0.001");
    desk.append("three.fa", &fasta("x", "other", "TTTTTTT", 2));
    page(&desk, "report m three.fa --label-from header -o", &["never saw", "Try a larger C"]);
}

#[test]
fn a_failure_leaves_nothing_and_replaces_nothing() {
    let desk = Desk::new();
    desk.train(TWO_FILES);
    desk.fails(2, "report m -o m", &["is an input"]);
    desk.fails(2, "report m --positive pos.fa --negative neg.fa -o neg.fa", &["is an input"]);
    desk.fails(2, "report m -o page.html --svg pos.fa", &["takes a folder"]);
    desk.fails(2, "report m -o page.html --label-from header", &["only with an INPUT"]);
    desk.fails(1, "report m absent.fa -o page.html --svg plots", &["absent.fa"]);
    desk.write("top-words.svg", desk.bytes("m"));
    desk.fails(2, "report top-words.svg -o page.html --svg .", &["is an input"]);
}

#[test]
fn cross_validation_and_the_search_have_pages() {
    let desk = Desk::new();
    let cv = "cv data/heart_scale --probability";
    let auroc = desk.ok(&format!("{cv} --json")).json()["auroc"].as_f64().unwrap();
    let words = [&format!("AUROC</dt><dd>{auroc:.3}"), "Calibration", "Log-odds", "Looks like"];
    page(&desk, &format!("{cv} --report"), &words);
    page(
        &desk,
        "cv three.fa --label-from header --kernel spectrum --multiclass ovo --report",
        &["Votes"],
    );

    let tune = "tune data/heart_scale --kernel rbf --grid C=0.1,1 --grid gamma=0.01,0.1,1";
    let best = desk.ok(&format!("{tune} --json")).json()["best"]["mean"].as_f64().unwrap();
    let words = [&format!(">{best:.4}<"), "rbf: C and gamma", "best of 6 settings", "Slack"];
    page(&desk, &format!("{tune} -o m --report"), &words);
    page(&desk, &format!("{tune} --nested --report"), &["its own search"]);

    desk.fails(2, &format!("{tune} -o same --report ./same"), &["a file of its own"]);
    desk.fails(2, "cv pos.fa neg.fa --report neg.fa", &["is an input"]);
    desk.fails(2, "cv pos.fa neg.fa --svg plots", &["--report"]);
}
