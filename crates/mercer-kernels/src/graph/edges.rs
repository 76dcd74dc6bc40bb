//! An undirected graph with weighted edges.

use std::sync::Arc;

use mercer_gram::{Error, Result};
use serde::{Deserialize, Deserializer, Serialize, de};

/// The most nodes. A kernel takes about 250 bytes for each while it computes rows.
const MAX_NODES: usize = 100_000_000;

/// Nodes numbered from zero, and undirected edges with positive weights.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Graph {
    nodes: usize,
    /// Shared with the kernels that are built on it.
    #[serde(serialize_with = "<[_]>::serialize")]
    edges: Arc<Vec<(u32, u32, f64)>>,
}

impl Graph {
    /// A graph of up to 100 million `nodes`, from each edge's two ends and its weight.
    ///
    /// An edge that is listed more than once, in either direction, counts once, with its largest
    /// weight. Edges of weight zero and those from a node to itself are dropped: they do not change
    /// the Laplacian. A node needs no edge. An end that is no node, or a weight that is negative or
    /// not finite, gives an [`Error::Sample`] with the edge's place in the list.
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Result<Self> {
        if nodes > MAX_NODES {
            return Err(Error::Limit(format!("a graph may have {MAX_NODES} nodes, not {nodes}")));
        }
        let mut kept = Vec::new();
        for (at, (from, to, weight)) in edges.into_iter().enumerate() {
            let (low, high) = (from.min(to), from.max(to));
            if high >= nodes {
                let reason = format!("is an edge to node {high}, but the graph has {nodes} nodes");
                return Err(Error::sample(at, reason));
            }
            if !(0.0..f64::INFINITY).contains(&weight) {
                let reason =
                    format!("has the weight {weight}, but must have a finite one of 0 or more");
                return Err(Error::sample(at, reason));
            }
            if low != high && weight > 0.0 {
                kept.push((low as u32, high as u32, weight));
            }
        }
        kept.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(b.2.total_cmp(&a.2)));
        kept.dedup_by_key(|edge| (edge.0, edge.1));
        Ok(Self { nodes, edges: kept.into() })
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// Each edge once, in order, with its lower end first. They make the same graph again.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = (usize, usize, f64)> + Clone {
        self.edges.iter().map(|&(low, high, weight)| (low as usize, high as usize, weight))
    }

    /// For each node, the lowest node that it has a path to.
    pub(super) fn components(&self) -> Vec<u32> {
        let mut parents: Vec<u32> = (0..self.nodes as u32).collect();
        for &(low, high, _) in self.edges.iter() {
            let [a, b] = [low, high].map(|mut node| {
                while parents[node as usize] != node {
                    parents[node as usize] = parents[parents[node as usize] as usize];
                    node = parents[node as usize];
                }
                node
            });
            parents[a.max(b) as usize] = a.min(b);
        }
        // A parent is never higher than its child, so it is already final.
        (0..self.nodes).for_each(|node| parents[node] = parents[parents[node] as usize]);
        parents
    }
}

impl<'de> Deserialize<'de> for Graph {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Saved {
            nodes: usize,
            edges: Vec<(u32, u32, f64)>,
        }
        let Saved { nodes, edges } = Saved::deserialize(from)?;
        let edges = edges.into_iter().map(|(a, b, weight)| (a as usize, b as usize, weight));
        Self::new(nodes, edges).map_err(de::Error::custom)
    }
}
