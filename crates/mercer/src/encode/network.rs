//! A graph whose nodes have names, and the records that name those nodes.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use mercer_data::messages::{excerpt, some_of};
use mercer_gram::setting::{GRAPH, ID_COLUMN};
use mercer_io::{EdgeList, Input};
use mercer_kernels::graph::Graph;

use super::encoder::Sampled;
use super::{Encoded, Encoder};
use crate::{Dataset, Error, Kind, Monitor, Result};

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

pub(crate) struct Nodes(pub Arc<Network>);

impl Nodes {
    pub fn fit(
        network: Option<&Arc<Network>>,
        data: &Dataset,
        monitor: &dyn Monitor,
    ) -> Result<Encoded<Self>> {
        let Some(network) = network.cloned() else {
            return Err(Error::usage(format!(
                "kernel graph needs the edges; give them with {}",
                GRAPH.to("EDGES")
            )));
        };
        monitor.note(&format!("graph: {network}"))?;
        let encoder = Arc::new(Self(network));
        Ok((encoder.clone(), encoder.find(data)?.into()))
    }

    fn find(&self, data: &Dataset) -> Result<Vec<usize>> {
        let find = |id| self.0.names.binary_search_by(|name| name.as_str().cmp(id)).ok();
        let nodes: Vec<_> = data.ids().map(find).collect();
        let absent: Vec<_> = (0..nodes.len()).filter(|&at| nodes[at].is_none()).collect();
        if absent.is_empty() {
            return Ok(nodes.into_iter().flatten().collect());
        }
        let known = self.0.names().map(|name| format!("`{}`", excerpt(name)));
        Err(Error::data(format!(
            "the graph has no node {}. Its nodes are {}. Spell the names as the edges do, and name a heading with {ID_COLUMN}; for a \
             node that has no edges, list an edge from it to itself",
            some_of(absent.iter().map(|&at| data.origins().describe(at)), absent.len()),
            some_of(known, self.0.names().len())
        )))
    }
}

impl Encoder for Nodes {
    type Samples = [usize];
    const KIND: Kind = Kind::Nodes;

    fn encode<'d>(self: &Arc<Self>, data: &'d Dataset, _: &dyn Monitor) -> Sampled<'d, Self> {
        (data.kind() == Kind::Nodes).then(|| self.find(data).map(Cow::Owned)).transpose()
    }

    fn select(self: &Arc<Self>, samples: &[usize], kept: &[usize]) -> Result<Encoded<Self>> {
        Ok((self.clone(), kept.iter().map(|&at| samples[at]).collect()))
    }
}
