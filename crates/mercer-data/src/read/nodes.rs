//! Nodes that are listed once for each of their labels.

use std::collections::BTreeMap;

use mercer_gram::Monitor;

use crate::{Dataset, Labels, Result};

/// Makes one record of each node, with all the labels of its rows.
pub(super) fn merge_rows(data: Dataset, monitor: &dyn Monitor) -> Result<Dataset> {
    let Some(labels) = data.labels() else { return Ok(data) };
    let mut rows = BTreeMap::<&str, Vec<usize>>::new();
    data.ids().enumerate().for_each(|(row, id)| rows.entry(id).or_default().push(row));
    if rows.len() == data.len() {
        return Ok(data);
    }
    let mut nodes: Vec<_> = rows.into_values().collect();
    nodes.sort_unstable();
    let (all, count) = (data.len(), nodes.len());
    monitor.note(&format!("{all} rows name {count} nodes; each has the labels of all its rows"))?;

    let mut firsts = data.select(&nodes.iter().map(|rows| rows[0]).collect::<Vec<_>>())?;
    // No node is left out, so they count from the start.
    firsts.origins.chosen = None;
    if let Some(values) = labels.targets().numbers() {
        let differs =
            |rows: &Vec<usize>| rows.iter().copied().find(|&row| values[row] != values[rows[0]]);
        let Some(row) = nodes.iter().find_map(differs) else { return Ok(firsts) };
        return Err(data.error(row, "has a second value, but regression needs one number"));
    }
    let names = |&row: &usize| labels.of(row).iter().map(|&class| &labels.classes()[class]);
    let mut merged = Labels::from_sets(nodes.iter().map(|rows| rows.iter().flat_map(names)));
    (merged.naming, merged.files) = (labels.naming, labels.files.clone());
    Ok(Dataset { labels: Some(merged), ..firsts })
}
