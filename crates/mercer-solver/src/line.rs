//! The search along a Newton direction.

/// A length up to 1 at which a falling `slope` is near zero or still positive, by bisection.
pub(crate) fn line_search(first_slope: f64, mut slope: impl FnMut(f64) -> f64) -> f64 {
    let (mut left, mut right, mut length) = (0.0, 1.0, 1.0_f64);
    for _ in 0..60 {
        let slope = slope(length);
        if slope.abs() <= 0.1 * first_slope || (slope > 0.0 && length == 1.0) {
            break;
        }
        (left, right) = if slope > 0.0 { (length, right) } else { (left, length) };
        length = f64::midpoint(left, right);
    }
    length
}
