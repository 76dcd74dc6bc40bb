//! Dates, with or without a time, as days since 1 January 1970.

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveTime, Timelike};

/// Forms that have one reading. `%B` takes a month's English name, whole or in three letters.
const PLAIN: [&str; 7] =
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"];
const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// A cell's value under either order of day and month. It has at least one of the two.
pub(super) struct Date {
    pub day_first: Option<f64>,
    pub month_first: Option<f64>,
}

impl Date {
    pub fn parse(cell: &str) -> Option<Self> {
        if !(8..=40).contains(&cell.len()) || !cell.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let read = |formats: &[&str]| formats.iter().find_map(|format| days(cell, format));
        let (day_first, month_first) = match read(&PLAIN) {
            None => (read(&DAY_FIRST), read(&MONTH_FIRST)),
            plain => (plain, plain),
        };
        day_first.or(month_first).map(|_| Self { day_first, month_first })
    }
}

fn days(cell: &str, format: &str) -> Option<f64> {
    let (date, rest) = NaiveDate::parse_and_remainder(cell, format).ok()?;
    // A year of two digits does not tell its century, nor its place among the three numbers.
    (1000..3000).contains(&date.year()).then_some(())?;
    let seconds = if rest.is_empty() { 0.0 } else { seconds(rest.strip_prefix(['T', ' ', ','])?)? };
    Some(f64::from(date.to_epoch_days()) + seconds / 86_400.0)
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
