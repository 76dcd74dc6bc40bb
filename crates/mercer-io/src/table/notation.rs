//! How a column writes its numbers. Most cells say so themselves. What `1,234` and `01/02/2024` mean
//! only the other cells can show, and where they do not, the cell is refused.
//!
//! | cell | is | where |
//! |---|---|---|
//! | `4,392` | 4.392 | there are decimal commas or, with no other sign, semicolons between cells |
//! | | 4392 | the column also has numbers from 100 up, or is in `$` or `£` |
//! | | 4392 | the column has only such cells, and other columns have decimal points |
//! | `4.392` | 4392 | there are decimal commas, and the column has hundreds or a currency |
//! | | 4.392 | there are no decimal commas, unless the column casts doubt on that |
//! | `01/02/2024` | 1 February or 2 January | any date of the column has a day above 12 |
//!
//! A column casts doubt if it has both `650` and `1.150` between semicolons, or only prices such as
//! `4.392 €`.

use serde::{Deserialize, Serialize};

use super::amount::Amount;
use super::date::Date;
use crate::error::quote;
use crate::number;

/// Currencies of countries that write a decimal point.
const POINT_CURRENCIES: [&str; 5] = ["$", "US$", "£", "¥", "₹"];

/// Whether a cell is a number, an amount, a percentage or a date, in some [`Notation`].
pub fn is_quantity(cell: &str) -> bool {
    number::parse_quietly(cell).is_some()
        || Amount::parse(cell).is_some()
        || Date::parse(cell).is_some()
}

/// How a column writes its numbers. An amount loses its currency, a percentage is a fraction, and a
/// date is the days since 1 January 1970.
///
/// ```
/// use mercer_io::table::Locale;
///
/// let notation = Locale::default().notation(&["$950", "$4,392"], None);
/// assert_eq!(notation.read("$4,392"), Ok(4392.0));
/// assert!(Locale::default().notation(&["4,392"], None).read("4,392").is_err());
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notation {
    /// `%`, a currency, or nothing.
    unit: String,
    comma: Mark,
    point: Mark,
    dates: Option<Order>,
}

/// What a lone comma or point means before three digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    Decimal,
    Thousands,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Order {
    DayFirst,
    MonthFirst,
    Unknown,
}

impl Default for Notation {
    /// Plain numbers.
    fn default() -> Self {
        Self { unit: String::new(), comma: Mark::Unknown, point: Mark::Decimal, dates: None }
    }
}

impl Notation {
    /// A cell as a finite number, or why it is not one.
    #[inline]
    pub fn read(&self, cell: &str) -> Result<f64, String> {
        self.read_typed(cell, || false)
    }

    /// [`read`](Self::read) for a cell that its file may store as a number, which has no locale.
    #[inline]
    pub fn read_typed(&self, cell: &str, is_number: impl FnOnce() -> bool) -> Result<f64, String> {
        let has_point = self.point == Mark::Decimal || is_number();
        let plain = match self.dates.is_none() && self.unit != "%" {
            true if has_point => number::parse_quietly(cell),
            true if self.comma == Mark::Decimal && !cell.contains('.') => {
                number::parse_with_comma(cell)
            }
            _ => None,
        };
        let point = if has_point { Mark::Decimal } else { self.point };
        plain.map_or_else(|| self.read_formatted(cell, point), Ok)
    }

    fn read_formatted(&self, cell: &str, point: Mark) -> Result<f64, String> {
        if let Some(order) = self.dates {
            return read_date(cell, order);
        }
        let Some(amount) = Amount::parse(cell) else { return number::parse(cell) };
        let (has_comma, quoted) = (cell.contains(','), || quote(cell));
        let value =
            amount.value().or(match (has_comma, if has_comma { self.comma } else { point }) {
                (_, Mark::Unknown) => None,
                (true, Mark::Decimal) | (false, Mark::Thousands) => amount.with_comma,
                (true, Mark::Thousands) | (false, Mark::Decimal) => amount.with_point,
            });
        let value = value.ok_or_else(|| {
            let decimal = if has_comma { cell.replace(',', ".") } else { cell.replace('.', ",") };
            format!("{} could be {decimal} or {}", quoted(), cell.replace([',', '.'], ""))
        })?;
        match (amount.unit, self.unit.as_str()) {
            ("", "%") if value.abs() > 1.0 => {
                Err(format!("{} lacks the `%` of the others, so it could be a fraction", quoted()))
            }
            ("%", "") => Err(format!("{} is a percentage, and the others are not", quoted())),
            (own, usual) if own == usual || own.is_empty() || usual.is_empty() => Ok(value),
            (_, usual) => Err(format!("{} is not in `{usual}`, as the others are", quoted())),
        }
    }

    /// Takes the order of day and month from the first date that shows it. True if this cell is a
    /// date that must wait for that.
    #[inline]
    pub fn awaits_order(&mut self, cell: &str) -> bool {
        if self.dates != Some(Order::Unknown) {
            return false;
        }
        match Date::parse(cell).map(|date| (date.day_first, date.month_first)) {
            Some((Some(a), Some(b))) => return a != b,
            Some((Some(_), None)) => self.dates = Some(Order::DayFirst),
            Some((None, _)) => self.dates = Some(Order::MonthFirst),
            None => {}
        }
        false
    }

    /// Whether the numbers are amounts, percentages or dates.
    pub fn has_unit(&self) -> bool {
        self.dates.is_some() || !self.unit.is_empty()
    }

    /// Whether these cells need it, as they are not plain numbers.
    pub fn is_needed_for(&self, cells: &[&str]) -> bool {
        let differs = |cell: &&str| self.read(cell).ok() != Self::default().read(cell).ok();
        let has_mark = |cell: &&&str| cell.contains(',') || self.point != Mark::Decimal;
        self.has_unit() || cells.iter().filter(has_mark).any(differs)
    }

    /// What the numbers are, unless they are just as they are written.
    pub fn meaning(&self) -> Option<String> {
        Some(match (self.dates, self.unit.as_str()) {
            (Some(Order::DayFirst), _) => "dates with the day first, as days since 1970".into(),
            (Some(Order::MonthFirst), _) => "dates with the month first, as days since 1970".into(),
            (Some(Order::Unknown), _) => "dates, as days since 1970".into(),
            (None, "%") => "percentages, as fractions".into(),
            (None, "") if self.comma == Mark::Thousands => "commas part the thousands".into(),
            (None, "") if self.point == Mark::Thousands => "points part the thousands".into(),
            (None, "") => return None,
            (None, currency) => format!("in {currency}"),
        })
    }
}

fn read_date(cell: &str, order: Order) -> Result<f64, String> {
    let fault = |reason: &str| format!("{} {reason}", quote(cell));
    let Date { day_first, month_first, has_century } =
        Date::parse(cell).ok_or_else(|| fault("is not a date, as the others are"))?;
    if !has_century {
        return Err(fault("could be of either century, unlike a date such as 1954-12-31"));
    }
    let (value, reason) = match order {
        Order::DayFirst => (day_first, "has the month first, and others the day"),
        Order::MonthFirst => (month_first, "has the day first, and others the month"),
        Order::Unknown => (
            day_first.xor(month_first).or(day_first.filter(|_| day_first == month_first)),
            "could have the day or the month first, unlike a date such as 2024-12-31",
        ),
    };
    value.ok_or_else(|| fault(reason))
}

/// What a table as a whole shows of its decimal mark.
#[derive(Debug, Clone, Copy, Default)]
pub struct Locale {
    pub(super) decimal_mark: Option<char>,
    /// Tables have semicolons between cells where the comma is the decimal mark.
    pub(super) has_semicolons: bool,
}

impl Locale {
    /// From cells that were written as text.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut decimal_mark = None;
        for cell in cells.filter(|cell| cell.len() < 32 && cell.contains(['.', ','])) {
            let mark = Amount::parse(cell).and_then(|amount| amount.decimal_mark());
            decimal_mark = mark.filter(|&mark| cell.contains(mark)).or(decimal_mark);
            // A comma may also part a list, so a point outweighs it.
            if decimal_mark == Some('.') {
                break;
            }
        }
        Self { decimal_mark, has_semicolons: false }
    }

    /// The notation of a column with these cells of text. `known` is that of the same column in
    /// another file: it says what the column holds, and settles what the cells leave open.
    pub fn notation(self, cells: &[&str], known: Option<&Notation>) -> Notation {
        let amounts = Vec::from_iter(cells.iter().filter_map(|cell| Amount::parse(cell)));
        let has_dates = match known {
            Some(known) => known.dates.is_some(),
            None if 2 * amounts.len() > cells.len() => false,
            None => cells.iter().filter_map(|cell| Date::parse(cell)).count() > amounts.len(),
        };
        if has_dates {
            let mut own = Notation { dates: Some(Order::Unknown), ..Notation::default() };
            cells.iter().for_each(|cell| _ = own.awaits_order(cell));
            return known.filter(|_| own.dates == Some(Order::Unknown)).cloned().unwrap_or(own);
        }
        let unit = amounts.iter().map(|one| one.unit).find(|unit| !unit.is_empty()).unwrap_or("");
        let shows = |mark| amounts.iter().any(|one| one.decimal_mark() == Some(mark));
        let mark = ['.', ','].into_iter().find(|&mark| shows(mark)).or(self.decimal_mark);
        let values = || amounts.iter().filter_map(Amount::value).map(f64::abs);
        let is_money = !matches!(unit, "" | "%");
        // A column that has hundreds is likely to have thousands, and prices seldom have three decimals.
        let hundred = if unit == "%" { 1.0 } else { 100.0 };
        let is_large = is_money || values().any(|value| value >= hundred);
        let is_open = !self.has_semicolons && values().all(|value| value == 0.0);
        let thousands_if = |is_so| if is_so { Mark::Thousands } else { Mark::Unknown };
        // A program either pads every number to three decimals, or writes no trailing zeros.
        let decimal_unless_padded = |mark: char| {
            let is_padded = cells.iter().any(|cell| cell.contains(mark) && cell.ends_with('0'));
            let has_whole = values().any(|value| value > 0.0 && value < 1000.0);
            if is_padded && has_whole { Mark::Unknown } else { Mark::Decimal }
        };
        let (comma, point) = match (mark, known) {
            (None | Some('.'), Some(known)) if known.comma == Mark::Thousands => {
                (Mark::Thousands, Mark::Decimal)
            }
            (None | Some(','), Some(known)) if known.point == Mark::Thousands => {
                (Mark::Decimal, Mark::Thousands)
            }
            (Some(','), _) => (Mark::Decimal, thousands_if(is_large)),
            (Some(_), _) if shows(',') => (Mark::Unknown, Mark::Decimal),
            (Some(_), _) => (thousands_if(is_large || is_open), Mark::Decimal),
            (None, Some(known)) if known.comma == Mark::Decimal => (Mark::Decimal, Mark::Decimal),
            _ if POINT_CURRENCIES.contains(&unit) => (Mark::Thousands, Mark::Decimal),
            _ if is_money => (Mark::Unknown, Mark::Unknown),
            _ if self.has_semicolons => (decimal_unless_padded(','), decimal_unless_padded('.')),
            _ => (thousands_if(is_large), Mark::Decimal),
        };
        let unit = known.map_or(unit, |known| &known.unit).to_owned();
        Notation { unit, comma, point, dates: None }
    }
}
