//! The text pipeline against its definition, recorded figures and awkward input.

mod limits;
mod recorded;
mod scripts;
mod settings;
mod twin;

use mercer_text::{Labels, Language, Pipeline, Vectorizer};

/// Words as they stand: no stems and no stop list.
fn plain() -> Vectorizer {
    Vectorizer::new().language(Language::None)
}

fn english() -> Vectorizer {
    Vectorizer::new().language(Language::English).stem(true).drop_stop_words(true)
}

fn fit(vectorizer: &Vectorizer, documents: &[&str]) -> Pipeline {
    vectorizer.fit_transform(documents, Labels::None).unwrap().0
}

fn assert_close(found: &[f64], expected: &[f64]) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-11);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}
