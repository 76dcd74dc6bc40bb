//! The keys of the kernels that read a document as a string, and of the kernel on graphs.

use mercer_kernels::graph::{Graph, GraphKernel};
use mercer_kernels::string::Mismatch;
use mercer_kernels::text::{Subsequence, Symbols, TextKernel, TextKernelBuilder};

use super::KernelSpec;
use super::keys::Keys;
use crate::text_options::View;
use crate::{Error, Result};

/// Reads a kernel's own keys, given the training strings.
pub(super) type Own = fn(&mut Keys<'_>, &Symbols) -> Result<TextKernelBuilder>;

impl KernelSpec {
    /// What the kernel sees of a document.
    pub(crate) fn view(&self) -> Result<View> {
        if self.terms[0].entry.takes_vectors() {
            return Ok(View::Terms);
        }
        let first = unit(&mut Keys::new(&self.terms[0]))?;
        for term in &self.terms {
            if unit(&mut Keys::new(term))? != first {
                return Err(Error::usage("the kernels of a sum must all have the same `unit`"));
            }
        }
        Ok(first)
    }
}

fn unit(keys: &mut Keys<'_>) -> Result<View> {
    keys.choice("unit", &[("characters", View::Characters), ("words", View::Words)])
}

/// A kernel on strings, with the keys that all of them share.
pub(super) fn text(own: Own, keys: &mut Keys<'_>, training: &Symbols) -> Result<TextKernel> {
    let mut builder = own(keys, training)?.normalize(keys.get("normalize", true)?);
    if let Some(gamma) = keys.optional("rbf")? {
        builder = builder.rbf(gamma);
    }
    Ok(builder.build()?)
}

fn length(keys: &mut Keys<'_>, of_words: usize) -> Result<usize> {
    let default = if unit(keys)? == View::Words { of_words } else { 5 };
    keys.get("k", default)
}

pub(super) fn spectrum(keys: &mut Keys<'_>, _: &Symbols) -> Result<TextKernelBuilder> {
    Ok(TextKernel::spectrum(length(keys, 1)?))
}

pub(super) fn mismatch(keys: &mut Keys<'_>, training: &Symbols) -> Result<TextKernelBuilder> {
    let mismatch = Mismatch::new(length(keys, 2)?).mismatches(keys.get("m", 1)?);
    let letters = keys.optional("letters")?.unwrap_or_else(|| training.distinct().max(2));
    keys.record("letters", letters);
    Ok(TextKernel::mismatch(mismatch, letters))
}

pub(super) fn subsequence(keys: &mut Keys<'_>, _: &Symbols) -> Result<TextKernelBuilder> {
    let subsequence = Subsequence::new(length(keys, 2)?).lambda(keys.get("lambda", 0.5)?);
    Ok(TextKernel::subsequence(subsequence))
}

pub(super) fn graph(keys: &mut Keys<'_>, graph: &Graph) -> Result<GraphKernel> {
    // The unit of the weights should not matter: STRING's run up to 1,000.
    let (count, total) =
        (graph.edges().len() as f64, graph.edges().map(|edge| edge.2).sum::<f64>());
    let beta = keys.get("beta", if total > 0.0 { count / total } else { 1.0 })?;
    let builder = GraphKernel::builder(graph).beta(beta);
    Ok(builder.normalize(keys.get("normalize", false)?).build()?)
}
