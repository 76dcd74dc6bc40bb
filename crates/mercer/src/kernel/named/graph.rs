//! `graph`: diffusion along the edges of a network.

use mercer_kernels::graph::{self, GraphKernel};

use crate::Result;
use crate::kernel::{KeyRange, NamedKernel, Searched, keys};

keys!(Graph { beta: f64, normalize: bool });

impl NamedKernel for Graph {
    fn fit_nodes(&mut self, graph: &graph::Graph) -> Result<GraphKernel> {
        // The unit of the weights should not matter: STRING's run up to 1,000.
        let total: f64 = graph.edges().map(|edge| edge.2).sum();
        let beta = self.beta.or(if total > 0.0 { graph.edges().len() as f64 / total } else { 1.0 });
        Ok(GraphKernel::builder(graph).beta(beta).normalize(self.normalize.or(false)).build()?)
    }

    fn main_key(&self, _: &Searched<'_>) -> Result<Option<KeyRange>> {
        Ok(Some(KeyRange::ratios("beta", &[0.5, 1.0, 2.0], 0.03..=16.0)))
    }
}
