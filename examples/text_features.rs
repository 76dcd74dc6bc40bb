//! Tf-idf vectors from `mercer-text` alone: a sparse matrix that any linear model can use.
//!
//!     cargo run --example text_features

use mercer_text::{Labels, Language, Vectorizer};

fn main() -> Result<(), mercer_text::Error> {
    let training = ["Oil prices are rising", "The price of wheat fell", "東京の天気"];
    let vectorizer = Vectorizer::new().language(Language::English);
    let (pipeline, _) = vectorizer.fit_transform(&training, Labels::None)?;

    let unseen = ["Wheat rises in price", "東京", "Nothing known"];
    let features = pipeline.transform(&unseen)?;
    for (document, row) in unseen.iter().zip(features.matrix().outer_iterator()) {
        println!("{document}");
        for (column, weight) in row.iter() {
            println!("  {weight:.3}  {}", pipeline.spellings()[column]);
        }
    }
    Ok(())
}
