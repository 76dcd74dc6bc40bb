//! Lines in pixels, thinned until they are small but look the same.

pub type Point = (f64, f64);

/// How far, in pixels, a thinned line may stray.
const TOLERANCE: f64 = 0.2;

/// A coordinate as it is written.
pub fn px(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

/// Path data that joins `points`.
pub fn join(points: &[Point]) -> String {
    let step = |(i, &(x, y))| format!("{}{} {}", if i == 0 { 'M' } else { ' ' }, px(x), px(y));
    points.iter().enumerate().map(step).collect()
}

/// Thins a line that runs from left to right. Each half pixel keeps its first, lowest, highest and
/// last point, so that no spike is lost (M4: Jugel, Jerzak, Hackenbroich and Markl 2014).
pub fn thin(points: &[Point]) -> Vec<Point> {
    let mut kept = Vec::new();
    for column in points.chunk_by(|a, b| (2.0 * a.0) as i64 == (2.0 * b.0) as i64) {
        let (mut low, mut high) = (0, 0);
        for (i, point) in column.iter().enumerate() {
            low = if point.1 < column[low].1 { i } else { low };
            high = if point.1 > column[high].1 { i } else { high };
        }
        kept.extend([0, low.min(high), low.max(high), column.len() - 1].map(|i| column[i]));
    }
    kept.dedup();
    simplify(&kept)
}

/// Drops the points that lie on the way between others (Douglas and Peucker 1973).
pub fn simplify(points: &[Point]) -> Vec<Point> {
    let [first, _, ..] = points else { return points.to_vec() };
    let mut kept = vec![*first];
    let mut spans = vec![(0, points.len() - 1)];
    while let Some((from, to)) = spans.pop() {
        let strays = (from + 1..to).map(|i| (i, distance(points[i], points[from], points[to])));
        match strays.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((i, stray)) if stray > TOLERANCE => spans.extend([(i, to), (from, i)]),
            _ => kept.push(points[to]),
        }
    }
    kept
}

/// From `p` to the segment between `a` and `b`.
fn distance(p: Point, a: Point, b: Point) -> f64 {
    let (along, to) = ((b.0 - a.0, b.1 - a.1), (p.0 - a.0, p.1 - a.1));
    let length = (along.0 * along.0 + along.1 * along.1).max(f64::MIN_POSITIVE);
    let t = ((to.0 * along.0 + to.1 * along.1) / length).clamp(0.0, 1.0);
    (to.0 - t * along.0).hypot(to.1 - t * along.1)
}
