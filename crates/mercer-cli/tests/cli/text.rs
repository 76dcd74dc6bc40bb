//! Models of documents: their terms, their kernels, their labels and their explanations.

use crate::sandbox::{Sandbox, assert_close};

const NEWS: &str = "label,text
oil,Crude prices rose
oil,\"Crude output fell, and crude prices rose\"
grain,Wheat prices fell
grain,The wheat harvest
gold,Gold mines closed
gold,Gold output rose
";

const TAGGED: &str = r#"{"text": "wheat and corn harvest", "labels": ["grain"]}
{"text": "wheat cargo left the port", "labels": ["grain", "ship"]}
{"text": "tanker left the port", "labels": ["ship"]}
{"text": "corn and wheat prices", "labels": ["grain"]}
{"text": "the bank cut rates", "labels": []}
{"text": "rates rose at the bank", "labels": []}
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("news.csv", NEWS);
    sandbox.write("tagged.jsonl", TAGGED);
    sandbox.write("letter.txt", "Dear reader,\n\ncrude prices fell as crude output rose.\n");
    sandbox
}

#[test]
fn the_bundled_paragraphs_need_no_option() {
    let sandbox = sandbox();
    assert_eq!(sandbox.train("data/text/train.jsonl.gz")["kernel"], "linear");
    let figures = sandbox.ok("eval m data/text/test.jsonl.gz --json").json();
    // scikit-learn's LinearSVC on the same vectors gets 188 of the 194.
    assert!(figures["accuracy"].as_f64().unwrap() >= 186.0 / 194.0, "{figures}");
    let strongest = sandbox.ok("weights m --class concurrency --top 3");
    assert!(strongest.column("term").contains(&"locks"), "{}", strongest.out);
}

#[test]
fn features_are_log_tf_times_idf_at_unit_length() {
    let sandbox = sandbox();
    sandbox.write("three.txt", "a a b\nb c\nc d\n");
    let run = sandbox.ok("features three.txt --format lines --names names");
    assert_eq!(sandbox.text("names"), "column\tname\n1\ta\n2\tb\n3\tc\n4\td\n");
    let first = run.out.lines().next().unwrap().split(' ').skip(1);
    let found: Vec<f64> = first.map(|pair| pair[2..].parse().unwrap()).collect();
    let (a, b) = ((1.0 + 2_f64.ln()) * 3_f64.ln(), 1.5_f64.ln());
    assert_close(&found, &[a / a.hypot(b), b / a.hypot(b)], 1e-12);
}

#[test]
fn each_kernel_gives_the_value_worked_by_hand() {
    let sandbox = sandbox();
    let lambda = 0.5_f64;
    let cat_car = lambda.powi(4) / (2.0 * lambda.powi(4) + lambda.powi(6));
    let angle = (0.75_f64 * 0.5).sqrt() + (0.25_f64 * 0.5).sqrt();
    for (texts, kernel, expected) in [
        ("Cat\ncaR", "subsequence:k=2", cat_car),
        ("red big cat\nRed, big car!", "subsequence:unit=words", cat_car),
        ("東京都\n京都府", "spectrum:k=2", 0.5),
        // Over 3 letters, `ab` has 5 neighbours, and shares `aa`, `ab` and `ac` with `ac`.
        ("ab\nac", "mismatch:k=2,m=1", 0.6),
        ("a a a b\na b", "diffusion:t=2", (-angle.acos().powi(2) / 2.0).exp()),
    ] {
        sandbox.write("two.txt", texts);
        let run = sandbox.ok(&format!("gram two.txt --format lines --kernel {kernel}"));
        assert_close(&run.matrix()[0], &[1.0, expected], 1e-9);
    }
}

#[test]
fn a_saved_model_scores_as_its_precomputed_twin() {
    let sandbox = sandbox();
    sandbox.write("classes", "oil\noil\ngrain\ngrain\ngold\ngold\n");
    for options in [
        "--language en --ngrams 1-2 --char-ngrams 3 --tf raw",
        "--kernel rbf --min-df 2 --no-idf",
        "--kernel diffusion",
        "--kernel subsequence:k=3+spectrum:k=2",
        "--kernel subsequence:unit=words --language en",
        "--kernel mismatch:k=4",
    ] {
        let settings = "--multiclass ovr --tolerance 1e-7";
        sandbox.ok(&format!("gram news.csv {options} -o train.npy"));
        sandbox.ok(&format!("gram letter.txt --against news.csv {options} -o test.npy"));
        sandbox.train(&format!("train.npy --labels classes {settings}"));
        let expected = sandbox.ok("predict m test.npy --all-scores");
        sandbox.train(&format!("news.csv {options} {settings}"));
        let found = sandbox.ok("predict m letter.txt --all-scores");
        assert_eq!(found.column("label"), ["oil"], "{options}");
        for class in ["gold", "grain", "oil"] {
            assert_close(&found.numbers(class), &expected.numbers(class), 1e-5);
        }
    }
}

#[test]
fn top_terms_are_those_that_tell_the_classes_apart() {
    let sandbox = sandbox();
    sandbox.train("news.csv --top-terms 3");
    assert_eq!(sandbox.ok("weights m --top 1").column("term"), ["gold", "wheat", "crude"]);
    assert_eq!(sandbox.ok("weights m --top all --class oil").column("term").len(), 3);
    sandbox.fails(2, "gram letter.txt --format lines --top-terms 2", &["needs classes"]);
}

#[test]
fn naming_the_language_keeps_what_negates_and_what_asks() {
    let sandbox = Sandbox::new();
    let english = ["it is", "it isn't", "where is it", "why is it"];
    for (language, openings) in
        [("en", english), ("fr", ["il est", "il n'est", "qu'est", "qui est"])]
    {
        let table = |endings: &[&str]| {
            let rows =
                openings.iter().flat_map(|o| endings.iter().map(move |e| format!("{o},{o} {e}\n")));
            String::from("label,text\n") + &rows.collect::<String>()
        };
        sandbox.write("train.csv", table(&["orange", "beige", "simple", "rare", "stable"]));
        sandbox.write("test.csv", table(&["fragile", "orange"]));
        sandbox.train(&format!("train.csv --language {language} -C 10"));
        let expected = openings.map(|opening| [opening; 2]).concat();
        assert_eq!(sandbox.ok("predict m test.csv").column("label"), expected);
    }
}

#[test]
fn linear_contributions_and_the_bias_sum_to_the_score() {
    let sandbox = sandbox();
    let bias = sandbox.train("news.csv --language english")["bias"][2].as_f64().unwrap();
    let why = sandbox.ok("explain m letter.txt --top all");
    assert_eq!((why.column("class")[0], why.column("term")[0]), ("oil", "crude"));
    // The stem is `price`.
    assert!(why.column("term").contains(&"prices"));
    let score = sandbox.ok("predict m letter.txt").numbers("score")[0];
    let sum = why.numbers("contribution").iter().sum::<f64>() + bias;
    assert_close(&[sum, why.numbers("score")[0]], &[score; 2], 1e-9);
    assert!(
        sandbox.ok("explain m letter.txt --class gold --top 1").numbers("contribution")[0] < 0.0
    );
}

#[test]
fn a_contribution_is_the_fall_in_score_when_the_feature_is_unknown() {
    let sandbox = sandbox();
    sandbox.write("vectors", "a 1:1 2:0.5\na 1:0.7\nb 2:1 3:1\nb 3:0.5\n");
    sandbox.write("new", "a 1:0.9 3:0.2 8:0.3\n");
    sandbox.write("altered", "a 1:0.9 3:0.2 8:0.3\na 3:0.2 8:0.3 9:0.9\na 1:0.9 8:0.3 9:0.2\n");
    sandbox.train("vectors --kernel rbf:gamma=1");
    let scores = sandbox.ok("predict m altered --all-scores").numbers("a");
    let why = sandbox.ok("explain m new");
    assert_eq!(why.column("term"), ["1", "3"]);
    let falls = [scores[0] - scores[1], scores[0] - scores[2]];
    assert_close(&why.numbers("contribution"), &falls, 1e-9);

    // The points 1, 3 and 4 are parted by f(x) = x − 2.
    sandbox.write("line", "low 5:1\nup 5:3\nup 5:4\n");
    sandbox.train("line --kernel linear -C 10");
    assert_close(&sandbox.ok("weights m").numbers("weight"), &[-1.0, 1.0], 1e-3);
}

#[test]
fn a_record_may_get_several_labels_or_none() {
    let sandbox = sandbox();
    let model = sandbox.train("tagged.jsonl -C 10");
    assert_eq!((&model["multiclass"], &model["records"]), (&"multi-label".into(), &6.into()));
    let run = sandbox.ok("predict m tagged.jsonl");
    let mut labels = run.column("label");
    assert!(matches!(labels.remove(1), "grain,ship" | "ship,grain"));
    assert_eq!(labels, ["grain", "ship", "grain", "", ""]);
    assert_eq!(run.column("runner_up")[..3], ["ship", "", "grain"]);
    assert_eq!(sandbox.ok("predict m tagged.jsonl --threshold 5").column("label"), [""; 6]);
    assert_eq!(
        sandbox.ok("explain m tagged.jsonl --top 1").column("id"),
        ["1", "2", "2", "3", "4", "5", "6"]
    );

    // `ship` moves to a text that lacks it, and the model knows no `money`.
    let changed = TAGGED.replace(r#"["ship"]"#, r#"["money"]"#).replacen("[]", r#"["ship"]"#, 1);
    sandbox.write("changed.jsonl", changed);
    let run = sandbox.ok("eval m changed.jsonl --json");
    let figures = run.says(&["never saw", "`money` (1)"]).json();
    assert_eq!(figures["per_class"]["ship"]["break_even"], 0.5);
    // The missed `money` counts in F1, but has no scores to rank.
    for (name, expected) in
        [("break_even", 0.8), ("known_micro_f1", 0.8), ("micro_f1", 8.0 / 11.0), ("macro_f1", 0.5)]
    {
        assert_close(&[figures[name].as_f64().unwrap()], &[expected], 1e-12);
    }
    assert!(sandbox.ok("eval m changed.jsonl").out.contains("f1\tbreak_even\tauroc"));
}

#[test]
fn each_label_is_learnt_as_it_would_be_alone() {
    let sandbox = sandbox();
    sandbox.train("tagged.jsonl --recipe plain --tolerance 1e-7");
    let together = sandbox.ok("predict m tagged.jsonl --all-scores").numbers("ship");
    sandbox.write("ship", "no\nyes\nyes\nno\nno\nno\n");
    sandbox.train("tagged.jsonl --recipe plain --labels ship --tolerance 1e-7");
    assert_close(&sandbox.ok("predict m tagged.jsonl").numbers("score"), &together, 1e-5);
    sandbox.fails(1, "eval m tagged.jsonl --label-column labels", &["record 2 has 2 labels"]);
}

#[test]
fn documents_without_a_known_word_are_named_and_score_the_bias() {
    let sandbox = sandbox();
    let biases = sandbox.train("news.csv")["bias"].clone();
    sandbox.write("empty.txt", "");
    sandbox.write("foreign.txt", "Weizen wird teurer. ".repeat(80));
    let run = sandbox.ok("predict m empty.txt foreign.txt --all-scores");
    run.says(&["no term of the vocabulary", "empty.txt", "foreign.txt", "far fewer of the words"]);
    assert_close(&run.numbers("gold"), &[biases[0].as_f64().unwrap(); 2], 1e-12);
}

#[test]
fn options_that_do_not_apply_are_refused() {
    let sandbox = sandbox();
    for (options, words) in [
        ("three.fa --label-from header --language en", "--language does not apply to sequences"),
        ("news.csv --kernel gkm", "takes sequences, but the input holds documents"),
        ("news.csv --kernel spectrum --min-df 2", "--min-df does not apply"),
        ("news.csv --kernel spectrum:strands=2", "`strands` does not apply"),
        ("news.csv --kernel spectrum+linear", "cannot be summed"),
        ("news.csv --kernel spectrum+spectrum:unit=words", "the same `unit`"),
        ("news.csv --kernel spectrum --language en", "--language does not apply"),
        ("news.csv --no-stemming", "has no stemmer"),
        ("news.csv --language klingon", "english"),
        ("tagged.jsonl --multiclass ovo", "several labels"),
        ("tagged.jsonl --positive-label ship", "several labels"),
    ] {
        sandbox.fails(2, &format!("train {options} -o m"), &[words]);
    }
    sandbox.fails(1, "train news.csv --min-df 9 -o m", &["lower the minimum"]);
    sandbox.train("news.csv --kernel spectrum:k=3");
    sandbox.fails(2, "weights m", &["no terms to weigh"]);
    sandbox.train("news.csv");
    sandbox.fails(2, "explain m letter.txt --class tin", &["no class `tin`", "`gold`"]);
    sandbox.fails(2, "predict m", &["give the records"]);
}

#[test]
fn a_letter_that_resembles_records_is_one_document() {
    let sandbox = sandbox();
    sandbox.train("news.csv");
    for letter in [
        "Dear editor,\nI attach the title, abstract, topic, and authors\nof the paper on wheat.\n",
        "Please send your name, id, message, and phone\nto the wheat board.\nThanks\n",
        "Hello, text\nme later, ok\nbye, wheat\n",
        "The mark __label__x starts a line\nin such files\non wheat.\n",
        "{\"a\": 1} is what it printed\nfor wheat.\n",
    ] {
        sandbox.write("letter.txt", letter);
        assert_eq!(sandbox.ok("predict m letter.txt").column("id"), ["letter.txt"], "{letter}");
    }
    sandbox.write("column.csv", "text\n\"wheat\"\n\"\"\n\"gold mines\"\n");
    let run = sandbox.ok("predict m column.csv");
    assert_eq!((run.column("id"), run.column("label")[2]), (vec!["1", "2", "3"], "gold"));
}

#[test]
fn layouts_that_would_train_nonsense_or_lose_a_document_are_refused() {
    let sandbox = sandbox();
    sandbox.write("flags.jsonl", TAGGED.replace(r#"["ship"]"#, "[0, 1, 0]"));
    sandbox.fails(1, "train flags.jsonl -o m", &["line 3", "0s and 1s"]);
    for part in ["train/oil", "train/gold", "test/oil"] {
        std::fs::create_dir_all(sandbox.path(&format!("study/{part}"))).unwrap();
        sandbox.write(&format!("study/{part}/1.txt"), part);
    }
    sandbox.fails(2, "train study -o m", &["parts of a study", "study/test"]);
    sandbox.fails(2, "train study/train -o study/train/oil/1.txt", &["is an input"]);
    assert_eq!(sandbox.text("study/train/oil/1.txt"), "train/oil");
}

#[test]
fn an_elided_word_is_no_part_of_the_next() {
    let sandbox = sandbox();
    sandbox.write("lines.txt", "L’équipe qu'il aime\nDes équipes aujourd'hui\nRien\n");
    sandbox.ok("features lines.txt --format lines --language fr --names names");
    assert_eq!(
        sandbox.text("names"),
        "column\tname\n1\taime\n2\taujourd'hui\n3\tqu\n4\trien\n5\téquipe\n"
    );
}
