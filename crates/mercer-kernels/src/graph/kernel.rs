//! The diffusion kernel with its options: from node numbers to a Gram matrix or a primal form.

use std::sync::Arc;

use mercer_gram::{Error, Event, Expansion, Gram, Monitor, Output, Result, Silent, WarningKind};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::Graph;
use super::gram::NodeGram;
use super::series::{Series, SparseVector};
use crate::kernel::{Corner, MaybePrimal, check_rows, check_support, samples_where};
use crate::normalize::finish;
use crate::{Cross, Kernel, Primal};

/// How many nodes [`GraphKernel::spread`] looks at.
const PROBES: usize = 15;
/// Below this spread, errors of 1e-12 begin to show.
const LEAST_SPREAD: f64 = 1e-9;

/// How much of a unit of heat at one node has reached another after the time `β`.
///
/// `K = exp(−βL)`, where `L = D − A` is the graph's Laplacian; entries are within about 1e-12. `β` is
/// positive, and `βλ` at most 1e7, where the largest eigenvalue `λ` is one to two times the largest
/// weighted degree. A product with the Gram matrix, eight rows, or the scores of all nodes take about
/// `10 + 6√(βλ)` passes over the edges. A node with no path to a support vector scores the bias, and
/// the monitor hears of it. Kondor and Lafferty, *Diffusion kernels on graphs and other discrete input
/// spaces*, 2002.
///
/// ```
/// # use mercer_kernels::{gram_array, graph::*};
/// let kernel = GraphKernel::builder(&Graph::new(2, [(0, 1, 1.0)])?).build()?;
/// let gram = gram_array(&kernel, &[0, 1][..])?;
/// assert!((gram[[0, 1]] - (1.0 - f64::exp(-2.0)) / 2.0).abs() < 1e-12);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct GraphKernel {
    graph: Graph,
    beta: f64,
    normalize: bool,
    #[serde(skip)]
    series: Arc<Series>,
    #[serde(skip)]
    components: Arc<[u32]>,
}

impl<'de> Deserialize<'de> for GraphKernel {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Saved {
            graph: Graph,
            beta: f64,
            normalize: bool,
        }
        let Saved { graph, beta, normalize } = Saved::deserialize(from)?;
        GraphKernelBuilder { graph: &graph, beta, normalize }.build().map_err(de::Error::custom)
    }
}

/// Collects a [`GraphKernel`]'s options. [`build`](Self::build) checks them.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct GraphKernelBuilder<'a> {
    graph: &'a Graph,
    beta: f64,
    normalize: bool,
}

impl GraphKernelBuilder<'_> {
    /// Sets `β`. The default is 1.
    pub fn beta(self, beta: f64) -> Self {
        Self { beta, ..self }
    }

    /// Whether to divide by `√(K(x,x)·K(y,y))`. The default is not to: it costs half a row for each
    /// node that is trained on or scored.
    pub fn normalize(self, normalize: bool) -> Self {
        Self { normalize, ..self }
    }

    /// The kernel, which keeps the edges so that it can be saved, or why `β` is out of range.
    pub fn build(self) -> Result<GraphKernel> {
        let Self { graph, beta, normalize } = self;
        mercer_gram::check_positive("beta", beta)?;
        let series = Arc::new(Series::new(graph, beta)?);
        let (graph, components) = (graph.clone(), graph.components().into());
        Ok(GraphKernel { graph, beta, normalize, series, components })
    }
}

impl GraphKernel {
    /// Starts a kernel between the nodes of `graph`.
    pub fn builder(graph: &Graph) -> GraphKernelBuilder<'_> {
        GraphKernelBuilder { graph, beta: 1.0, normalize: false }
    }

    /// Whether it divides by `√(K(x,x)·K(y,y))`.
    pub fn is_normalized(&self) -> bool {
        self.normalize
    }

    /// The scale on which these nodes differ, before normalising: the median of `K(x,x) − 1/n` over up
    /// to 15 of them, where `n` counts the nodes that `x` has a path to.
    ///
    /// It is often below 1e-3, and `C = 1` then fits only the bias; `C = 10/spread` is a better start.
    /// It is at least 1e-9, and 1 if none of the nodes has an edge. It takes as long as eight rows.
    pub fn spread(&self, x: &[usize]) -> Result<f64> {
        self.check(x)?;
        let mut sizes = vec![0_u32; self.series.nodes()];
        self.components.iter().for_each(|&component| sizes[component as usize] += 1);
        let size = |node: usize| f64::from(sizes[self.components[node] as usize]);
        let mut linked: Vec<usize> = x.iter().copied().filter(|&node| size(node) > 1.0).collect();
        linked.sort_unstable();
        let step = linked.len().div_ceil(PROBES).max(1);
        let probes: Vec<usize> = linked.into_iter().step_by(step).collect();
        let own = self.series.diagonal(&probes).into_iter().zip(&probes);
        let mut excess: Vec<f64> = own.map(|(own, &node)| own - size(node).recip()).collect();
        excess.sort_unstable_by(f64::total_cmp);
        Ok(excess.get(excess.len() / 2).map_or(1.0, |median| median.max(LEAST_SPREAD)))
    }

    fn check(&self, x: &[usize]) -> Result<()> {
        let nodes = self.series.nodes();
        let Some(at) = x.iter().position(|&node| node >= nodes) else { return Ok(()) };
        Err(Error::sample(at, format!("is node {}, but the graph has {nodes} nodes", x[at])))
    }

    /// Checks the support vectors, and marks the components that hold one.
    fn reached(&self, support: &[usize]) -> Result<Vec<bool>> {
        let reword = |_| Error::Shape("a training node is not in the graph".into());
        self.check(support).map_err(reword)?;
        let mut reached = vec![false; self.series.nodes()];
        support.iter().for_each(|&node| reached[self.components[node] as usize] = true);
        Ok(reached)
    }

    /// Checks new nodes, and warns of those whose components are not `reached`.
    fn read(&self, x: &[usize], reached: &[bool], monitor: &dyn Monitor) -> Result<()> {
        self.check(x)?;
        let message = "a node with no path to a support vector scores the bias";
        let apart = |i: usize| !reached[self.components[x[i]] as usize];
        monitor.warn_of(samples_where(x.len(), &apart), WarningKind::NoFeatures, message)
    }

    /// What each node's feature vector is multiplied by.
    fn scales(&self, nodes: &[usize], monitor: &dyn Monitor) -> Result<Vec<f64>> {
        if !self.normalize {
            return Ok(vec![1.0; nodes.len()]);
        }
        let mut scales = Vec::with_capacity(nodes.len());
        for slice in nodes.chunks(self.series.diagonal_slice()) {
            let done = scales.len() as f64 / nodes.len() as f64;
            monitor.report(Event::progress("normalising", done))?;
            scales.extend(self.series.diagonal(slice).into_iter().map(|own| own.sqrt().recip()));
        }
        Ok(scales)
    }

    fn matrix(&self, nodes: Vec<usize>, monitor: &dyn Monitor) -> Result<Box<dyn Gram + '_>> {
        // The series remembers the self-kernels, and here the monitor can follow and cancel them.
        self.scales(&nodes, monitor)?;
        finish(Box::new(NodeGram { series: &self.series, nodes }), self.normalize, None)
    }
}

impl Kernel<[usize]> for GraphKernel {
    fn gram<'a>(&'a self, x: &'a [usize], monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        if self.spread(x)? == LEAST_SPREAD {
            let message =
                "beta is so large for this graph that connected nodes all look alike: lower it";
            monitor.warn(message)?;
        }
        self.matrix(x.to_vec(), monitor)
    }

    fn cross<'a>(
        &'a self,
        x: &'a [usize],
        y: &'a [usize],
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        self.read(x, &self.reached(y)?, monitor)?;
        Ok(Corner::boxed(self.matrix([x, y].concat(), monitor)?, x.len()))
    }

    fn primal(
        &self,
        support: &[usize],
        expansion: &Expansion,
        budget: u64,
    ) -> MaybePrimal<[usize]> {
        check_support(support, expansion)?;
        let (reached, nodes) = (self.reached(support)?, self.series.nodes());
        let outputs = expansion.outputs().len();
        if (nodes * size_of::<f64>()) as u64 * outputs as u64 >= budget {
            return Ok(None);
        }
        let scales = self.scales(support, &Silent)?;
        let terms = |output: Output<'_>| {
            let own = output.indices.iter().zip(output.coefficients);
            own.map(|(&i, beta)| (support[i], beta * scales[i])).collect()
        };
        let vectors: Vec<SparseVector> = expansion.outputs().map(terms).collect();
        let mut scores = vec![0.0; outputs * nodes];
        self.series.apply(&vectors, &(0..nodes).collect::<Vec<_>>(), &mut scores);
        Ok(Some(Box::new(Scores { kernel: self.clone(), reached, outputs, scores })))
    }
}

/// For each output, the score of every node before normalising.
struct Scores {
    kernel: GraphKernel,
    reached: Vec<bool>,
    outputs: usize,
    scores: Vec<f64>,
}

impl Primal<[usize]> for Scores {
    fn sums(&self, x: &[usize], monitor: &dyn Monitor, out: &mut [f64]) -> Result<()> {
        check_rows(&(0..x.len()), x.len(), self.outputs, out)?;
        self.kernel.read(x, &self.reached, monitor)?;
        let scales = self.kernel.scales(x, monitor)?;
        for ((out, &node), scale) in out.chunks_mut(self.outputs.max(1)).zip(x).zip(scales) {
            let scores = self.scores.iter().skip(node).step_by(self.kernel.series.nodes());
            out.iter_mut().zip(scores).for_each(|(out, score)| *out = scale * score);
        }
        Ok(())
    }
}
