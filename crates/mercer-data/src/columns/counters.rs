//! Columns that number the rows. Where rows were gathered class by class, they give the class away.
//!
//! A dose may be sorted just as an id is, so a column's name has a say.
//! Of the columns with over ten different values, these are left out:
//!
//! - whole numbers that all differ and leave few gaps, in any order, unless the column is named
//!   like a measurement, holds years or is the only feature. In a regression, numbers under 2,500
//!   stay too, unless the name speaks against them;
//! - sorted whole numbers under a name like `row`, `patient`, `order_no` or `sample_id`;
//! - whole numbers that all differ, under a name like `sample_id` or `index`.

use std::collections::HashSet;
use std::ops::Range;

/// No column is judged by so few different values.
const FEW: usize = 10;
const YEARS: Range<f64> = 1500.0..2500.0;
/// A counter still has this share of its numbers after some rows were deleted.
const DENSE: f64 = 0.8;

const IDS: &str = "id uid pid sid pk identifier idx rowid rownum rownames unnamed";
/// What is numbered, and words for its number.
const NUMBERED: &str = "row line record entry item obs observation sample subject patient \
                        participant respondent student employee animal mouse specimen plot case \
                        customer user order ticket invoice no nr num number serial seq key code \
                        accession barcode counter";
const MEASURES: &str = "year yr month week day date hour minute second time timestamp t period \
                        age dose dosage conc concentration temp temperature pressure depth \
                        height length width size weight mass distance speed level rank position \
                        pos step cycle generation count amount price cost score copy atomic mg ml \
                        kg cm mm km nm wavelength angle voltage altitude quarter passage";

/// What the rest of a table says of a column.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    /// The rows of each file.
    pub files: &'a [Range<usize>],
    /// Whether there is no other feature.
    pub is_alone: bool,
    /// A regression often has one row for each step of some measurement.
    pub is_regression: bool,
}

/// What a column is, if it is no measurement. `value` gives that of a row.
pub(crate) fn kind_of(
    name: &str,
    value: impl Fn(usize) -> f64,
    Setting { files, is_alone, is_regression }: Setting<'_>,
) -> Option<&'static str> {
    let values = |rows: &Range<usize>| rows.clone().map(&value).filter(|value| !value.is_nan());
    let all = || files.iter().flat_map(values);
    let steps = |rows| values(rows).zip(values(rows).skip(1)).map(|(a, b)| b - a);
    if all().any(|value| value.fract() != 0.0) {
        return None;
    }
    let hint = Hint::of(name);
    if hint != Hint::Id && (is_alone || hint == Hint::Measurement) {
        return None;
    }
    let is_plausible = || match hint {
        Hint::None if all().all(|value| YEARS.contains(&value)) => false,
        Hint::None if is_regression => name.len() < 2 || all().all(|value| value >= YEARS.end),
        _ => true,
    };
    let is_sorted =
        |rows| steps(rows).all(|step| step >= 0.0) || steps(rows).all(|step| step <= 0.0);
    let counts = files.iter().all(|rows| is_count(values(rows))) && is_plausible();
    if !counts && hint == Hint::None {
        return None;
    }
    let different = distinct(all());
    let all_differ = different.len() == all().count();
    let is_even = || distinct(different.windows(2).map(|pair| pair[1] - pair[0])).len() == 1;
    match hint {
        _ if different.len() <= FEW => None,
        _ if counts => Some("counts the rows"),
        Hint::Number if !all_differ || is_even() => None,
        _ if files.iter().all(is_sorted) => Some("is a sorted id"),
        _ => (hint == Hint::Id && all_differ).then_some("is an id"),
    }
}

/// Whether whole numbers all differ and leave few gaps. Measurements recur by chance, so this
/// reads only the first rows of most columns.
fn is_count(values: impl Iterator<Item = f64>) -> bool {
    let (mut seen, mut low, mut high) = (HashSet::new(), f64::INFINITY, f64::NEG_INFINITY);
    for value in values {
        if !seen.insert(value as i128) {
            return false;
        }
        (low, high) = (low.min(value), high.max(value));
    }
    seen.len() as f64 >= DENSE * (high - low + 1.0)
}

fn distinct(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sorted = Vec::from_iter(values);
    sorted.sort_unstable_by(f64::total_cmp);
    sorted.dedup();
    sorted
}

/// What a column's name says of it.
#[derive(Clone, Copy, PartialEq)]
enum Hint {
    /// As `sample_id`.
    Id,
    /// As `patient` or `order_no`.
    Numbered,
    /// As `cell_number`, which may number cells or count them.
    Number,
    Measurement,
    None,
}

impl Hint {
    fn of(name: &str) -> Self {
        let words = words(name);
        let is_in = |list: &str, word: &str| list.split(' ').any(|own| own == word);
        let (last, before) = words.split_last().map_or(("", &[][..]), |(a, b)| (a.as_str(), b));
        let numbers_records = before.iter().all(|word| is_in(NUMBERED, word));
        let is_measure = |word: &String| {
            is_in(MEASURES, word) || word.strip_suffix('s').is_some_and(|one| is_in(MEASURES, one))
        };
        if (last == "index" && numbers_records)
            || words.first().is_some_and(|first| is_in(IDS, first))
            || is_in(IDS, last)
            || last.strip_suffix("id").is_some_and(|what| is_in(NUMBERED, what))
        {
            Self::Id
        } else if words.iter().any(is_measure) {
            Self::Measurement
        } else if name.ends_with(['#', '№']) || (is_in(NUMBERED, last) && numbers_records) {
            Self::Numbered
        } else if is_in(NUMBERED, last) {
            Self::Number
        } else {
            Self::None
        }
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
