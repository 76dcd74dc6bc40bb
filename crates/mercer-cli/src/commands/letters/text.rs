//! Importances as tables and as sequence logos.

use std::io::Write;

use mercer::io::importance;
use mercer::{Alphabet, Error, Mode, Result};
use mercer_report::{Logo, Plot};

use super::explanation::Explanation;
use crate::outputs::Target;

const MOST_LOGOS: usize = 20;

/// Writes a row for each position.
pub fn write_table(
    explain: Explanation,
    alphabet: &Alphabet,
    mode: Mode,
    mut output: Target,
) -> Result<()> {
    let mut header = ["id", "class", "score", "position", "letter"].map(String::from).to_vec();
    match mode {
        Mode::Observed => header.push("importance".into()),
        _ => header.extend(alphabet.letters().chars().map(String::from)),
    }
    let mut table = output.table(header);
    explain(&mut |one| {
        let record =
            table.prefix(|row| row.text(one.id)?.text(one.class)?.number(one.score).map(drop))?;
        for ((position, &letter), row) in (1_u32..).zip(one.sequence).zip(one.rows()) {
            table.begin_with(&record)?.number(position.into())?;
            table.text(char::from(letter).encode_utf8(&mut [0; 4]))?;
            match mode {
                Mode::Observed => _ = table.single(row.iter().sum::<f64>() as f32)?,
                _ => row.iter().try_for_each(|&value| table.single(value as f32).map(drop))?,
            }
            table.end_row()?;
        }
        Ok(())
    })?;
    table.finish()?;
    output.commit()
}

/// Writes a row for each record.
pub fn write_gkmexplain(explain: Explanation, mut out: Target) -> Result<()> {
    explain(&mut |one| Ok(importance::write_gkmexplain(&mut out, one.id, one.score, one.rows())?))?;
    out.commit()
}

pub fn write_logos(
    explain: Explanation,
    alphabet: &Alphabet,
    mode: Mode,
    mut output: Target,
) -> Result<()> {
    let (title, label) = match mode {
        Mode::Observed => ("What each letter adds to the score", "Importance"),
        Mode::Hypothetical => ("What each letter would add to the score", "Importance"),
        _ => ("How the score changes when each letter is put in", "Change"),
    };
    let mut plots = Vec::new();
    explain(&mut |one| {
        if plots.len() == MOST_LOGOS {
            return Err(Error::Data(format!(
                "one picture holds up to {MOST_LOGOS} logos; give fewer records, or another format"
            )));
        }
        let title = format!("{}: class {}, score {:.3}", one.id, one.class, one.score);
        plots.push(Logo::new(title, label, alphabet.letters(), one.values.iter().copied()).draw());
        Ok(())
    })?;
    output.write_all(Plot::panels(title, 1, plots).to_svg().as_bytes())?;
    output.commit()
}
