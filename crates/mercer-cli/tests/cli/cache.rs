//! `cache-bench`, and `--cache-policy`.

use serde_json::Value;

use crate::browser;
use crate::sandbox::*;

const POLICIES: [&str; 8] =
    ["none", "lru", "fifo", "random", "lfu", "s3-fifo", "frequency", "hinted"];
const COUNTS: [&str; 8] = [
    "shrinking",
    "cache_size",
    "policy",
    "hit_rate",
    "rows",
    "entries",
    "peak_bytes",
    "gap_closed",
];

/// Also holds `ring.svm`: 200 points in two classes that overlap. Its Gram matrix takes 160 kB.
fn sandbox() -> Sandbox {
    desk_of(200)
}

fn desk_of(points: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    let line = |i: u32| {
        let (x, y) = ((f64::from(i) * 1.7).sin(), (f64::from(i) * 0.9).cos());
        format!("{} 1:{x} 2:{y}\n", u32::from(x * x + y * y + 0.1 * f64::from(i % 5) > 1.2))
    };
    sandbox.write("ring.svm", (0..points).map(line).collect::<String>());
    sandbox
}

fn counts(findings: &Value) -> Vec<[Value; 8]> {
    let trials = findings["trials"].as_array().unwrap();
    trials.iter().map(|trial| COUNTS.map(|key| trial[key].clone())).collect()
}

#[test]
fn every_policy_and_size_trains_the_same_model() {
    let sandbox = sandbox();
    for input in ["ring.svm -C 10", "three.fa --label-from header --kernel spectrum:k=4"] {
        sandbox.ok(&format!("train {input} --solver smo -o smo.model"));
        for (policy, size) in POLICIES.into_iter().zip(["2kB", "9kB", "1GB"].into_iter().cycle()) {
            let options = format!("--cache-policy {policy} --cache-size {size}");
            sandbox.ok(&format!("train {input} {options} -o m")).says(&["by smo"]);
            assert!(sandbox.bytes("m") == sandbox.bytes("smo.model"), "{options}");
        }
    }
}

#[test]
fn block_is_studied_and_recommended_by_name() {
    // Points that make just one working set need no rows.
    let (sandbox, input) = (desk_of(1200), "ring.svm -C 10 --solver block");
    let line = format!("cache-bench {input} --cache-size 20% --repeats 1 --record t.csv --json");
    let findings = sandbox.ok(&line).json();
    assert_eq!(findings["solver"], "block");
    assert!(findings["recommendation"]["text"].as_str().unwrap().contains("--solver block"));
    assert!(findings["trials"][1]["hit_rate"].as_f64().unwrap() > 0.0);
    let replayed = sandbox.ok("cache-bench --replay t.csv --cache-size 20% --json").json();
    assert_eq!(counts(&replayed), counts(&findings));
    sandbox
        .ok(&format!("train {input} --cache-policy hinted -o m"))
        .says(&["by block", "hit rate"]);
    sandbox.fails(2, "cache-bench --replay t.csv --solver block", &["--solver"]);
}

#[test]
fn a_study_crosses_policies_sizes_and_shrinking() {
    let line = "cache-bench ring.svm -C 10 --cache-size 5%,32kB --repeats 2 --json";
    let findings = sandbox().ok(line).json();
    let trials = findings["trials"].as_array().unwrap();
    let crossed = [(true, 8000), (true, 32000), (false, 8000), (false, 32000)];
    assert_eq!(trials.len(), 9 * crossed.len());
    for (rivals, (shrinking, size)) in trials.chunks(9).zip(crossed) {
        let number = |at: usize, key: &str| rivals[at][key].as_f64().unwrap();
        let (lru, bound) = (number(1, "entries"), number(8, "entries"));
        assert!(bound < lru && rivals[8]["policy"] == "belady" && number(0, "hit_rate") == 0.0);
        for (at, policy) in POLICIES.into_iter().enumerate() {
            let (trial, entries) = (&rivals[at], number(at, "entries"));
            assert!(trial["policy"] == policy && trial["repeats"] == 2);
            assert!(trial["shrinking"] == shrinking && trial["cache_size"] == size);
            assert!(entries >= bound && number(at, "peak_bytes") <= f64::from(size));
            let expected = [entries / bound - 1.0, (lru - entries) / (lru - bound)];
            assert_close(&[number(at, "over_bound"), number(at, "gap_closed")], &expected, 1e-9);
            assert!(
                ["seconds_min", "seconds", "seconds_max"].map(|key| number(at, key)).is_sorted()
            );
        }
    }
}

#[test]
fn training_with_the_recommended_flags_has_the_hit_rate_promised() {
    let sandbox = sandbox();
    let run = sandbox.ok("cache-bench ring.svm -C 10 --repeats 0 --cache-size 1%,3%");
    assert_eq!(run.header()[..5], ["shrinking", "cache_size", "share", "policy", "hit_rate"]);
    let advice = run.out.lines().last().unwrap().strip_prefix("Recommendation: ").unwrap();
    let (flags, reason) = advice.split_once(" (").unwrap();
    let rate = reason.split_once(';').unwrap().0;
    sandbox.ok(&format!("train ring.svm -C 10 {flags} -o m")).says(&[rate]);

    // Each record of a tiny C is moved once, to its bound.
    let run = sandbox.ok(&format!("cache-bench {TWO_FILES} -C 0.0001 --repeats 0"));
    assert!(run.out.contains("Recommendation: no cache at all"), "{}", run.out);
}

#[test]
fn a_replay_gives_the_counts_of_the_live_runs() {
    let sandbox = sandbox();
    let text =
        (0..30).map(|i| format!("__label__{} {} {}\n", i % 2, i % 2, bases(&i.to_string(), 20)));
    sandbox.write("text.txt", text.collect::<String>());
    for input in [
        "ring.svm -C 10",
        "three.fa --label-from header --kernel mismatch:k=4 --multiclass ovo",
        "text.txt --kernel subsequence:k=3",
    ] {
        let live =
            sandbox.ok(&format!("cache-bench {input} --repeats 1 --record t.csv --json")).json();
        let replayed = sandbox.ok("cache-bench --replay t.csv --json").json();
        assert_eq!(counts(&replayed), counts(&live));
        assert_eq!((&replayed["runs"], &replayed["problems"]), (&live["runs"], &live["problems"]));
        assert!(
            live["trials"][1]["seconds"].is_f64() && replayed["trials"][1]["seconds"].is_null()
        );
    }
}

#[test]
fn the_page_has_the_curves_and_the_recommendation() {
    let sandbox = sandbox();
    let findings = sandbox.ok("cache-bench ring.svm --repeats 1 --report c.html --json").json();
    let page = sandbox.text("c.html");
    let advice = findings["recommendation"]["text"].as_str().unwrap();
    for words in
        [advice, "Entries computed, without shrinking", "Requests, with shrinking", "belady"]
    {
        assert!(page.contains(words), "{words}");
    }
    let Some(visit) = browser::visit(&page) else { return };
    assert_eq!(visit.faults(), [""; 0]);
}

#[test]
fn mistakes_are_named() {
    let sandbox = sandbox();
    let names = ["none, lru, fifo", "not `mru`"];
    sandbox.fails(2, "train ring.svm --cache-policy mru -o m", &names);
    sandbox.fails(2, "cache-bench ring.svm --cache-policy lru,mru", &names);
    sandbox.fails(
        2,
        "train ring.svm --cache-policy lru --solver matrix-free -o m",
        &["keep no rows"],
    );
    sandbox.fails(
        2,
        "train ring.svm --cache-policy lfu --cache-size 1kB -o m",
        &["two rows", "1600"],
    );
    sandbox.fails(2, "cache-bench ring.svm --cache-size 0.5% --record t.csv", &["two rows", "800"]);
    sandbox.fails(2, "cache-bench ring.svm --cache-size 500", &["50MB, or a share"]);
    sandbox.fails(2, "cache-bench ring.svm --record ring.svm", &["is an input"]);
    sandbox.fails(2, "cache-bench ring.svm --record x --report x", &["two outputs"]);
    sandbox.fails(2, "cache-bench", &["INPUT"]);
    sandbox.fails(1, "cache-bench --replay ring.svm", &["ring.svm", "line 1", "header"]);

    sandbox.ok("cache-bench ring.svm --shrinking on --repeats 0 --record t.csv");
    for extra in ["ring.svm", "-C 2", "--kernel linear", "--repeats 2"] {
        sandbox.fails(2, &format!("cache-bench --replay t.csv {extra}"), &["cannot be used with"]);
    }
    sandbox.fails(2, "cache-bench --replay t.csv --shrinking off", &["no run without shrinking"]);
    sandbox.fails(2, "cache-bench --replay t.csv --cache-size 1kB", &["two rows"]);
    let trace = sandbox.text("t.csv");
    sandbox.write("cut.csv", &trace[..trace.rfind("end").unwrap()]);
    sandbox.fails(1, "cache-bench --replay cut.csv", &["cut.csv", "cut short"]);
    sandbox.write("bad.csv", trace.replacen("request,0,", "request,0,x", 1));
    sandbox.fails(1, "cache-bench --replay bad.csv", &["bad.csv", "line 4", "`row`"]);
}

#[test]
fn advice_and_outputs_do_not_mislead() {
    let sandbox = Sandbox::new();
    let study = "cache-bench data/heart_scale -C 10 --shrinking off --cache-policy lru,none";
    let run = sandbox.ok(&format!("{study} --cache-size 0.75% --repeats 1"));
    assert!(run.out.contains("none --no-shrinking (but no cache that was tried"), "{}", run.out);
    sandbox.fails(2, &format!("{study} --record t.csv -o ./t.csv"), &["two outputs"]);
    sandbox.fails(2, &format!("{study} --record t.csv.zst"), &["only with gzip"]);
}
