//! Substitution matrices in NCBI's format.

use crate::error::quote;
use crate::lines::Lines;
use crate::{Error, Input, Result, number};

/// A symmetric table of scores for pairs of letters, such as BLOSUM62.
///
/// ```
/// use mercer_io::{Input, SubstitutionMatrix};
///
/// let text = b"# purines\n   A  G\nA  2 -1\nG -1  3\n";
/// let matrix = SubstitutionMatrix::read(Input::new("purines.mat", &text[..])?)?;
/// assert_eq!((matrix.letters(), matrix.scores()), (&b"AG"[..], &[2.0, -1.0, -1.0, 3.0][..]));
/// # Ok::<(), mercer_io::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct SubstitutionMatrix {
    letters: Vec<u8>,
    scores: Vec<f64>,
}

impl SubstitutionMatrix {
    /// Reads `#` comments, a line of letters, and then each letter with its row of scores.
    pub fn read(input: Input) -> Result<Self> {
        let mut lines = input.into_lines();
        let letters = read_letters(&mut lines)?;
        let mut rows: Vec<Option<Vec<f64>>> = vec![None; letters.len()];
        while lines.advance_to_data()? {
            let mut cells = cells(lines.line());
            let Some(name) = cells.next() else { continue };
            let place = letter(name).and_then(|name| letters.iter().position(|&l| l == name));
            let Some(place) = place.filter(|&place| rows[place].is_none()) else {
                return Err(lines.error(format!(
                    "the row begins with {}; each letter of the header must begin one row",
                    quote(name)
                )));
            };
            let row: Result<Vec<f64>, String> =
                cells.map(|cell| number::parse_cell(cell, b';')).collect();
            let row = row.map_err(|reason| lines.error(format!("{reason}; correct the score")))?;
            if row.len() != letters.len() {
                let (found, needed) = (row.len(), letters.len());
                return Err(lines.error(format!("the row has {found} scores; give all {needed}")));
            }
            rows[place] = Some(row);
        }
        if let Some(place) = rows.iter().position(Option::is_none) {
            let message = format!("`{}` has no row; add it", char::from(letters[place]));
            return Err(Error::in_file(lines.name(), message));
        }
        let matrix = Self { letters, scores: rows.into_iter().flatten().flatten().collect() };
        matrix.check_symmetry().map_err(|message| Error::in_file(lines.name(), message))?;
        Ok(matrix)
    }

    /// The letters, in upper case and in the header's order.
    pub fn letters(&self) -> &[u8] {
        &self.letters
    }

    /// The scores, row after row, in the order of [`letters`](Self::letters).
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    fn check_symmetry(&self) -> Result<(), String> {
        let size = self.letters.len();
        for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let (forward, back) = (self.scores[i * size + j], self.scores[j * size + i]);
            if forward != back {
                let (a, b) = (char::from(self.letters[i]), char::from(self.letters[j]));
                return Err(format!(
                    "{a} against {b} scores {forward}, but {b} against {a} scores {back}; \
                     a kernel needs them equal"
                ));
            }
        }
        Ok(())
    }
}

/// Finds the header: the first line of single letters. A title may stand above it.
fn read_letters(lines: &mut Lines) -> Result<Vec<u8>> {
    while lines.advance_to_data()? {
        let letters: Option<Vec<u8>> = cells(lines.line()).map(letter).collect();
        let Some(letters) = letters.filter(|letters| letters.len() > 1) else { continue };
        if let Some(i) = (1..letters.len()).find(|&i| letters[..i].contains(&letters[i])) {
            let repeated = char::from(letters[i]);
            return Err(lines.error(format!("`{repeated}` heads two columns; keep one")));
        }
        return Ok(letters);
    }
    let message = "found no line of letters; a substitution matrix has a header such as \
                   `A C G T`, then each letter with its scores";
    Err(Error::in_file(lines.name(), message))
}

/// Between semicolons a comma is a decimal comma; elsewhere it separates.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    let separator = if line.contains(';') { ';' } else { ',' };
    let is_gap = move |c: char| c.is_whitespace() || c == separator || c == '"';
    line.split(is_gap).filter(|cell| !cell.is_empty())
}

fn letter(cell: &str) -> Option<u8> {
    match cell.as_bytes() {
        [letter] => Some(letter.to_ascii_uppercase()),
        _ => None,
    }
}
