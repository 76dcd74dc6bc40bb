//! The pages.

use std::fs;

use crate::browser;
use crate::sandbox::{Sandbox, TWO_FILES, fasta};

/// Runs a command that writes `page.html`, which must hold all of `words`.
#[track_caller]
fn page(sandbox: &Sandbox, command: &str, words: &[&str]) -> String {
    sandbox.ok(&format!("{command} page.html"));
    let html = sandbox.text("page.html");
    for word in words {
        assert!(html.contains(word), "`{word}` is not on the page of {command}");
    }
    assert!(!html.contains("Nothing to show"), "{command}");
    html
}

#[test]
fn a_browser_finds_no_fault_and_names_stay_text() {
    let sandbox = Sandbox::new();
    let (class, id) = ("<script>alert(1)</script>", "<script>alert(2)</script>");
    sandbox
        .append("three.fa", &(fasta("s", class, "TTTTTTT", 8) + &fasta(id, "ap1", "TTTTTTT", 1)));
    sandbox.train("three.fa --label-from header --kernel spectrum:k=4");
    let html = page(&sandbox, "report m three.fa --label-from header -o", &[]);
    let Some(visit) = browser::visit(&html) else { return };
    assert_eq!(visit.faults(), [""; 0]);
    for text in ["<td>&lt;script&gt;alert(1)&lt;/script&gt;<", "<td>&lt;script&gt;alert(2)"] {
        assert!(visit.dom.contains(text), "{text}");
    }
}

#[test]
fn the_figures_are_those_of_eval_and_each_plot_can_be_saved() {
    let sandbox = Sandbox::new();
    sandbox.train("data/heart_scale --kernel linear");
    let figures = sandbox.ok("eval m data/heart_scale --json").json();
    let [auroc, accuracy] = ["auroc", "accuracy"].map(|key| figures[key].as_f64().unwrap());
    let wrong = ((1.0 - accuracy) * 270.0).round();
    let words = [
        &format!("AUROC</dt><dd>{auroc:.3}"),
        &format!("Accuracy</dt><dd>{accuracy:.3}"),
        &format!("of {wrong} mistakes"),
        "<dd>linear</dd>",
    ];
    let html = page(&sandbox, "report m data/heart_scale --svg plots/all -o", &words);
    assert_eq!(
        fs::read_dir(sandbox.path("plots/all")).unwrap().count(),
        html.matches("<figure").count()
    );
    for name in
        ["roc-curve", "precision-recall-curve", "confusion-matrix", "scores", "top-features"]
    {
        assert!(html.contains(&sandbox.text(&format!("plots/all/{name}.svg"))), "{name}");
    }
}

#[test]
fn every_kind_of_model_has_a_page_with_and_without_input() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "news.csv",
        "text,label\nwheat up,grain\nwheat down,grain\ncrude up,oil\ncrude down,oil\n",
    );
    sandbox.write("tags.csv", "text,label\nwheat port,grain;ship\nwheat,grain\nport,ship\nrain,\n");
    sandbox.write("edges.tsv", "a\tb\nb\tc\nc\td\n");
    sandbox.write("known.tsv", "a\tleft\nb\tleft\nc\tright\nd\tright\n");
    sandbox.write("two", "1 3:1 7:1\n1 3:2 7:1\n2 3:-1\n2 3:-2 7:-1\n");
    sandbox.write("more", sandbox.text("two") + "3 7:5\n3 3:1 7:4\n");
    sandbox.write("own.svm", "1 0:1 1:1 2:0.1\n2 0:2 1:0.1 2:1\n");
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
        sandbox.ok(&format!("train {input} {options} -o m"));
        assert!(!page(&sandbox, "report m -o", &words).contains("ROC curve"));
        assert!(page(&sandbox, &format!("report m {input} -o"), &words).contains("ROC curve"));
    }
}

#[test]
fn warnings_are_on_the_page() {
    let sandbox = Sandbox::new();
    sandbox.train("three.fa --label-from header --kernel spectrum:k=4 -C 0.001");
    sandbox.append("three.fa", &fasta("x", "other", "TTTTTTT", 2));
    page(&sandbox, "report m three.fa --label-from header -o", &["never saw", "Try a larger C"]);
}

#[test]
fn a_failure_leaves_nothing_and_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    sandbox.fails(2, "report m -o m", &["is an input"]);
    sandbox.fails(2, "report m --positive pos.fa --negative neg.fa -o neg.fa", &["is an input"]);
    sandbox.fails(2, "report m -o page.html --svg pos.fa", &["takes a folder"]);
    sandbox.fails(2, "report m -o page.html --label-from header", &["only with an INPUT"]);
    sandbox.fails(1, "report m absent.fa -o page.html --svg plots", &["absent.fa"]);
    sandbox.write("top-words.svg", sandbox.bytes("m"));
    sandbox.fails(2, "report top-words.svg -o page.html --svg .", &["is an input"]);
}

#[test]
fn cross_validation_and_the_search_have_pages() {
    let sandbox = Sandbox::new();
    let cv = "cv data/heart_scale --probability";
    let auroc = sandbox.ok(&format!("{cv} --json")).json()["auroc"].as_f64().unwrap();
    let words = [&format!("AUROC</dt><dd>{auroc:.3}"), "Calibration", "Log-odds", "Looks like"];
    page(&sandbox, &format!("{cv} --report"), &words);
    page(
        &sandbox,
        "cv three.fa --label-from header --kernel spectrum --multiclass ovo --report",
        &["Votes"],
    );

    let tune = "tune data/heart_scale --kernel rbf --grid C=0.1,1 --grid gamma=0.01,0.1,1";
    let best = sandbox.ok(&format!("{tune} --json")).json()["best"]["mean"].as_f64().unwrap();
    let words = [&format!(">{best:.4}<"), "rbf: C and gamma", "best of 6 settings", "Slack"];
    page(&sandbox, &format!("{tune} -o m --report"), &words);
    page(&sandbox, &format!("{tune} --nested --report"), &["its own search"]);

    sandbox.fails(2, &format!("{tune} -o same --report ./same"), &["a file of its own"]);
    sandbox.fails(2, "cv pos.fa neg.fa --report neg.fa", &["is an input"]);
    sandbox.fails(2, "cv pos.fa neg.fa --svg plots", &["--report"]);
}
