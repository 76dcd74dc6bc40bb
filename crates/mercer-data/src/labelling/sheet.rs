//! Which columns of a table of labels hold them, where it has more than two.

use mercer_gram::setting::LABEL_COLUMN;

use crate::Source;
use crate::labels::lineage::RANKS;
use crate::messages::some_classes;

/// What QIIME 2, mothur and BIOM tables call the column of lineages.
const LINEAGES: [&str; 3] = ["taxon", "taxonomy", "lineage"];

/// The column that was named, or that of lineages, or one for each rank as DADA2 writes them. None
/// leaves the table to be read as one of two columns.
pub(super) fn label_columns(source: &Source, header: &[String]) -> Result<Vec<usize>, String> {
    let named = |names: &[&str]| {
        let fits = |&at: &usize| names.iter().any(|name| header[at].eq_ignore_ascii_case(name));
        Vec::from_iter((0..header.len()).filter(fits))
    };
    if let Some(name) = &source.table_column {
        let place = named(&[name]).first().copied();
        let place = place.or_else(|| name.parse::<usize>().ok()?.checked_sub(1));
        return place.map(|place| vec![place]).ok_or_else(|| match header {
            [] => format!("{LABEL_COLUMN}: the table has no header; give the column's number"),
            _ => format!("{LABEL_COLUMN}: there is no `{name}` among {}", some_classes(header)),
        });
    }
    Ok(match named(&LINEAGES)[..] {
        _ if header.len() <= 2 => Vec::new(),
        [only] => vec![only],
        _ if source.has_lineages => named(&RANKS.map(|(_, name)| name)),
        _ => Vec::new(),
    })
}
