//! Columns beside a text or a sequence that are only the label in other words.
//!
//! Published sets are full of them, such as `label_text`, or the stars of a review beside its sentiment.
//! A model that read them would learn nothing else.

use std::collections::HashMap;
use std::sync::Arc;

use mercer_gram::Monitor;
use mercer_gram::setting::KEEP_COLUMN;
use mercer_io::table::same_name;

use crate::messages::excerpt;
use crate::{Dataset, Kind, Labels, Result, RowKind, Source, TableSchema, Vectors};

/// With fewer records to a value, a column may tell the labels by chance.
const RECORDS_A_VALUE: usize = 3;

impl Source {
    /// Leaves out such columns, and then a field of numbers and categories that has none left.
    pub(super) fn drop_giveaways(
        &self,
        mut data: Dataset,
        monitor: &dyn Monitor,
    ) -> Result<Dataset> {
        let is_training = data.kind() == Kind::Fields && !self.is_new_data;
        let (true, Some(rows), Some(labels)) =
            (is_training, data.content.vectors_mut(), &data.labels)
        else {
            return Ok(data);
        };
        let schema = rows.schema().cloned().unwrap_or_default();
        let mut kept = Vec::new();
        for (place, variable) in schema.variables.iter().enumerate() {
            let mut named = self.asked.kept.iter().chain(&self.asked.categorical);
            let is_named = named.any(|name| same_name(name, &variable.name));
            if is_named || self.task.is_regression() || !tells(rows, place, labels) {
                kept.push(place);
                continue;
            }
            let (title, keep) = (schema.title(place), KEEP_COLUMN.to(excerpt(&variable.name)));
            monitor.warn(&format!(
                "{title} gives every label away, so it is left out; {keep} makes it a feature"
            ))?;
        }
        if kept.is_empty() {
            return data.without_features();
        }
        let variables = kept.iter().map(|&place| schema.variables[place].clone()).collect();
        let rows = Arc::make_mut(rows);
        rows.retain(&kept);
        rows.row_kind =
            RowKind::Table(TableSchema { variables, ..TableSchema::clone(&schema) }.into());
        Ok(data)
    }
}

/// Whether a column has a few values, and all the records with one of them have the same labels.
fn tells(rows: &Vectors, column: usize, labels: &Labels) -> bool {
    let mut firsts = HashMap::new();
    let agrees = (0..rows.len()).all(|row| {
        let value = rows.values().get(rows.range(row).start + column);
        labels.of(*firsts.entry(value.to_bits()).or_insert(row)) == labels.of(row)
    });
    agrees && labels.classes().len() > 1 && RECORDS_A_VALUE * firsts.len() <= rows.len()
}
