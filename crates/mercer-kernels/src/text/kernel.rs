//! A kernel on strings of symbols with all its options.

use mercer_gram::{Error, Expansion, Gram, Monitor, Result};

use super::subsequence::{Strings, SubsequenceGram, check_lengths};
use super::words::{Features, FoldedWords, WordGram, Words};
use super::{Subsequence, Symbols};
use crate::kernel::{Corner, about_columns, check_support};
use crate::string::Mismatch;
use crate::string::rbf::{check_rbf, finish};
use crate::{Cross, Folded, Kernel};

/// A kernel on [`Symbols`]. A string of fewer than `k` symbols has the zero feature vector, and the
/// monitor hears of it.
#[derive(Clone, Debug)]
pub struct TextKernel {
    form: Form,
    normalize: bool,
    rbf: Option<f64>,
}

#[derive(Clone, Debug)]
enum Form {
    Words(Words),
    Subsequence(Subsequence),
}

/// Collects a [`TextKernel`]'s options. [`build`](Self::build) checks them all.
#[derive(Debug)]
#[must_use]
pub struct TextKernelBuilder {
    form: Result<Form>,
    normalize: bool,
    rbf: Option<f64>,
}

impl TextKernel {
    /// Starts the [`Spectrum`](crate::string::Spectrum) kernel on runs of `k` symbols, from 1 to 64.
    /// It has an operator and a folded model.
    pub fn spectrum(k: usize) -> TextKernelBuilder {
        Self::mismatch(Mismatch::new(k).mismatches(0), 2)
    }

    /// Starts the mismatch kernel over an alphabet of two or more `letters`. It has an operator and a
    /// folded model.
    ///
    /// `letters` sets only what two runs at each Hamming distance add, so new strings may hold new
    /// symbols. With fewer than [`Symbols::distinct`] of the training set, it may be indefinite.
    pub fn mismatch(mismatch: Mismatch, letters: usize) -> TextKernelBuilder {
        TextKernelBuilder::new(match letters {
            2.. => mismatch.over(letters).and_then(Words::new).map(Form::Words),
            _ => Err(Error::parameter("letters", format!("must be at least 2, not {letters}"))),
        })
    }

    /// Starts the subsequence kernel.
    pub fn subsequence(subsequence: Subsequence) -> TextKernelBuilder {
        TextKernelBuilder::new(Ok(Form::Subsequence(subsequence)))
    }

    /// Whether it divides by `√(K(x,x)·K(y,y))`.
    pub fn is_normalized(&self) -> bool {
        self.normalize
    }

    /// The explicit feature map of `x`. Only the spectrum has one, and not with `rbf`.
    pub fn features(&self, x: &Symbols, monitor: &dyn Monitor) -> Result<Features> {
        match &self.form {
            Form::Words(words) if words.is_spectrum() && self.rbf.is_none() => {
                words.warn_of_short(x, monitor)?;
                Features::new(words, self.normalize, x)
            }
            _ => Err(Error::parameter("this kernel", "has no feature map for text: use spectrum")),
        }
    }

    /// The matrix of `x` and then `y`. The monitor hears only of `x`.
    fn joint(&self, x: &Symbols, y: &Symbols, monitor: &dyn Monitor) -> Result<Box<dyn Gram + '_>> {
        let all: Vec<&[u32]> = x.iter().chain(y.iter()).collect();
        let gram: Box<dyn Gram> = match &self.form {
            Form::Words(words) => {
                words.warn_of_short(x, monitor)?;
                Box::new(WordGram::new(words, &all)?)
            }
            Form::Subsequence(subsequence) => {
                check_lengths(
                    all.iter().map(|s| s.len()),
                    "characters or words",
                    "linear or spectrum",
                )?;
                let mut strings = Strings::new(1);
                all.iter().for_each(|string| strings.push(string.iter().copied().map(Some)));
                let gram = SubsequenceGram::new(*subsequence, strings, self.normalize);
                gram.warn_of_short(x.len(), "characters or words", monitor)?;
                Box::new(gram)
            }
        };
        finish(gram, self.normalize, self.rbf)
    }
}

impl TextKernelBuilder {
    fn new(form: Result<Form>) -> Self {
        Self { form, normalize: true, rbf: None }
    }

    /// Whether to divide by `√(K(x,x)·K(y,y))`. The default is to.
    pub fn normalize(self, normalize: bool) -> Self {
        Self { normalize, ..self }
    }

    /// Turns the normalised kernel `K` into `exp(gamma·(K − 1))`, which has no operator and no
    /// folded model.
    pub fn rbf(self, gamma: f64) -> Self {
        Self { rbf: Some(gamma), ..self }
    }

    /// The kernel, or the first parameter that is out of range.
    pub fn build(self) -> Result<TextKernel> {
        let (form, normalize, rbf) = (self.form?, self.normalize, self.rbf);
        if let Form::Subsequence(subsequence) = form {
            subsequence.check(normalize)?;
        }
        check_rbf(rbf, normalize)?;
        Ok(TextKernel { form, normalize, rbf })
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
        Ok(Box::new(Corner::new(gram, x.len())))
    }

    fn fold(
        &self,
        support: &Symbols,
        expansion: &Expansion,
        budget: u64,
    ) -> Result<Option<Box<dyn Folded<Symbols>>>> {
        check_support(support, expansion)?;
        let (Form::Words(words), None) = (&self.form, self.rbf) else { return Ok(None) };
        let folded = FoldedWords::new(words, self.normalize, support, expansion, budget)?;
        Ok(folded.map(|folded| Box::new(folded) as _))
    }
}
