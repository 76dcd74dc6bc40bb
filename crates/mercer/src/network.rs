//! A graph whose nodes have names.

use std::fmt;

use mercer_io::{EdgeList, Input};
use mercer_kernels::graph::Graph;

use crate::{Error, Result};

/// Named nodes and undirected edges, such as linked documents or interacting proteins.
///
/// An edge that is given twice, in either direction, counts once, with its larger weight. One from
/// a node to itself only names that node.
///
/// ```
/// use mercer::{Dataset, Network, Silent, Trainer};
///
/// let chain = Network::new([("a", "b", 1.0), ("b", "c", 1.0), ("c", "d", 1.0)])?;
/// let ends = Dataset::from_nodes(["a", "d"]).with_labels(["left", "right"])?;
/// let model = Trainer::new().network(chain).fit(&ends, &Silent)?;
/// let predictions = model.classifier()?.predict(&Dataset::from_nodes(["b"]), &Silent)?;
/// assert_eq!(predictions.iter().next().unwrap().label, Some("left"));
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// In rising order.
    names: Vec<String>,
    graph: Graph,
}

impl Network {
    /// From the two ends and the weight of each edge.
    pub fn new<S: AsRef<str>>(edges: impl IntoIterator<Item = (S, S, f64)>) -> Result<Self> {
        let edges: Vec<_> = edges.into_iter().collect();
        let mut names: Vec<_> =
            edges.iter().flat_map(|(a, b, _)| [a.as_ref(), b.as_ref()]).collect();
        names.sort_unstable();
        names.dedup();
        let number = |name: &S| names.partition_point(|&other| other < name.as_ref());
        let numbered = edges.iter().map(|(a, b, weight)| (number(a), number(b), *weight));
        Self::from_parts(names.iter().map(|&name| name.to_owned()).collect(), numbered)
    }

    /// Reads an edge list: two names on each line, and perhaps a weight.
    pub fn read(input: Input) -> Result<Self> {
        let list = EdgeList::read(input)?;
        Self::from_parts(list.names().to_vec(), list.edges().iter().copied())
    }

    pub(crate) fn from_parts(
        names: Vec<String>,
        edges: impl Iterator<Item = (usize, usize, f64)>,
    ) -> Result<Self> {
        if !names.is_sorted_by(|a, b| a < b) {
            return Err(Error::data("the names of its nodes are not in order"));
        }
        let graph = Graph::new(names.len(), edges).map_err(|error| match error {
            mercer_gram::Error::Sample { index, reason, .. } => {
                Error::data(format!("edge {} {reason}", index + 1))
            }
            other => other.into(),
        })?;
        Ok(Self { names, graph })
    }

    /// The names of the nodes, in sorted order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The edges, between places in [`names`](Self::names).
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.names.binary_search_by(|other| other.as_str().cmp(name)).ok()
    }
}

/// Its size, in words.
impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut weights = self.graph.edges().map(|edge| edge.2);
        let (nodes, edges) = (self.names.len(), weights.len());
        let kind = if weights.any(|weight| weight != 1.0) { "weighted edges" } else { "edges" };
        write!(f, "{nodes} nodes, {edges} {kind}")
    }
}
