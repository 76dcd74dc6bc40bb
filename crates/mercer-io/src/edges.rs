//! Graphs as lists of edges.

use std::collections::HashMap;

use crate::error::quote;
use crate::table::{self, Hints, Row, same_name};
use crate::{Error, Input, Result, number};

/// What headers call an edge's two ends.
const ENDS: [[&str; 2]; 12] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["node1", "node2"],
    ["node_1", "node_2"],
    ["node_a", "node_b"],
    ["id1", "id2"],
    ["id_1", "id_2"],
    ["protein1", "protein2"],
    ["protein_a", "protein_b"],
    ["gene1", "gene2"],
    ["gene_a", "gene_b"],
];
/// What they call its weight, in order of preference.
const WEIGHTS: [&str; 8] =
    ["weight", "weights", "combined_score", "score", "confidence", "strength", "similarity", "w"];

/// Named nodes, and weighted edges between them.
///
/// A row has two names and perhaps a weight, between tabs, semicolons, commas or spaces. Lines that
/// begin with `#` or `%` are comments. Under a header with names like `source`, `target` and
/// `weight`, or STRING's, there may be other columns too.
///
/// ```
/// use mercer_io::{EdgeList, Input};
///
/// let text = "protein1 protein2 combined_score\nTP53 MDM2 999\nTP53 ATM 950\n";
/// let graph = EdgeList::read(Input::new("links.txt", text.as_bytes())?)?;
/// assert_eq!(graph.names(), ["ATM", "MDM2", "TP53"]);
/// assert_eq!(graph.edges(), [(2, 1, 999.0), (2, 0, 950.0)]);
/// # Ok::<(), mercer_io::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct EdgeList {
    names: Vec<String>,
    edges: Vec<(usize, usize, f64)>,
}

impl EdgeList {
    /// Reads a whole file, which must hold an edge.
    pub fn read(input: Input) -> Result<Self> {
        let name = input.name().to_owned();
        if input.head.starts_with(b"%%MatrixMarket") {
            let message = "Matrix Market files are not read; keep only the lines of edges";
            return Err(Error::in_file(&name, message));
        }
        let names = ENDS.as_flattened().iter().chain(&WEIGHTS).copied();
        let hints = Hints::new().usual_names(names).spaces().comments();
        let mut table = table::Reader::with_hints(input, &hints)?;
        let ([from, to], weight) = columns(&name, &table)?;
        let (mut places, mut edges) = (HashMap::<String, usize>::new(), Vec::new());
        let mut row = Row::default();
        let texts = table
            .sample()
            .filter_map(|row| weight.filter(|&at| !row.is_number(at)).map(|at| row.cell(at)));
        let notation = table.locale().notation(&Vec::from_iter(texts), Some(&Default::default()));
        while table.read(&mut row)? {
            let fault = |reason: String| {
                let advice = "an edge is two names and perhaps a weight of 0 or more";
                Error::at_line(&name, row.line(), format!("{reason}; {advice}"))
            };
            let mut place = |column| match (row.cell(column), places.len()) {
                ("", _) => Err(fault("a name is missing".into())),
                (node, next) => Ok(places.get(node).copied().unwrap_or_else(|| {
                    places.insert(node.to_owned(), next);
                    next
                })),
            };
            let (from, to) = (place(from)?, place(to)?);
            let weight = weight.map_or(Ok(1.0), |column| {
                notation.read_typed(row.cell(column), || row.is_number(column))
            });
            match weight.map_err(fault)? {
                ..0.0 => return Err(fault("the weight is negative".into())),
                weight => edges.push((from, to, weight)),
            }
        }
        if edges.is_empty() {
            return Err(Error::in_file(&name, "there are no edges; give two names on each line"));
        }
        let mut names: Vec<_> = places.into_iter().collect();
        names.sort_unstable();
        let mut sorted = vec![0; names.len()];
        names.iter().enumerate().for_each(|(place, &(_, seen))| sorted[seen] = place);
        edges.iter_mut().for_each(|(from, to, _)| (*from, *to) = (sorted[*from], sorted[*to]));
        Ok(Self { names: names.into_iter().map(|(name, _)| name).collect(), edges })
    }

    /// The nodes' names, sorted.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each edge's ends, as places in [`names`](Self::names), and its weight: finite, 0 or more, and
    /// 1 if none is given. They are as listed, with any repeats and loops.
    pub fn edges(&self) -> &[(usize, usize, f64)] {
        &self.edges
    }
}

/// The columns of the two ends and of the weight.
fn columns(name: &str, table: &table::Reader) -> Result<([usize; 2], Option<usize>)> {
    let header: Vec<&str> = table.header().into_iter().flat_map(Row::cells).collect();
    let find = |name: &str| header.iter().position(|own| same_name(own, name));
    let named_ends = ENDS.iter().find_map(|[from, to]| Some([find(from)?, find(to)?]));
    let named_weight = WEIGHTS.into_iter().find_map(find);
    let is_used = |&column: &usize| match header.get(column) {
        Some(name) => !name.is_empty(),
        None => table.sample().any(|row| !row.cell(column).is_empty()),
    };
    let used: Vec<usize> = (0..table.width()).filter(is_used).collect();
    let is_numeric = |column| table.sample().any(|row| number::is_number(row.cell(column)));
    match (named_ends, &used[..]) {
        (_, &[_, _, third])
            if named_weight.is_none()
                && !header.is_empty()
                && is_numeric(third)
                && named_ends.is_none_or(|ends| !ends.contains(&third)) =>
        {
            let message = format!(
                "cannot tell whether {} is a weight, which is larger for a closer tie; name the \
                 column `weight` if it is one, or else remove it",
                quote(header[third])
            );
            Err(Error::at_line(name, table.header().map_or(1, Row::line), message))
        }
        (Some(ends), _) => Ok((ends, named_weight)),
        (None, []) => Ok(([0, 1], None)),
        (None, &[from, to]) => Ok(([from, to], None)),
        (None, &[from, to, weight]) => Ok(([from, to], Some(weight))),
        (None, _) => {
            let first = table.header().or(table.sample().next());
            let cells: Vec<_> = first.into_iter().flat_map(Row::cells).collect();
            let message = format!(
                "{} is no edge; give two names and perhaps a weight, or a header that names the \
                 columns `source`, `target` and `weight`",
                quote(&cells.join(" "))
            );
            Err(Error::at_line(name, first.map_or(1, Row::line), message))
        }
    }
}
