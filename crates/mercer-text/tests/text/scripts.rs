//! Words in many scripts.

use mercer_text::{Labels, Language, Ngrams, Numbers};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{english, fit, plain};

fn words(text: &str) -> String {
    plain().numbers(Numbers::Keep).words(&[text])[0].join("|")
}

#[test]
fn marks_stay_in_their_words() {
    assert_eq!(words("हिन्दी भाषा, किताबें।"), "हिन्दी|भाषा|किताबें");
    assert_eq!(words("తెలుగు పుస్తకాలు."), "తెలుగు|పుస్తకాలు");
    assert_eq!(words("한국어 문서"), "한국어|문서");
    assert_eq!(words("[\u{93e} \u{301}a"), "a");
}

#[test]
fn punctuation_follows_the_annex() {
    let found = words("U.S. can't re-use 1,000.50 (a_b) _that_ __ x,y 3:4");
    assert_eq!(found, "u.s|can't|re|use|1,000.50|a_b|that|x|y|3|4");
}

#[test]
fn ways_of_writing_a_word_are_one() {
    let written = "\u{feff}CAFE\u{301} Ｆｉｌｅ\u{a0}ﬁle STRAẞE co\u{ad}op don’t ΟΔΟΣ οδος ｶﾞ";
    assert_eq!(words(written), "café|file|file|strasse|coop|don't|οδοσ|οδοσ|ガ");
    let turkish = plain().language(Language::Turkish).characters(&["IŞIK İz I\u{307}z"]);
    assert_eq!(turkish, ["ışık iz iz"]);
}

#[test]
fn stop_lists_are_normalised_like_documents() {
    let kept = |language, text| english().language(language).stem(false).words(&[text]).concat();
    assert_eq!(kept(Language::German, "Daß DASS Haus"), ["haus"]);
    assert_eq!(kept(Language::Hindi, "यह किताब है"), ["किताब"]);
    assert_eq!(kept(Language::English, "You’ll panic"), ["panic"]);
    let own = english().stop_list(["Oil ", "crude price"]).word_ngrams(Ngrams::new(2, 2).unwrap());
    assert_eq!(fit(&own, &["the crude OIL price"]).terms(), ["crude price", "the crude"]);
}

#[test]
fn negations_and_question_words_are_no_stop_words() {
    let samples = "ar لا متى, bg не защо, bn না কেন, ca no quan, cs není proč, da ikke hvor, \
        de keine wo, el δεν πως, en isn’t why, es no qué, fa نیست چرا, fi ei miksi, fr pas qui, \
        gu નથી કેમ, he לא למה, hi नहीं कौन, hr nije kako, hu nem miért, id tidak siapa, \
        it non perché, ko 아니 왜, mr नाही काय, ne छैन किन, nl niet hoe, no ikke hvorfor, \
        pl nie dlaczego, pt não quem, ro nu unde, ru не где, sk nie prečo, sv inte varför, \
        sw bila nini, ta இல்லை ஏன், tr hiç nasıl, uk без коли, ur نہیں کیوں, vi không gì";
    let samples = Vec::from_iter(samples.split(", ").map(|one| one.split_once(' ').unwrap()));
    for &language in Language::ALL.iter().filter(|language| !language.stop_list().is_empty()) {
        let (_, text) = samples.iter().find(|(code, _)| *code == language.code()).unwrap();
        assert_eq!(english().language(language).words(&[text])[0].len(), 2, "{language}");
    }
    assert!(!Language::English.stop_list().iter().any(|word| word.ends_with("n't")));
}

#[test]
fn an_elided_negation_counts_unless_the_stop_list_has_it() {
    let french = english().language(Language::French).stem(false);
    let text = ["Qu’il n'aime l'eau"];
    assert_eq!(french.words(&text)[0], ["qu", "n", "aime", "eau"]);
    assert_eq!(fit(&french, &text).terms(), ["aime", "eau", "n", "qu"]);
    assert!(french.clone().stem(true).drop_stop_words(false).words(&text)[0].contains(&"n".into()));
    assert_eq!(french.stop_list(["qu", "n"]).words(&text)[0], ["il", "aime", "eau"]);
}

#[test]
fn scripts_without_spaces_give_ngrams() {
    assert_eq!(
        fit(&english(), &["東京へ。行く"]).terms().join("|"),
        "く|へ|京|京へ|東|東京|行|行く"
    );
    assert_eq!(fit(&english(), &["กินข้าว"]).terms().join("|"), "กิ|กิน|กินข้|ข้|ข้า|ข้าว|น|นข้|นข้า|ว|า|าว");
    assert_eq!(fit(&english(), &["ភាសា"]).terms().join("|"), "ភា|ភាសា|សា");
    let pairs = english().word_ngrams(Ngrams::new(1, 2).unwrap());
    assert_eq!(
        fit(&pairs, &["red cars车ゲ bus 车"]).terms().join("|"),
        "bus|car|red|red car|ゲ|车|车ゲ"
    );
}

#[test]
fn kinds_of_term_have_their_own_names() {
    let both = plain().word_ngrams("1-2".parse().unwrap()).char_ngrams("3".parse().unwrap());
    assert_eq!(fit(&both, &["a 1"]).terms(), ["#", "[a 1]", "a", "a #"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_in_any_language_gives_unit_rows(
        text in "(.{0,6} |[α-ωά-ώ]{1,9} |[а-я]{1,9} |[ء-ْ]{1,9} |[அ-்]{1,9} |[a-zçğıöşüéâ']{1,9} ){0,30}",
    ) {
        for &language in Language::ALL.iter().filter(|language| language.has_stemmer()) {
            let vectorizer = english().language(language).drop_stop_words(false);
            let (pipeline, features) = vectorizer.fit_transform(&[&text, "x", ""], Labels::None).unwrap();
            assert!(pipeline.terms().iter().all(|term| !term.is_empty() && !term.contains(char::is_whitespace)));
            for row in features.matrix().outer_iterator().filter(|row| row.nnz() > 0) {
                assert!((row.l2_norm() - 1.0).abs() < 1e-12);
            }
        }
    }
}
