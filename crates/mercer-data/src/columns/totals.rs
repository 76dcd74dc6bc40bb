//! Rows that hold the sums or the means of the others.

/// What such a row is called. pandas' pivot tables say `All`.
const NAMES: [&str; 11] = [
    "total", "totals", "subtotal", "sum", "all", "summe", "gesamt", "totale", "totaal", "suma",
    "somme",
];
const NON_LATIN_NAMES: [&str; 5] = ["итого", "всего", "合计", "总计", "合計"];
/// A sum may have been taken before its terms were rounded.
const TOLERANCE: f64 = 1e-3;
/// A record is hardly ever the sum of the others and so many times the largest of them.
const TOWERING: f64 = 2.5;
/// Among more rows than this, no sum is a coincidence of the first few.
const FEW: usize = 10;

/// The sums of a table's records so far.
#[derive(Default)]
pub(crate) struct Totals {
    sums: Vec<f64>,
    peaks: Vec<f64>,
    rows: usize,
    /// The sums and the number of rows at the last subtotal.
    closed: (Vec<f64>, usize),
}

impl Totals {
    /// Adds a record, in which NaN is missing.
    #[inline]
    pub fn add(&mut self, target: f64, values: &[f64]) {
        self.sums.resize(values.len() + 1, 0.0);
        self.peaks.resize(values.len() + 1, 0.0);
        let add = |((sum, peak), value): ((&mut f64, &mut f64), &f64)| {
            *sum += if value.is_nan() { 0.0 } else { *value };
            *peak = if value.abs() > *peak { value.abs() } else { *peak };
        };
        add(((&mut self.sums[0], &mut self.peaks[0]), &target));
        self.sums[1..].iter_mut().zip(&mut self.peaks[1..]).zip(values).for_each(add);
        self.rows += 1;
    }

    /// Whether a row is the total of all the records, or of those since the last such row. `row` is its
    /// target and then its values, with NaN for all that is no number.
    pub fn closes(&mut self, row: &[f64], is_named: bool, is_last: bool) -> bool {
        let (sums, rows) = &self.closed;
        let is_total = self.is_sum(row, &[], self.rows, is_named)
            || (is_named && self.is_sum(row, sums, self.rows - rows, is_named))
            || (is_named && is_last && self.towers(row));
        if is_total {
            self.closed = (self.sums.clone(), self.rows);
        }
        is_total
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// Whether a row that is named like a mean follows the totals, or has the means of the records.
    pub fn are_averaged_by(&self, row: &[f64]) -> bool {
        let pairs = row.iter().zip(&self.sums);
        let means = pairs.filter(|&(&value, &sum)| is_average(value, sum, self.rows)).count();
        let numbers = row.iter().filter(|value| !value.is_nan()).count();
        self.rows > 0 && (self.closed.1 == self.rows || (self.rows > FEW && 2 * means > numbers))
    }

    /// Whether most of a row's numbers are far above all others, as totals are that also count rows
    /// which were since removed.
    fn towers(&self, row: &[f64]) -> bool {
        let numbers = || row.iter().zip(&self.peaks).filter(|(value, _)| !value.is_nan());
        let towering = numbers().filter(|&(value, peak)| value.abs() > TOWERING * peak);
        self.rows > FEW && 2 * towering.count() > numbers().count()
    }

    /// Whether `row` is the sum of the last so many `rows`. `before` has the sums of the earlier ones.
    fn is_sum(&self, row: &[f64], before: &[f64], rows: usize, is_named: bool) -> bool {
        let (mut agreeing, mut differing, mut is_telling) = (0, 0, false);
        for (((&value, sum), &peak), at) in row.iter().zip(&self.sums).zip(&self.peaks).zip(0..) {
            let sum = sum - before.get(at).unwrap_or(&0.0);
            let towers = value.abs() > TOWERING * peak;
            if value.is_nan() || value == 0.0 {
                continue;
            } else if is_near(value, sum, TOLERANCE) {
                agreeing += 1;
                // Small whole numbers agree by chance.
                let is_exact = value.fract() != 0.0 && value.abs() != peak;
                is_telling |= match is_named {
                    true => is_exact || value.abs() > 2.0 * FEW as f64 || agreeing > 1,
                    false => (towers && agreeing > 1) || ((towers || is_exact) && rows > FEW),
                };
            } else if !is_average(value, sum, rows) {
                // A row of totals often has the mean of a price or a rate.
                differing += 1;
            }
        }
        rows > 1 && is_telling && agreeing >= differing
    }
}

fn is_near(value: f64, other: f64, share: f64) -> bool {
    (other - value).abs() <= share * value.abs()
}

fn is_average(value: f64, sum: f64, rows: usize) -> bool {
    is_near(value, sum / rows as f64, 10.0 * TOLERANCE)
}

/// Whether a cell is like `Total`, `Grand total:` or `Subtotal North`.
#[inline]
pub(crate) fn is_name(cell: &str) -> bool {
    if cell.len() > 40 || cell.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return false;
    } else if !cell.is_ascii() {
        let is_name = |word: &str| NAMES.contains(&word) || NON_LATIN_NAMES.contains(&word);
        return cell.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_name);
    }
    // This runs for every row, and few words begin as a name does.
    let mut words = cell.as_bytes().split(|letter| !letter.is_ascii_alphabetic());
    words.any(|word| {
        matches!(word, [b'a' | b'A' | b'g' | b'G' | b's' | b'S' | b't' | b'T', _, _, ..])
            && NAMES.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(word))
    })
}

/// Whether a cell names the row that often stands beside the totals.
pub(crate) fn is_mean(cell: &str) -> bool {
    ["average", "mean"].iter().any(|name| name.eq_ignore_ascii_case(cell.trim_end_matches(':')))
}
