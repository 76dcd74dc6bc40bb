//! Empty and huge input, threads and cancelling.

use std::ops::ControlFlow;
use std::sync::Mutex;

use mercer_text::{Error, Labels, MAX_WORD, Ngrams, TermFrequency};

use crate::{english, fit, plain};

/// About 400 kB, which is enough to be shared between threads.
fn corpus() -> Vec<String> {
    let word = |n: usize| format!("w{}{} ", n * n % 1009, ["ark", "arks", "arking"][n % 3]);
    (0..1000).map(|i| (0..40).map(|j| word(i * 31 + j * j)).collect()).collect()
}

#[test]
fn threads_change_nothing() {
    let (documents, classes) = (corpus(), Vec::from_iter((0..1000).map(|i| i % 7)));
    let vectorizer = english().word_ngrams(Ngrams::new(1, 2).unwrap()).top_terms(Some(3000));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let fitted = vectorizer.fit_transform(&documents, Labels::Classes(&classes)).unwrap();
            (fitted, vectorizer.words(&documents))
        })
    };
    assert!(on(1) == on(5));
}

#[test]
fn progress_is_reported_and_can_cancel() {
    let heard = Mutex::new(Vec::new());
    let listen = |share| {
        heard.lock().unwrap().push(share);
        ControlFlow::Continue(())
    };
    assert_eq!(plain().count_with(&corpus(), &listen).unwrap().len(), 1000);
    let heard = heard.into_inner().unwrap();
    assert!(heard[0] < 1.0 && heard.last() == Some(&1.0), "{heard:?}");
    let stopped = plain().count_with(&corpus(), &|_| ControlFlow::Break(()));
    assert!(matches!(stopped, Err(Error::Cancelled)));
}

#[test]
fn nothing_to_read_gives_empty_rows() {
    let pipeline = fit(&english(), &["oil price", "oil"]);
    let features = pipeline.transform(&["", " \n", "?!\0", "the", "gold", "oil"]).unwrap();
    assert_eq!(features.empty_rows(), [0, 1, 2, 3, 4, 5]);
    let none = pipeline.transform(&[""; 0]).unwrap();
    assert_eq!((none.matrix().shape(), none.unknown_share()), ((0, 2), 0.0));
}

/// Quadratic work on any of these would not end.
#[test]
fn huge_words_are_cut() {
    for unit in ["a", "é", "a.", "a_", "é1", "e\u{301}\u{316}"] {
        let pipeline = fit(&english().stem(false), &[&unit.repeat(200_000)]);
        let [term] = pipeline.terms() else { panic!("{unit}") };
        assert!((MAX_WORD - 1..=MAX_WORD).contains(&term.chars().count()), "{term}");
    }
    let marks = format!("東{}", "\u{301}\u{316}".repeat(100_000));
    assert_eq!(fit(&plain(), &[&marks]).terms()[0].chars().count(), MAX_WORD);
}

#[test]
fn a_huge_run_is_counted_whole() {
    let vectorizer = plain().char_ngrams(Ngrams::new(3, 3).unwrap());
    let vectorizer = vectorizer.term_frequency(TermFrequency::Raw).idf(false).unit_length(false);
    let documents = ["東京".repeat(100_000)];
    let (pipeline, features) = vectorizer.fit_transform(&documents, Labels::None).unwrap();
    assert_eq!(pipeline.terms(), ["[京東京]", "[東京東]", "京", "京東", "東", "東京"]);
    assert_eq!(features.matrix().data(), [99_999.0, 99_999.0, 1e5, 99_999.0, 1e5, 1e5]);
}
