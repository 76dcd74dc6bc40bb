//! Other programs' models, `convert` and `reduce`.

use crate::sandbox::{Sandbox, TWO_FILES, assert_close};

/// `f(x) = 2·x₁ − x₂ − 0.5`, above zero for the class 3.
const LINEAR: &str = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0.5\n\
                      label 3 7\nnr_sv 1 1\nSV\n1 1:2 \n-1 2:1 \n";

const GAPPED: &str = "svm_type c_svc\nkernel_type gkm_cnt\nL 6\nk 4\nd 2\nnorc 0\nnr_class 2\n\
                      total_sv 2\nrho 0\nlabel 1 -1\nnr_sv 1 1\nSV\n1 ATGACTCATT\n-1 GGGGCGGGGG\n";

#[test]
fn a_libsvm_model_works_in_every_command_however_it_was_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("rows", "3 1:1\n7 2:1\n7 1:0.1 9:4\n");
    let utf16 = "\u{feff}".encode_utf16().chain(LINEAR.encode_utf16()).flat_map(u16::to_le_bytes);
    for saved in [LINEAR.into(), LINEAR.replace('\n', "\r\n\r\n").into(), Vec::from_iter(utf16)] {
        sandbox.write("m", saved);
        let predicted = sandbox.ok("predict m rows");
        assert_eq!(predicted.column("label"), ["3", "7", "7"]);
        assert_close(&predicted.numbers("score"), &[-1.5, 1.5, 0.3], 1e-6);
    }
    assert_eq!(sandbox.ok("eval m rows --json").json()["accuracy"], 1.0);
    let summary = sandbox.ok("inspect m --json").json();
    assert_eq!((&summary["positive"], &summary["bias"]), (&"7".into(), &0.5.into()));
    assert!(summary["objective"].is_null() && summary["converged"].is_null());
    assert!(!sandbox.ok("inspect m").out.contains("objective"));
    assert_eq!(sandbox.ok("inspect m --support-vectors").column("slack"), ["NA", "NA"]);
    assert!(sandbox.ok("weights m").out.contains("\t2"));
    sandbox.ok("report m rows -o page.html");
    assert!(sandbox.text("page.html").contains("Accuracy"));
}

#[test]
fn an_lsgkm_model_works_in_every_command() {
    let sandbox = Sandbox::new();
    sandbox.write("m", GAPPED);
    assert_eq!(
        sandbox.ok("eval m --positive pos.fa --negative neg.fa --json").json()["auroc"],
        1.0
    );
    assert!(sandbox.ok("inspect m").out.contains("gkm:l=6,k=4,d=2,filter=none"));
    assert!(sandbox.ok("weights m --top 1").out.contains("CCC"));
    sandbox.ok("report m -o page.html");
    assert!(sandbox.text("page.html").contains("Top words"));
}

#[test]
fn each_fault_of_a_foreign_model_has_its_message() {
    let sandbox = Sandbox::new();
    let cases = [
        (LINEAR.replace("-1 2:1 \n", ""), "promises 2 support vectors"),
        (LINEAR.replace("linear", "rbf"), "lacks `gamma`"),
        (LINEAR.replace("linear", "rbf\ngamma -1"), "gamma"),
        (LINEAR.replace("linear", "wavelet"), "`kernel_type wavelet` is not from"),
        (LINEAR.replace("c_svc", "x_svc"), "`svm_type x_svc` is not from"),
        (LINEAR.replace("3 7", "3 3"), "a class twice"),
        (LINEAR.replace("2:1", "2:x"), "line 10"),
        (LINEAR.replace("2:1", "ACGT"), "must be pairs"),
        (LINEAR.replace("linear", "precomputed"), "the number of a record"),
        (GAPPED.replace("GGGGCGGGGG", "1:1"), "must be a sequence"),
        (GAPPED.replace("L 6", "L 6.5"), "6.5"),
        (GAPPED.replace("CGGGGG\n", "CGG"), "cut short"),
        (
            "svm_type c_svc\nkernel_type linear\nnr_class 1\ntotal_sv 0\nrho\nlabel 1\nnr_sv 0\nSV\n"
                .into(),
            "trained on one class",
        ),
        ("solver_type L2R_LR\nnr_class 2\n".into(), "not a model of Mercer, LIBSVM or LS-GKM"),
    ];
    for (text, words) in cases {
        sandbox.write("bad", text);
        sandbox.fails(1, "inspect bad", &["bad", words]);
    }
}

#[test]
fn convert_gives_every_reason_why_a_model_does_not_fit() {
    let sandbox = Sandbox::new();
    sandbox.write("words", "a 1:1\nb 2:1\nc 3:1\n".repeat(2));
    sandbox.write("numbers", "1 1:1\n2 1:0.5 2:1\n3 2:0.3 3:1\n".repeat(2));
    let cases: [(&str, &[&str]); 6] = [
        (TWO_FILES, &["sequences", "mercer gram", "`negative`"]),
        ("words --multiclass ovr --scale max", &["--scale max", "`a`", "--multiclass ovo"]),
        ("numbers --kernel linear+rbf", &["a sum of kernels"]),
        ("numbers --kernel rbf:weight=2", &["weight=2"]),
        ("numbers --kernel diffusion", &["`diffusion`"]),
        ("numbers --multiclass ovr", &["one-vs-rest"]),
    ];
    for (options, words) in cases {
        sandbox.train(options);
        sandbox.fails(1, "convert m --to libsvm -o out", words);
        assert!(!sandbox.path("out").exists());
    }
    sandbox.train("numbers");
    sandbox.ok("convert m --to libsvm -o out");
    assert_eq!(sandbox.ok("predict out numbers").out, sandbox.ok("predict m numbers").out);
}

#[test]
fn reduce_reports_the_agreement_that_predict_shows() {
    let sandbox = Sandbox::new();
    sandbox.ok("train data/heart_scale -o full");
    let summary = sandbox.ok("reduce full data/heart_scale -o small --vectors 5 --json").json();
    assert_eq!(sandbox.ok("inspect small --json").json()["support_vectors"], 5);
    let [full, small] =
        ["full", "small"].map(|m| sandbox.ok(&format!("predict {m} data/heart_scale")));
    let labels = full.column("label").into_iter().zip(small.column("label"));
    let same = labels.filter(|(a, b)| a == b).count();
    assert!((200..270).contains(&same), "{same}");
    let scores = full.numbers("score").into_iter().zip(small.numbers("score"));
    let largest = scores.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    let found = ["agreement", "largest_difference"].map(|key| summary[key].as_f64().unwrap());
    assert_close(&found, &[same as f64 / 270.0, largest], 1e-4);

    let own = sandbox.ok("reduce full -o small --json").json();
    assert_eq!(own["records"], own["full_support_vectors"]);
    assert!(own["agreement"].as_f64() >= Some(0.95));
    sandbox.ok("report small data/heart_scale -o page.html");
    sandbox.fails(2, "reduce full -o small --vectors 1000", &["must be from 1 to"]);
    sandbox.fails(2, "reduce full -o full", &["is an input"]);
}

#[test]
fn keeping_every_vector_changes_no_score_of_any_kind_of_model() {
    let sandbox = Sandbox::new();
    let cases = [
        ("dna", "dna.fa"),
        ("labels", "text.jsonl"),
        ("graph", "nodes.txt"),
        ("vectors", "vectors.txt"),
    ];
    for (name, input) in cases {
        let model = format!("models/v1-{name}.model");
        let all = &sandbox.ok(&format!("inspect {model} --json")).json()["support_vectors"];
        let line = format!("reduce {model} models/{input} --vectors {all} -o small --json");
        let summary = sandbox.ok(&line).json();
        assert!(summary["largest_difference"].as_f64().unwrap() < 1e-3, "{name}: {summary}");
        sandbox.ok("inspect small");
    }
    sandbox.fails(2, "reduce models/v1-precomputed.model -o small", &["precomputed"]);
}
