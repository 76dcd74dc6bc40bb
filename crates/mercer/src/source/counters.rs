//! Columns that number the rows. Where rows were gathered class by class, they give the class away.
//!
//! A dose may be sorted just as an id is, so a column's name has a say.

use std::ops::Range;

/// No column is judged by so few different values.
const FEW: usize = 10;
/// Years lie below this.
const FIRST_SERIAL: f64 = 2500.0;

const IDS: &str = "id uid pid sid pk identifier idx rowid rownum rownames unnamed";
/// What is numbered, and words for its number.
const NUMBERED: &str = "row line record entry item obs observation sample subject patient \
                        participant respondent case customer user order no nr num number serial \
                        seq key code accession barcode counter";
const MEASURES: &str = "year yr month week day date hour minute second time timestamp t period \
                        age dose dosage conc concentration temp temperature pressure depth \
                        height length width size weight mass distance speed level rank position \
                        pos step cycle generation count amount price cost score copy atomic mg ml \
                        kg cm mm km";

/// What a column is, if it is no measurement. `value` gives that of a row, and `files` the rows of
/// each file. `is_alone` says that the table has no other feature.
pub(super) fn kind_of(
    name: &str,
    value: impl Fn(usize) -> f64,
    files: &[Range<usize>],
    is_alone: bool,
) -> Option<&'static str> {
    let values = |rows: &Range<usize>| rows.clone().map(&value).filter(|value| !value.is_nan());
    let all = || files.iter().flat_map(values);
    let steps = |rows| values(rows).zip(values(rows).skip(1)).map(|(a, b)| b - a);
    let words = words(name);
    let is_in = |list: &str, word: &str| list.split(' ').any(|own| own == word);
    let last = words.last().map_or("", String::as_str);
    let is_index = last == "index" && words[..words.len() - 1].iter().all(|w| is_in(NUMBERED, w));
    let is_id = is_index
        || words.first().is_some_and(|first| is_in(IDS, first))
        || is_in(IDS, last)
        || last.strip_suffix("id").is_some_and(|what| is_in(NUMBERED, what));
    let is_measure = |word: &String| {
        is_in(MEASURES, word) || word.strip_suffix('s').is_some_and(|one| is_in(MEASURES, one))
    };
    if !is_id && (is_alone || words.iter().any(is_measure)) {
        return None;
    }
    let is_numbered = is_id || is_in(NUMBERED, last) || name.ends_with(['#', '№']);
    let counts = || files.iter().flat_map(steps).all(|step| step == 1.0);
    let begins_a_count = |first: f64| (0.0..=1.0).contains(&first) || first >= FIRST_SERIAL;
    if !(is_numbered || counts() && all().next().is_some_and(begins_a_count))
        || all().any(|value| value.fract() != 0.0)
    {
        return None;
    }
    let mut different = Vec::from_iter(all());
    let count = different.len();
    different.sort_unstable_by(f64::total_cmp);
    different.dedup();
    let is_sorted =
        |rows| steps(rows).all(|step| step >= 0.0) || steps(rows).all(|step| step <= 0.0);
    match different.len() {
        ..=FEW => None,
        _ if counts() => Some("counts the rows"),
        _ if files.iter().all(is_sorted) => Some("is a sorted id"),
        different => (is_id && different == count).then_some("is an id"),
    }
}

/// The words of `sample_id`, `Sample ID` or `sampleId`, in lower case.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((after_lower && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        after_lower = letter.is_lowercase();
    }
    let words = spaced.split(|c: char| !c.is_alphabetic());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
