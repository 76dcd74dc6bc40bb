//! A kernel on strings of symbols with all its options.

use mercer_gram::{Error, Expansion, Gram, Monitor, Result};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::words::{WordGram, WordPrimal, Words};
use super::{Subsequence, Symbols};
use crate::kernel::{Corner, MaybePrimal, about_columns, check_support};
use crate::normalize::{check_rbf, finish};
use crate::string::Mismatch;
use crate::string::subsequence::{Strings, SubsequenceGram, check_lengths};
use crate::{Cross, Kernel};

/// A kernel on [`Symbols`]. A string of fewer than `k` symbols has the zero feature vector, and the
/// monitor hears of it.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct TextKernel {
    parameters: TextKernelBuilder,
    #[serde(skip)]
    method: TextMethod,
}

#[derive(Clone, Debug)]
enum TextMethod {
    Words(Words),
    Subsequence(Subsequence),
}

/// Collects a [`TextKernel`]'s options. [`build`](Self::build) checks them all.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct TextKernelBuilder {
    definition: TextDefinition,
    normalize: bool,
    rbf: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum TextDefinition {
    Mismatch { mismatch: Mismatch, letters: usize },
    Subsequence(Subsequence),
}

impl<'de> Deserialize<'de> for TextKernel {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        TextKernelBuilder::deserialize(from)?.build().map_err(de::Error::custom)
    }
}

impl TextKernel {
    /// Starts the [`Spectrum`](crate::string::Spectrum) kernel on runs of `k` symbols, from 1 to 64.
    /// It has an operator and a primal form.
    pub fn spectrum(k: usize) -> TextKernelBuilder {
        Self::mismatch(Mismatch::new(k).mismatches(0), 2)
    }

    /// Starts the mismatch kernel over an alphabet of two or more `letters`. It has an operator and a
    /// primal form.
    ///
    /// `letters` sets only what two runs at each Hamming distance add, so new strings may hold new
    /// symbols. With fewer than [`Symbols::distinct`] of the training set, it may be indefinite.
    pub fn mismatch(mismatch: Mismatch, letters: usize) -> TextKernelBuilder {
        TextKernelBuilder::new(TextDefinition::Mismatch { mismatch, letters })
    }

    /// Starts the subsequence kernel.
    pub fn subsequence(subsequence: Subsequence) -> TextKernelBuilder {
        TextKernelBuilder::new(TextDefinition::Subsequence(subsequence))
    }

    /// Whether it divides by `√(K(x,x)·K(y,y))`.
    pub fn is_normalized(&self) -> bool {
        self.parameters.normalize
    }

    /// The matrix of `x` and then `y`. The monitor hears only of `x`.
    fn joint(&self, x: &Symbols, y: &Symbols, monitor: &dyn Monitor) -> Result<Box<dyn Gram + '_>> {
        let all: Vec<&[u32]> = x.iter().chain(y.iter()).collect();
        let gram: Box<dyn Gram> = match &self.method {
            TextMethod::Words(words) => {
                words.warn_of_short(x, monitor)?;
                Box::new(WordGram::new(words, &all)?)
            }
            TextMethod::Subsequence(subsequence) => {
                let unit = "characters or words";
                check_lengths(all.iter().map(|s| s.len()), unit, "linear or spectrum")?;
                let mut strings = Strings::new(1);
                all.iter().for_each(|string| strings.push(string.iter().copied().map(Some)));
                let gram = SubsequenceGram::new(*subsequence, strings, self.parameters.normalize);
                gram.warn_of_short(x.len(), unit, monitor)?;
                Box::new(gram)
            }
        };
        finish(gram, self.parameters.normalize, self.parameters.rbf)
    }
}

impl TextKernelBuilder {
    fn new(definition: TextDefinition) -> Self {
        Self { definition, normalize: true, rbf: None }
    }

    /// Whether to divide by `√(K(x,x)·K(y,y))`. The default is to.
    pub fn normalize(self, normalize: bool) -> Self {
        Self { normalize, ..self }
    }

    /// Turns the normalised kernel `K` into `exp(gamma·(K − 1))`, which has no operator and no
    /// primal form.
    pub fn rbf(self, gamma: f64) -> Self {
        Self { rbf: Some(gamma), ..self }
    }

    /// The kernel, or the first parameter that is out of range.
    pub fn build(self) -> Result<TextKernel> {
        let method = match self.definition {
            TextDefinition::Mismatch { letters: letters @ ..2, .. } => {
                let reason = format!("must be at least 2, not {letters}");
                return Err(Error::parameter("letters", reason));
            }
            TextDefinition::Mismatch { mismatch, letters } => {
                TextMethod::Words(Words::new(mismatch.over(letters)?)?)
            }
            TextDefinition::Subsequence(subsequence) => {
                subsequence.check(self.normalize)?;
                TextMethod::Subsequence(subsequence)
            }
        };
        check_rbf(self.rbf, self.normalize)?;
        Ok(TextKernel { parameters: self, method })
    }
}

impl Kernel<Symbols> for TextKernel {
    fn gram<'a>(&'a self, x: &'a Symbols, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        self.joint(x, &Symbols::new(), monitor)
    }

    fn cross<'a>(
        &'a self,
        x: &'a Symbols,
        y: &'a Symbols,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        let gram = self.joint(x, y, monitor).map_err(about_columns(x.len()))?;
        Ok(Corner::boxed(gram, x.len()))
    }

    fn primal(
        &self,
        support: &Symbols,
        expansion: &Expansion,
        budget: u64,
    ) -> MaybePrimal<Symbols> {
        check_support(support, expansion)?;
        let (TextMethod::Words(words), None) = (&self.method, self.parameters.rbf) else {
            return Ok(None);
        };
        let primal = WordPrimal::new(words, self.parameters.normalize, support, expansion, budget)?;
        Ok(primal.map(|primal| Box::new(primal) as _))
    }
}
