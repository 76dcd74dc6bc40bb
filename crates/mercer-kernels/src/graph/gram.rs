//! The Gram matrix of some nodes, before normalising.

use mercer_gram::{Cost, Gram, Operator, Precision, Result, check_block, check_product};

use super::series::{Series, SparseVector};
use crate::kernel::copy_diagonal;

pub struct NodeGram<'a> {
    pub series: &'a Series,
    pub nodes: Vec<usize>,
}

impl Gram for NodeGram<'_> {
    fn size(&self) -> usize {
        self.nodes.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        let units: Vec<SparseVector> = rows.iter().map(|&i| vec![(self.nodes[i], 1.0)]).collect();
        self.series.apply(&units, &cols.iter().map(|&j| self.nodes[j]).collect::<Vec<_>>(), out);
        Ok(())
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        copy_diagonal(&self.series.diagonal(&self.nodes), out)
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(Some(Box::new(self)))
    }

    fn cost(&self) -> Cost {
        self.series.cost()
    }
}

impl Operator for &NodeGram<'_> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        let NodeGram { series, nodes } = self;
        let terms = |(v, _): (&[f64], _)| nodes.iter().copied().zip(v.iter().copied()).collect();
        let vectors: Vec<SparseVector> = check_product(nodes.len(), v, out)?.map(terms).collect();
        series.apply(&vectors, nodes, out);
        Ok(())
    }
}
