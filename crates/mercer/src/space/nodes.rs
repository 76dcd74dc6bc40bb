//! Records that name the nodes of a network.

use std::borrow::Cow;
use std::sync::Arc;

use mercer_gram::{Event, Monitor, Silent};

use super::{Encoder, Space};
use crate::kernel::{Built, Choice};
use crate::words::{excerpt, some_of};
use crate::{Dataset, Error, Kind, Network, Result};

pub(crate) struct Nodes(pub Arc<Network>);

impl Nodes {
    pub fn fit(choice: &Choice, data: &Dataset, monitor: &dyn Monitor) -> Result<Space<Self>> {
        let Some(network) = choice.network.clone() else {
            return Err(Error::usage("kernel graph needs the edges; give them with --graph EDGES"));
        };
        monitor.report(Event::Note(&format!("graph: {network}")))?;
        let built = Built::nodes(&choice.spec_or("graph")?, network.graph())?;
        let encoder = Self(network);
        Ok(Space { samples: encoder.find(data)?, encoder, built })
    }

    /// 10 over the kernel's spread, to two digits; 1 if it is normalised.
    pub fn usual_c(choice: &Choice, data: &Dataset) -> Result<f64> {
        let Space { encoder, built, samples } = Self::fit(choice, data, &Silent)?;
        let mut spread = 0.0;
        for (weight, kernel) in built.spec.graph_terms(encoder.0.graph())?.1 {
            if kernel.is_normalized() {
                return Ok(1.0);
            }
            spread += weight * kernel.spread(&samples)?;
        }
        let c = format!("{:.1e}", 10.0 / spread).parse().ok();
        Ok(c.filter(|c: &f64| c.is_finite()).unwrap_or(1.0))
    }

    fn find(&self, data: &Dataset) -> Result<Vec<usize>> {
        let nodes: Vec<_> = data.ids().map(|id| self.0.find(id)).collect();
        let absent: Vec<_> = (0..nodes.len()).filter(|&at| nodes[at].is_none()).collect();
        if absent.is_empty() {
            return Ok(nodes.into_iter().flatten().collect());
        }
        let known = self.0.names().map(|name| format!("`{}`", excerpt(name)));
        Err(Error::data(format!(
            "the graph has no node {}. Its nodes are {}. Spell the names as the edges do, and name a heading with --id-column; for a \
             node that has no edges, list an edge from it to itself",
            some_of(absent.iter().map(|&at| data.origins.describe(at)), absent.len()),
            some_of(known, self.0.names().len())
        )))
    }
}

impl Encoder for Nodes {
    type Samples = [usize];
    const KIND: Kind = Kind::Nodes;

    fn encode<'d>(&self, data: &'d Dataset, _: &dyn Monitor) -> Result<Option<Cow<'d, [usize]>>> {
        (data.kind() == Kind::Nodes).then(|| self.find(data).map(Cow::Owned)).transpose()
    }

    fn keep(self, samples: Vec<usize>, kept: &[usize]) -> Result<(Self, Vec<usize>)> {
        Ok((self, kept.iter().map(|&at| samples[at]).collect()))
    }
}
