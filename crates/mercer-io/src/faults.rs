//! The count and the first cases of a fault that a file may have on many lines.

use std::fmt;

/// How many cases are shown.
const SHOWN: usize = 5;

/// The lines that have a fault, in constant memory. They print as a list under a message, in which
/// no advice is given twice.
///
/// ```
/// let mut faults = mercer_io::Faults::default();
/// faults.add(3, || "`x` is no number; mend it".into());
/// faults.add(8, || "`y` is no number; mend it".into());
/// assert_eq!(
///     format!("{} rows are wrong{faults}", faults.count()),
///     "2 rows are wrong\n  line 3: `x` is no number; mend it\n  line 8: `y` is no number"
/// );
/// ```
#[derive(Debug, Default)]
pub struct Faults {
    count: usize,
    first: Vec<(u64, String)>,
}

impl Faults {
    /// Counts a line. `why` gives `cause` or `cause; what to do`, and is asked only for the first few.
    pub fn add(&mut self, line: u64, why: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < SHOWN {
            self.first.push((line, why()));
        }
    }

    /// How many lines were added.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The line and its message, if there is just one.
    pub(crate) fn only(&self) -> Option<&(u64, String)> {
        self.first.first().filter(|_| self.count == 1)
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, (line, why)) in self.first.iter().enumerate() {
            let is_given = |advice| self.first[..at].iter().any(|(_, own)| own.ends_with(advice));
            let cause = why.rsplit_once("; ").filter(|&(_, advice)| is_given(advice));
            write!(f, "\n  line {line}: {}", cause.map_or(&why[..], |(cause, _)| cause))?;
        }
        match self.count - self.first.len() {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}
