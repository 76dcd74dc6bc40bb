//! Numbers as people read them, and their ranges.

/// Whether `value` is finite, and so is its distance from any other such value.
pub fn is_drawable(value: f64) -> bool {
    value.abs() <= 1e300
}

/// The least and the greatest.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    values.into_iter().map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The values that leave out the share `tail` at each end.
pub fn bulk(mut values: Vec<f64>, tail: f64) -> Option<(f64, f64)> {
    let last = values.len().checked_sub(1)?;
    let cut = (tail * last as f64) as usize;
    let mut nth = |n| *values.select_nth_unstable_by(n, f64::total_cmp).1;
    Some((nth(cut), nth(last - cut)))
}

/// With a comma between thousands.
pub fn count(n: usize) -> String {
    match n {
        ..1000 => n.to_string(),
        _ => format!("{},{:03}", count(n / 1000), n % 1000),
    }
}

/// In four characters or so: `999`, `1.2k`, `34k`, `5.6M`.
pub fn compact(n: usize) -> String {
    let (value, unit) = match n {
        ..1000 => return n.to_string(),
        1000..999_500 => (n as f64 / 1e3, 'k'),
        _ => (n as f64 / 1e6, 'M'),
    };
    format!("{value:.*}{unit}", usize::from(value < 9.95))
}

/// To the decimal place of `step`.
pub fn rounded(value: f64, step: f64) -> String {
    let place = |x: f64| (x.abs().max(f64::MIN_POSITIVE).log10() + 1e-9).floor();
    let last = if step == 0.0 { 0.0 } else { place(step) };
    let magnitude = value.abs();
    let digits = if magnitude < 10f64.powf(last) / 2.0 {
        let decimals = if (-4.0..0.0).contains(&last) { -last as usize } else { 0 };
        return format!("{:.decimals$}", 0.0);
    } else if magnitude >= 1e7 || (magnitude < 1e-3 && last < -4.0) {
        format!("{magnitude:.*e}", (place(value) - last).clamp(0.0, 12.0) as usize)
    } else if last >= 0.0 {
        count(magnitude.round() as usize)
    } else {
        format!("{magnitude:.*}", -last as usize)
    };
    format!("{}{digits}", if value < 0.0 { "-" } else { "" }).replace('-', "−")
}

/// With as many decimals as give `largest` three digits.
pub fn beside(value: f64, largest: f64) -> String {
    rounded(value, largest / 100.0)
}
