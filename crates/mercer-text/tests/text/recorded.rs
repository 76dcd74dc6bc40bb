//! Numbers worked by hand, and figures recorded from scikit-learn 1.9.1 and PyStemmer 3.1.0.

use mercer_text::{Labels, Ngrams, TermFrequency, Vectorizer};

use crate::{assert_close, english, fit, plain};

const NEWS: [&str; 6] = [
    "Wheat and corn exports rose, and wheat prices rose too.",
    "Crude oil prices fell as oil stocks rose",
    "Corn  prices fell;\ncorn, corn and more corn",
    "The bank cut rates as oil prices fell",
    "Wheat stocks fell",
    "The bank rate rose and the dollar rose",
];

#[test]
fn by_hand() {
    let documents = ["Cats, cats and a cat: dogs", "The dog", "", "dog bird"];
    let vectorizer = english().term_frequency(TermFrequency::Raw).unit_length(false);
    let (pipeline, features) = vectorizer.fit_transform(&documents, Labels::None).unwrap();
    assert_eq!(pipeline.terms(), ["bird", "cat", "dog"]);
    assert_eq!(pipeline.spellings(), ["bird", "cats", "dog"]);
    let (rare, common) = (4f64.ln(), (4f64 / 3.0).ln());
    assert_close(pipeline.weights(), &[rare, rare, common]);
    assert_close(features.matrix().data(), &[3.0 * rare, common, common, rare, common]);
    assert_eq!(features.empty_rows(), [2]);
    // Of seven occurrences, only the three of `dog` are of a term in another document too.
    assert_close(&[pipeline.expected_unknown_share()], &[4.0 / 7.0]);

    let unseen = pipeline.transform(&["the fish and the cat", "fish fish", "the"]).unwrap();
    assert_eq!((unseen.unknown_share(), unseen.empty_rows()), (0.75, vec![1, 2]));
}

/// `TfidfVectorizer(smooth_idf=False)`, with the 1 that it adds taken off `idf_`.
#[test]
fn weights_equal_scikit_learns() {
    let check = |vectorizer: Vectorizer, columns, entries, cosines: [f64; 5]| {
        let matrix = vectorizer.fit_transform(&NEWS, Labels::None).unwrap().1.into_matrix();
        assert_eq!((matrix.cols(), matrix.nnz()), (columns, entries));
        let first = matrix.outer_view(0).unwrap();
        let found: Vec<f64> = matrix.outer_iterator().skip(1).map(|row| row.dot(&first)).collect();
        assert_close(&found, &cosines);
    };
    let words = plain().word_ngrams(Ngrams::new(1, 2).unwrap()).min_df(2);
    let cosines = [0.106559072119, 0.455388808845, 0.018221427174, 0.429188970131, 0.38325583516];
    check(words.term_frequency(TermFrequency::Log), 16, 39, cosines);
    let characters = plain().word_ngrams(Ngrams::NONE).char_ngrams(Ngrams::new(2, 4).unwrap());
    let cosines = [0.60493187868, 0.521309505392, 0.358807689951, 0.204332280374, 0.862965835129];
    check(characters.min_df(3).term_frequency(TermFrequency::Raw), 54, 201, cosines);
}

/// The ranks of `mutual_info_score`, summed over the labels for sets.
#[test]
fn top_terms_equal_scikit_learns() {
    let top = |n, labels| {
        plain().top_terms(Some(n)).fit_transform(&NEWS, labels).unwrap().0.terms().join(" ")
    };
    let classes = Labels::Classes(&[0, 1, 0, 2, 0, 2]);
    assert_eq!(top(3, classes), "bank crude the");
    assert_eq!(top(8, classes), "as bank corn crude oil stocks the wheat");
    // `bank` and `the` are in the same documents.
    assert_eq!(top(1, classes), "bank");
    let sets = [vec![0, 1], vec![2], vec![1], vec![2, 3], vec![0], vec![3]];
    assert_eq!(top(7, Labels::Sets(&sets)), "and as bank corn oil the wheat");
}

/// Dutch is PyStemmer's `dutch_porter`.
#[test]
fn stems_equal_snowballs() {
    let cases = "ar المكتبات مكتب; da Undersøgelser undersøg; nl lichamelijke licham; \
        en acquisitions acquisit; fi taloissa talo; fr continuellement continuel; de Häusern haus; \
        el Άνθρωποι ανθρωπ; hu házakban ház; it abbandonata abbandon; \
        no havnedistriktene havnedistrikt; pt bibliotecas bibliotec; ro absolutului absol; \
        ru КНИГАМИ книг; es canciones cancion; sv klokheten klok; ta புத்தகங்கள் புத்தகம்; \
        tr KİTAPLARI kitap";
    for case in cases.split("; ") {
        let [code, word, stem] = case.split(' ').collect::<Vec<_>>()[..] else { panic!("{case}") };
        assert_eq!(fit(&english().language(code.parse().unwrap()), &[word]).terms(), [stem]);
    }
}
