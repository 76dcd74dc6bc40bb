//! Parsing, storing and refusing.

use std::fmt::Display;

use mercer_text::{Labels, Language, Ngrams, Numbers, Pipeline, Result, TermFrequency};

use crate::{english, fit, plain};

#[track_caller]
fn refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn values_parse_from_what_they_display() {
    for &language in Language::ALL {
        for text in [&language.to_string().to_uppercase(), language.code()] {
            assert_eq!(text.parse::<Language>().unwrap(), language);
        }
        let unlisted = "none my zh ja km lo te th".split(' ').any(|code| code == language.code());
        assert_eq!(language.stop_list().is_empty(), unlisted, "{language}");
    }
    assert_eq!("pt_BR".parse::<Language>().unwrap(), Language::Portuguese);
    fn same(value: Result<impl Display>, text: &str) {
        assert_eq!(value.unwrap().to_string(), text);
    }
    ["binary", "raw", "log"].iter().for_each(|text| same(text.parse::<TermFrequency>(), text));
    ["keep", "shape", "drop"].iter().for_each(|text| same(text.parse::<Numbers>(), text));
    ["none", "1", "3", "2-10"].iter().for_each(|text| same(text.parse::<Ngrams>(), text));

    refused("klingon".parse::<Language>(), "give none, which suits any language");
    refused("sqrt".parse::<TermFrequency>(), "one of binary, raw, log");
    for text in ["", "0", "0-2", "3-2", "1-11", "-1", "1-2-3", "two"] {
        refused(text.parse::<Ngrams>(), "a length from 1 to 10");
    }
}

#[test]
fn what_cannot_be_fitted_is_refused() {
    let documents = ["oil price", "oil"];
    refused(plain().min_df(0).count(&documents), "minimum document frequency");
    refused(plain().top_terms(Some(0)).count(&documents), "top terms");
    refused(plain().word_ngrams(Ngrams::NONE).count(&documents), "character n-grams");
    refused(plain().min_df(3).fit_transform(&documents, Labels::None), "the commonest is in 2");
    refused(english().fit_transform(&["the", "?"], Labels::None), "no training document");
    refused(plain().fit_transform(&[""; 0], Labels::None), "no training document");

    let counts = plain().top_terms(Some(1)).count(&documents).unwrap();
    refused(counts.fit(&[0, 1], Labels::None), "needs classes");
    refused(counts.fit(&[0], Labels::Classes(&[0])), "labels for 1 documents, but 2");
    refused(counts.fit(&[2], Labels::Classes(&[0, 1])), "row 2 is out of range");
    refused(fit(&english(), &documents).weigh(&counts), "other settings");
}

#[test]
fn parts_restore_a_pipeline_with_its_own_stop_list() {
    let fitted = fit(&english().stop_list(["oil"]), &["the oil prices", "wheat"]);
    let restored = Pipeline::from_parts(
        english(),
        fitted.vectorizer().get_stop_list(),
        fitted.terms().to_vec(),
        fitted.spellings().to_vec(),
        fitted.weights().to_vec(),
        fitted.expected_unknown_share(),
    )
    .unwrap();
    assert_eq!(restored, fitted);
    let features = restored.transform(&["the oil"]).unwrap();
    assert_eq!((features.matrix().indices(), features.unknown_share()), (&[1][..], 0.0));
}

#[test]
fn damaged_parts_are_refused() {
    let restore = |terms: &str, idf: &[f64], share| {
        let terms: Vec<String> = terms.chars().map(String::from).collect();
        Pipeline::from_parts(plain(), vec![], terms.clone(), terms, idf.to_vec(), share)
    };
    assert!(restore("ab", &[0.0, 1.0], 0.5).is_ok());
    refused(restore("", &[], 0.5), "no terms");
    refused(restore("ab", &[1.0], 0.5), "1 weights");
    refused(restore("ba", &[1.0, 1.0], 0.5), "out of order");
    refused(restore("aa", &[1.0, 1.0], 0.5), "repeated");
    refused(restore("a", &[1.0], f64::NAN), "share");
    for idf in [f64::NAN, f64::INFINITY, -1.0, 1e300, 1e-300] {
        refused(restore("a", &[idf], 0.5), "cannot weigh");
    }
}
