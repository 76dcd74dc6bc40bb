//! Importances as text.

use mercer::io::{importance, tsv};
use mercer::{Alphabet, Importances, Mode, Result};

use super::Sink;
use crate::log::Log;
use crate::outputs::Target;

/// A row for each position.
pub struct Table {
    table: tsv::Writer<Target>,
    is_observed: bool,
}

impl Table {
    pub fn new(alphabet: &Alphabet, mode: Mode, output: Target) -> Self {
        let (is_observed, format) = (mode == Mode::Observed, output.format);
        let mut header = ["id", "class", "score", "position", "letter"].map(String::from).to_vec();
        match is_observed {
            true => header.push("importance".into()),
            false => header.extend(alphabet.letters().chars().map(String::from)),
        }
        Self { table: tsv::Writer::with_format(output, format).header(header), is_observed }
    }
}

impl Sink for Table {
    fn add(&mut self, one: &Importances<'_>) -> Result<()> {
        let table = &mut self.table;
        let record =
            table.prefix(|row| row.text(one.id)?.text(one.class)?.number(one.score).map(drop))?;
        for ((position, &letter), row) in (1_u32..).zip(one.sequence).zip(one.rows()) {
            table.begin_with(&record)?.number(position.into())?;
            table.text(char::from(letter).encode_utf8(&mut [0; 4]))?;
            match self.is_observed {
                true => _ = table.single(row.iter().sum::<f64>() as f32)?,
                false => row.iter().try_for_each(|&value| table.single(value as f32).map(drop))?,
            }
            table.end_row()?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: &Log) -> Result<()> {
        self.table.finish()?.commit()
    }
}

/// A row for each record.
pub struct GkmExplain(pub Target);

impl Sink for GkmExplain {
    fn add(&mut self, one: &Importances<'_>) -> Result<()> {
        Ok(importance::write_gkmexplain(&mut self.0, one.id, one.score, one.rows())?)
    }

    fn finish(self: Box<Self>, _: &Log) -> Result<()> {
        self.0.commit()
    }
}
