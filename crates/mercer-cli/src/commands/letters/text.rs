//! Importances as text.

use std::io::Write;

use mercer::io::{Output, importance, tsv};
use mercer::{Alphabet, Importances, Mode, Result};

use super::Sink;
use crate::log::Log;

/// A row for each position.
pub struct Table {
    /// It waits for the first results, so that a refusal prints no table.
    header: Option<Vec<String>>,
    is_observed: bool,
}

impl Table {
    pub fn new(alphabet: &Alphabet, mode: Mode) -> Self {
        let is_observed = mode == Mode::Observed;
        let mut header = ["id", "class", "score", "position", "letter"].map(String::from).to_vec();
        match is_observed {
            true => header.push("importance".into()),
            false => header.extend(alphabet.letters().chars().map(String::from)),
        }
        Self { header: Some(header), is_observed }
    }

    fn begin(&mut self, output: &mut Output) -> Result<()> {
        Ok(self.header.take().map_or(Ok(()), |names| tsv::Writer::new(output).row(names))?)
    }
}

impl Sink for Table {
    fn add(&mut self, one: &Importances<'_>, output: &mut Output) -> Result<()> {
        self.begin(output)?;
        let mut start = Vec::new();
        tsv::Writer::new(&mut start).text(one.id)?.text(one.class)?.number(one.score)?.text("")?;
        for ((position, &letter), row) in (1_u32..).zip(one.sequence).zip(one.rows()) {
            output.write_all(&start)?;
            let mut table = tsv::Writer::new(&mut *output);
            table.number(position.into())?.text(char::from(letter).encode_utf8(&mut [0; 4]))?;
            match self.is_observed {
                true => _ = table.single(row.iter().sum::<f64>() as f32)?,
                false => row.iter().try_for_each(|&value| table.single(value as f32).map(drop))?,
            }
            table.end_row()?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, mut output: Output, _: &Log) -> Result<()> {
        self.begin(&mut output)?;
        Ok(output.commit()?)
    }
}

/// A row for each record.
pub struct GkmExplain;

impl Sink for GkmExplain {
    fn add(&mut self, one: &Importances<'_>, output: &mut Output) -> Result<()> {
        Ok(importance::write_gkmexplain(output, one.id, one.score, one.rows())?)
    }

    fn finish(self: Box<Self>, output: Output, _: &Log) -> Result<()> {
        Ok(output.commit()?)
    }
}
