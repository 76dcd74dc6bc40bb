//! What `inspect` and `weights` tell of a model.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, TWO_FILES, assert_close, fasta};

fn warnings(model: &Value) -> Vec<&str> {
    let all = model["warnings"].as_array().unwrap();
    all.iter().map(|warning| warning["kind"].as_str().unwrap()).collect()
}

#[test]
fn the_figures_are_those_of_the_solution_by_hand() {
    let sandbox = Sandbox::new();
    // f(x) = x/2: the points ±2 are free, and the last is on the wrong side.
    sandbox.write("line", "-1 1:-2\n-1 1:-5\n+1 1:2\n+1 1:6\n+1 1:-0.5\n-1 1:-0.5\n");
    let model = sandbox.train("line --kernel linear --tolerance 1e-7");
    assert_close(&[model["margin"].as_f64().unwrap()], &[2.0], 1e-5);
    assert_eq!((&model["free"], &model["at_bound"]), (&json!(2), &json!(2)));
    let slack = json!({
        "outside_margin": 2, "on_margin": 2, "inside_margin": 1, "on_boundary": 0, "misclassified": 1
    });
    assert_eq!(model["slack"], slack);
    let first = &model["suspects"][0];
    assert_eq!([&first["id"], &first["label"], &first["looks_like"]], ["5", "+1", "-1"]);

    let tables = sandbox.ok("inspect m --top 1").out;
    for row in ["at_bound\t2\n", "misclassified\t1\n", "doubt\n5\t"] {
        assert!(tables.contains(row), "{tables}");
    }
    assert_eq!(
        sandbox.ok("inspect m --json --top 1").json()["suspects"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn warnings_come_with_poor_settings_alone() {
    let sandbox = Sandbox::new();
    assert_eq!(warnings(&sandbox.train("data/heart_scale")), [""; 0]);
    let dna = "--positive data/dna/train.pos.fa.gz --negative data/dna/train.neg.fa.gz";
    assert_eq!(warnings(&sandbox.train(dna)), [""; 0]);
    let narrow = sandbox.train("data/heart_scale --kernel rbf:gamma=100");
    assert_eq!(warnings(&narrow)[0], "near_diagonal");
    assert!(sandbox.ok("inspect m").out.contains("Try a smaller gamma"));
    assert!(warnings(&sandbox.train("data/heart_scale -C 0.001")).contains(&"class_at_bound"));
    sandbox.write("close", "-1 1:-1\n-1 1:-0.01\n+1 1:0.01\n+1 1:1\n");
    assert_eq!(warnings(&sandbox.train("close --kernel linear -C 100000")), ["tiny_margin"]);
}

#[test]
fn a_wrong_class_among_several_and_a_missing_label_are_suspected() {
    let sandbox = Sandbox::new();
    sandbox.append("three.fa", &fasta("odd", "gata", "TGACTCA", 1));
    for scheme in ["ovr", "ovo"] {
        let options = "three.fa --label-from header --kernel spectrum:k=4 --multiclass";
        let model = sandbox.train(&format!("{options} {scheme}"));
        assert_eq!([&model["suspects"][0]["id"], &model["suspects"][0]["label"]], ["odd1", "gata"]);
        assert_eq!(model["margins"].as_array().unwrap().len(), 3);
    }
    let usual = "wheat ship,grain;ship\nwheat,grain\nship,ship\n".repeat(4);
    sandbox.write("tags.csv", format!("text,label\n{usual}wheat ship,grain\n"));
    let model = sandbox.train("tags.csv --label-separator ; -C 10");
    let first = &model["suspects"][0];
    assert_eq!((&first["label"], &first["looks_like"]), (&Value::Null, &json!("ship")));
    assert_eq!(first["id"], "13");
}

#[test]
fn a_model_from_before_the_profile_is_inspected_too() {
    let model = Sandbox::new().ok("inspect models/v1-dna.model --json").json();
    assert!(model["margin"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_words_weight_is_its_own_score_less_the_bias() {
    let sandbox = Sandbox::new();
    for kernel in ["spectrum:k=7", "mismatch:k=7,m=1", "gkm:l=7,k=5", "window:k=7"] {
        let bias =
            sandbox.train(&TWO_FILES.replace("spectrum:k=4", kernel))["bias"].as_f64().unwrap();
        let words = sandbox.ok("weights m --top 5");
        let terms = words.column("term");
        // The planted TGACTCA, as the earlier spelling of its two strands.
        assert_eq!((words.column("class")[5], terms[5]), ("positive", "TGACTCA"), "{kernel}");
        sandbox.write(
            "words.fa",
            terms.iter().map(|word| format!(">w\n{word}\n")).collect::<String>(),
        );
        let scores = sandbox.ok("predict m words.fa").numbers("score");
        let signs = [-1.0; 5].into_iter().chain([1.0; 5]);
        let expected: Vec<_> =
            scores.iter().zip(signs).map(|(s, sign)| sign * (s - bias)).collect();
        assert_close(&words.numbers("weight"), &expected, 1e-5);
    }
    for scheme in ["ovr", "ovo"] {
        sandbox.train(&format!(
            "three.fa --label-from header --kernel spectrum:k=7 --multiclass {scheme}"
        ));
        assert_eq!(sandbox.ok("weights m --top 1 --class gata").column("term"), ["AGATAAG"]);
    }
    sandbox.train(&TWO_FILES.replace("spectrum:k=4", "subsequence:k=2"));
    sandbox.fails(2, "weights m", &["no words to weigh"]);
}
