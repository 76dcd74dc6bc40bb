//! Figures in the tables and the JSON of several commands.

use std::io;

use serde::{Serialize, Serializer};

use crate::outputs::Tables;

/// The label of a record that is given none.
pub const UNASSIGNED: &str = "unassigned";

/// Four, or more for an error, which is in the values' units and may be small.
pub fn decimals(metric: &str, value: f64) -> usize {
    match metric {
        "rmse" | "mae" if value > 0.0 => (3.0 - value.log10().floor()).max(4.0) as usize,
        _ => 4,
    }
}

/// Writes a row of a name and a number, if there is a number.
pub fn write_number(table: &mut Tables, name: &str, value: Option<f64>) -> io::Result<()> {
    value.map_or(Ok(()), |value| table.text(name)?.number(value)?.end_row())
}

/// Writes a row of a name and a word, if there is one.
pub fn write_text(table: &mut Tables, name: &str, value: Option<impl ToString>) -> io::Result<()> {
    value.map_or(Ok(()), |value| table.row([name, &value.to_string()]))
}

/// Writes cells, all with the decimals that the first needs.
pub fn write_figures(
    table: &mut Tables,
    metric: &str,
    figures: impl IntoIterator<Item = Option<f64>>,
) -> io::Result<()> {
    let mut places = None;
    for figure in figures {
        let Some(figure) = figure else {
            table.text("NA")?;
            continue;
        };
        table.rounded(figure, *places.get_or_insert(decimals(metric, figure)))?;
    }
    Ok(())
}

/// Leaves out the names that have no value.
pub fn defined<K, V>(pairs: impl IntoIterator<Item = (K, Option<V>)>) -> Vec<(K, V)> {
    pairs.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

pub fn as_map<S: Serializer>(
    pairs: &[(&str, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
