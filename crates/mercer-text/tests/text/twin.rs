//! The whole pipeline written again from its definition, with no thought for speed.

use std::collections::{BTreeMap, BTreeSet};

use caseless::Caseless;
use mercer_text::{Error, Labels, Ngrams, Numbers, TermFrequency, Vectorizer};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::{assert_close, english};

fn characters(document: &str) -> String {
    let text: String = document.nfkd().default_case_fold().nfkc().collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each word's stem and spelling.
fn words(v: &Vectorizer, document: &str) -> Vec<(String, String)> {
    let (stemmer, stop_list) = (Stemmer::create(Algorithm::English), v.get_stop_list());
    let mut words = Vec::new();
    for word in characters(document).unicode_words() {
        let word = match (word.contains(char::is_alphabetic), v.get_numbers()) {
            (false, Numbers::Drop) => continue,
            (false, Numbers::Shape) => word.replace(char::is_numeric, "#"),
            _ => word.to_owned(),
        };
        if !stop_list.contains(&word) {
            words
                .push((if v.get_stem() { stemmer.stem(&word).into() } else { word.clone() }, word));
        }
    }
    words
}

/// Each occurrence's term and spelling.
fn terms(v: &Vectorizer, document: &str) -> Vec<(String, String)> {
    let (words, mut terms) = (words(v, document), Vec::new());
    for ngram in v.get_word_ngrams().lengths().flat_map(|n| words.windows(n)) {
        let (stems, spellings): (Vec<_>, Vec<_>) = ngram.iter().cloned().unzip();
        terms.push((stems.join(" "), spellings.join(" ")));
    }
    let text: Vec<char> = characters(document).chars().collect();
    for ngram in v.get_char_ngrams().lengths().flat_map(|n| text.windows(n)) {
        let name = format!("[{}]", String::from_iter(ngram));
        terms.push((name.clone(), name));
    }
    terms
}

/// Σ p(x,t) ln(p(x,t) / (p(x) p(t))).
fn information(pairs: &[(usize, bool)]) -> f64 {
    let share = |test: &dyn Fn(&(usize, bool)) -> bool| {
        pairs.iter().filter(|pair| test(pair)).count() as f64 / pairs.len() as f64
    };
    let cell = |&(x, t): &(usize, bool)| {
        let joint = share(&|&pair| pair == (x, t));
        joint * (joint / share(&|pair| pair.0 == x) / share(&|pair| pair.1 == t)).ln()
    };
    BTreeSet::from_iter(pairs).into_iter().map(cell).sum()
}

fn vectorizers() -> impl Strategy<Value = Vectorizer> {
    let ngrams = |names: &[&str]| select(Vec::from_iter(names.iter().map(|n| n.parse().unwrap())));
    let choices = (
        any::<[bool; 4]>(),
        select(vec![Numbers::Keep, Numbers::Shape, Numbers::Drop]),
        select(vec![TermFrequency::Binary, TermFrequency::Raw, TermFrequency::Log]),
        ngrams(&["1", "1-2", "2-3", "none"]),
        ngrams(&["none", "none", "1", "2-4"]),
        1..3usize,
    );
    choices.prop_map(|([stem, stop, idf, unit], numbers, tf, words, chars, min_df)| {
        let chars = if words == Ngrams::NONE && words == chars { Ngrams::SINGLE } else { chars };
        let v = english().stem(stem).drop_stop_words(stop).numbers(numbers).word_ngrams(words);
        v.char_ngrams(chars).min_df(min_df).term_frequency(tf).idf(idf).unit_length(unit)
    })
}

const DOCUMENT: &str = "((Run|runs|RUNNING|the|The|don't|oil|oil's|international(ly|ism)?|1|2,5\
    |x1|ﬁ|Straße|é|E\u{301}|ΟΔΟΣ|हिन्दी)( | | |\r\n|\\.|, |-|\u{a0}|\\[|)){0,12}";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn equals_the_definition(v in vectorizers(), all in vec((DOCUMENT, 0..4u8), 1..8)) {
        let documents: Vec<&str> = all.iter().map(|(text, _)| text.as_str()).collect();
        let rows: Vec<usize> = (0..all.len()).rev().filter(|&row| all[row].1 > 0).collect();
        for (i, document) in documents.iter().enumerate() {
            assert_eq!(v.characters(&documents)[i], characters(document));
            let stems: Vec<String> = words(&v, document).into_iter().map(|word| word.0).collect();
            assert_eq!(v.words(&documents)[i], stems);
        }

        let read: Vec<_> = documents.iter().map(|document| terms(&v, document)).collect();
        let tf = |row: usize, term: &str| read[row].iter().filter(|t| t.0 == term).count() as f64;
        let df = |term: &str| rows.iter().filter(|&&row| tf(row, term) > 0.0).count();
        let training: Vec<_> = rows.iter().flat_map(|&row| &read[row]).collect();
        let mut vocabulary = BTreeMap::<&str, BTreeMap<&str, i32>>::new();
        for (term, spelling) in training.iter().filter(|t| df(&t.0) >= v.get_min_df()) {
            *vocabulary.entry(term).or_default().entry(spelling).or_default() += 1;
        }

        let counts = v.count(&documents).unwrap();
        let fitted = counts.fit(&rows, Labels::None);
        if vocabulary.is_empty() {
            assert!(matches!(fitted, Err(Error::NoTerms | Error::RareTerms { .. })));
            return Ok(());
        }
        let pipeline = fitted.unwrap();
        assert!(pipeline.terms().iter().eq(vocabulary.keys()));
        let commonest = vocabulary.values().map(|s| s.iter().min_by_key(|s| -s.1).unwrap().0);
        assert!(pipeline.spellings().iter().eq(commonest));
        let lost = |t: &&&(String, String)| df(&t.0) - 1 < v.get_min_df();
        let expected = training.iter().filter(lost).count() as f64 / training.len() as f64;
        assert_close(&[pipeline.expected_unknown_share()], &[expected]);

        let features = pipeline.weigh(&counts).unwrap();
        for (row, found) in features.matrix().to_dense().rows().into_iter().enumerate() {
            let weight = |term: &&str| {
                let idf = if v.get_idf() { (rows.len() as f64 / df(term) as f64).ln() } else { 1.0 };
                idf * match (tf(row, term), v.get_term_frequency()) {
                    (0.0, _) => 0.0,
                    (_, TermFrequency::Binary) => 1.0,
                    (n, TermFrequency::Raw) => n,
                    (n, _) => 1.0 + n.ln(),
                }
            };
            let mut expected: Vec<f64> = vocabulary.keys().map(weight).collect();
            let length = expected.iter().map(|x| x * x).sum::<f64>().sqrt();
            if v.get_unit_length() && length > 0.0 {
                expected.iter_mut().for_each(|x| *x /= length);
            }
            assert_close(&found.to_vec(), &expected);
            assert_eq!(features.empty_rows().contains(&row), length == 0.0);
            let alone = pipeline.transform(&documents[row..=row]).unwrap();
            assert_eq!(alone.matrix().to_dense().row(0), found);
        }
        let uses = read.iter().flatten().count();
        let unknown = read.iter().flatten().filter(|t| !vocabulary.contains_key(&*t.0)).count();
        assert_eq!(features.occurrences(), uses as u64);
        assert_close(&[features.unknown_share()], &[unknown as f64 / uses as f64]);
    }

    #[test]
    fn top_terms_have_the_most_gain(
        all in vec(("([b-m] ){1,8}", vec(select(vec![0, 7, 8, usize::MAX]), 0..4)), 3..14),
        top in 1..8usize,
        multilabel: bool,
    ) {
        let (documents, sets): (Vec<String>, Vec<Vec<usize>>) = all.into_iter().unzip();
        let classes: Vec<usize> = sets.iter().map(|set| *set.first().unwrap_or(&3)).collect();
        let rows: Vec<usize> = (1..documents.len()).collect();
        let gain = |term: &String| {
            let against = |x: &dyn Fn(usize) -> usize| {
                information(&Vec::from_iter(rows.iter().map(|&i| (x(i), documents[i].contains(term)))))
            };
            match multilabel {
                true => [0, 7, 8, usize::MAX].map(|l| against(&|i| sets[i].contains(&l).into())).iter().sum(),
                false => against(&|i| classes[i]),
            }
        };
        let labels = if multilabel { Labels::Sets(&sets) } else { Labels::Classes(&classes) };
        let fit = |top| {
            let counts = crate::plain().top_terms(top).count(&documents).unwrap();
            counts.fit(&rows, labels).unwrap().terms().to_vec()
        };
        let (every, kept) = (fit(None), fit(Some(top)));
        assert_eq!(kept.len(), top.min(every.len()));
        let least = kept.iter().map(gain).fold(f64::INFINITY, f64::min);
        assert!(every.iter().all(|term| kept.contains(term) || gain(term) <= least + 1e-12));
    }
}
