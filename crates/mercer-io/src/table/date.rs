//! Dates, with or without a time, as days since 1 January 1970.

use std::ops::RangeInclusive;

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveTime, Timelike, Weekday};

/// Forms that have one reading. `%B` takes a month's English name, whole or in three letters.
const PLAIN: [&str; 8] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%d-%B-%y",
];
const DAY_FIRST: [&str; 4] = ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: [&str; 4] = ["%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y", "%m/%d/%y"];
/// The years of two digits that Excel puts in one century and POSIX, as chrono has it, in the other.
const DISPUTED: RangeInclusive<i32> = 2030..=2069;
const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// A cell's value under either order of day and month. It has at least one of the two.
pub(super) struct Date {
    pub day_first: Option<f64>,
    pub month_first: Option<f64>,
    pub has_century: bool,
}

impl Date {
    pub fn parse(cell: &str) -> Option<Self> {
        if !(6..=48).contains(&cell.len()) || !cell.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let after_weekday = cell.split_once(", ").filter(|(day, _)| day.parse::<Weekday>().is_ok());
        let cell = after_weekday.map_or(cell, |(_, rest)| rest);
        let read = |formats: &[&str]| formats.iter().find_map(|format| days(cell, format));
        // A month begins on its first day.
        let month = || days(&format!("1 {}", cell.replacen('-', " ", 1)), "%d %B %Y");
        let (day_first, month_first) = match read(&PLAIN).or_else(month) {
            None => (read(&DAY_FIRST), read(&MONTH_FIRST)),
            plain => (plain, plain),
        };
        let (_, has_century) = day_first.or(month_first)?;
        let [day_first, month_first] = [day_first, month_first].map(|own| Some(own?.0));
        Some(Self { day_first, month_first, has_century })
    }
}

/// The days since 1970, and whether the century is certain.
fn days(cell: &str, format: &str) -> Option<(f64, bool)> {
    let (date, rest) = NaiveDate::parse_and_remainder(cell, format).ok()?;
    // `%Y` would also take a day or a year of two digits.
    (1000..3000).contains(&date.year()).then_some(())?;
    let seconds = if rest.is_empty() { 0.0 } else { seconds(rest.strip_prefix(['T', ' ', ','])?)? };
    let has_century = !(format.ends_with("%y") && DISPUTED.contains(&date.year()));
    Some((f64::from(date.to_epoch_days()) + seconds / 86_400.0, has_century))
}

/// Since midnight, in UTC if there is an offset.
fn seconds(text: &str) -> Option<f64> {
    let parse = |format: &&str| NaiveTime::parse_and_remainder(text.trim_start(), format).ok();
    let (time, zone) = TIMES.iter().find_map(parse)?;
    let offset = match zone.trim_start() {
        "" | "Z" | "UTC" | "GMT" => 0,
        hours if hours.len() == 3 => 3600 * i32::from(hours.parse::<i8>().ok()?),
        offset => offset.parse::<FixedOffset>().ok()?.local_minus_utc(),
    };
    let whole = f64::from(time.num_seconds_from_midnight()) - f64::from(offset);
    Some(whole + f64::from(time.nanosecond()) / 1e9)
}
