//! The model files of LIBSVM, and those of LS-GKM, which have a sequence in place of each vector.
//!
//! ```
//! use mercer_io::Input;
//! use mercer_io::svm_model::{Sample, SvmModel};
//!
//! let text = "svm_type one_class\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 4\nSV\n0.5 2:3\n";
//! let model = SvmModel::read(Input::new("model", text.as_bytes())?)?;
//! assert_eq!(model.support_vectors, [(vec![0.5], Sample::Vector(vec![(2, 3.0)]))]);
//!
//! let mut copy = Vec::new();
//! model.write(&mut copy)?;
//! assert_eq!(copy, text.as_bytes());
//! # Ok::<(), std::io::Error>(())
//! ```

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::error::quote;
use crate::lines::Lines;
use crate::{Error, Input, Result, libsvm, number};

/// The kernels' keys: LIBSVM's, then LS-GKM's.
const PARAMETERS: [&str; 9] = ["degree", "gamma", "coef0", "L", "k", "d", "norc", "M", "H"];

/// A model file, under the names that it uses.
///
/// With `n` classes there is a decision function for each pair of places in `label`, in the order
/// (0,1), (0,2), …, (1,2), …. It is `Σ coefficient·K − rho`, and above zero for the first of the pair.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SvmModel {
    /// The formulation, such as `c_svc`.
    pub svm_type: String,
    /// The kernel, such as `rbf` or `gkm_esttrunc`.
    pub kernel_type: String,
    /// The kernel's values, such as `gamma`.
    pub parameters: BTreeMap<String, f64>,
    /// The classes. Regression and one-class models have none.
    pub label: Vec<i32>,
    /// The number of support vectors of each class. They come in that order.
    pub nr_sv: Vec<usize>,
    /// Minus the bias of each decision function.
    pub rho: Vec<f64>,
    /// The first of a pair has the probability `1 / (1 + exp(prob_a·value + prob_b))`.
    pub prob_a: Vec<f64>,
    /// See `prob_a`.
    pub prob_b: Vec<f64>,
    /// Each support vector's coefficients, one against each other class in order, and its content.
    pub support_vectors: Vec<(Vec<f64>, Sample)>,
}

/// The content of a support vector.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Sample {
    /// Indices, rising and distinct, with their values.
    Vector(Vec<(u64, f64)>),
    /// Letters.
    Sequence(String),
}

impl SvmModel {
    /// Whether `input` begins as these files do.
    pub fn is_format_of(input: &Input) -> bool {
        input.head_text().split_whitespace().next() == Some("svm_type")
    }

    /// Reads a model, and checks that its lists have the lengths that its header gives.
    pub fn read(input: Input) -> Result<Self> {
        let mut lines = input.into_lines();
        let (mut model, total) = Self::read_header(&mut lines)?;
        let coefficients = model.label.len().max(2) - 1;
        while lines.advance_to_text()? {
            // Any part of a sequence or of a row would pass for a whole one.
            if !lines.is_ended() {
                return Err(lines.error(
                    "the last line has no ending, so the file may be cut short; copy it again or, \
                     if it is whole, end the line",
                ));
            }
            let vector = support_vector(lines.line(), coefficients);
            model.support_vectors.push(vector.map_err(|reason| lines.error(reason))?);
        }
        if model.support_vectors.len() != total {
            return Err(lines.error(format!(
                "the header promises {total} support vectors, but {} follow; the file is cut short \
                 or damaged, so copy it again",
                model.support_vectors.len()
            )));
        }
        Ok(model)
    }

    /// Also gives `total_sv`.
    fn read_header(lines: &mut Lines) -> Result<(Self, usize)> {
        let (mut model, mut classes, mut total) = (Self::default(), None, None);
        loop {
            if !lines.advance_to_text()? {
                return Err(lines.error("the model ends before its `SV` line; copy it again"));
            }
            let mut words = lines.line().split_whitespace();
            let (key, values) = (words.next().unwrap_or_default(), words.collect::<Vec<_>>());
            let read = match key {
                "SV" => break,
                "nr_class" => one(&values, whole).map(|value| classes = Some(value)),
                "total_sv" => one(&values, whole).map(|value| total = Some(value)),
                _ => model.set(key, &values),
            };
            read.map_err(|reason| lines.error(format!("{}: {reason}", quote(key))))?;
        }
        let fault = |reason: String| Error::in_file(lines.name(), reason + "; the file is damaged");
        let (Some(classes), Some(total)) = (classes, total) else {
            return Err(fault("the header lacks `nr_class` or `total_sv`".into()));
        };
        model.check_lengths(classes, total).map_err(fault)?;
        Ok((model, total))
    }

    fn set(&mut self, key: &str, values: &[&str]) -> Result<(), String> {
        match key {
            "svm_type" => self.svm_type = one(values, |word| Ok(word.to_owned()))?,
            "kernel_type" => self.kernel_type = one(values, |word| Ok(word.to_owned()))?,
            "label" => self.label = all(values, whole)?,
            "nr_sv" => self.nr_sv = all(values, whole)?,
            "rho" => self.rho = all(values, number::parse)?,
            "probA" => self.prob_a = all(values, number::parse)?,
            "probB" => self.prob_b = all(values, number::parse)?,
            // A one-class model's table of densities, on which no decision value depends.
            "prob_density_marks" => {}
            _ if PARAMETERS.contains(&key) => {
                self.parameters.insert(key.to_owned(), one(values, number::parse)?);
            }
            _ => return Err("LIBSVM and LS-GKM write no such line before `SV`".into()),
        }
        Ok(())
    }

    fn check_lengths(&self, classes: usize, total: usize) -> Result<(), String> {
        let has_classes = self.svm_type.ends_with("svc");
        let labels = if has_classes { classes } else { 0 };
        let functions =
            if has_classes { classes.saturating_mul(classes.saturating_sub(1)) / 2 } else { 1 };
        let mut lengths = vec![
            ("label", self.label.len(), labels),
            ("nr_sv", self.nr_sv.len(), labels),
            ("rho", self.rho.len(), functions),
        ];
        if has_classes && self.prob_a.len() + self.prob_b.len() > 0 {
            lengths.push(("probA", self.prob_a.len(), functions));
            lengths.push(("probB", self.prob_b.len(), functions));
        }
        if let Some((key, found, due)) = lengths.into_iter().find(|(_, found, due)| found != due) {
            return Err(format!("`{key}` has {found} values instead of {due}"));
        }
        let sum = self.nr_sv.iter().try_fold(0_usize, |sum, &count| sum.checked_add(count));
        if has_classes && sum != Some(total) {
            return Err("`nr_sv` does not add up to `total_sv`".into());
        }
        Ok(())
    }

    /// Writes the model to `out`, which should be buffered.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "svm_type {}\nkernel_type {}", self.svm_type, self.kernel_type)?;
        for key in PARAMETERS {
            write_list(&mut out, key, self.parameters.get(key).copied().as_slice())?;
        }
        writeln!(out, "nr_class {}", self.label.len().max(2))?;
        writeln!(out, "total_sv {}", self.support_vectors.len())?;
        write_list(&mut out, "rho", &self.rho)?;
        write_list(&mut out, "label", &Vec::from_iter(self.label.iter().map(|&n| f64::from(n))))?;
        write_list(&mut out, "probA", &self.prob_a)?;
        write_list(&mut out, "probB", &self.prob_b)?;
        write_list(&mut out, "nr_sv", &Vec::from_iter(self.nr_sv.iter().map(|&n| n as f64)))?;
        writeln!(out, "SV")?;
        for (coefficients, sample) in &self.support_vectors {
            for (place, &coefficient) in coefficients.iter().enumerate() {
                out.write_all(if place == 0 { b"" } else { b" " })?;
                number::write(&mut out, coefficient)?;
            }
            match sample {
                Sample::Vector(features) => {
                    libsvm::Writer::new(&mut out).write("", features.iter().copied())?;
                }
                Sample::Sequence(letters) => writeln!(out, " {letters}")?,
            }
        }
        Ok(())
    }
}

/// Writes nothing for no values.
fn write_list(out: &mut impl Write, key: &str, values: &[f64]) -> io::Result<()> {
    if values.is_empty() {
        return Ok(());
    }
    out.write_all(key.as_bytes())?;
    for &value in values {
        out.write_all(b" ")?;
        number::write(out, value)?;
    }
    out.write_all(b"\n")
}

fn support_vector(line: &str, count: usize) -> Result<(Vec<f64>, Sample), String> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let Some((coefficients, rest)) = words.split_at_checked(count) else {
        return Err(format!("a support vector of this model begins with {count} coefficients"));
    };
    let coefficients = all(coefficients, number::parse)?;
    if let [letters] = rest
        && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
    {
        return Ok((coefficients, Sample::Sequence((*letters).to_owned())));
    }
    let features = all(rest, |word| match libsvm::pair(word) {
        Some((index, value)) => Ok((index, number::parse(value)?)),
        None => Err(format!("{} is neither `index:value` nor a sequence", quote(word))),
    })?;
    match features.windows(2).find(|two| two[0].0 >= two[1].0) {
        Some(two) => Err(format!("index {} follows {}, but they must rise", two[1].0, two[0].0)),
        None => Ok((coefficients, Sample::Vector(features))),
    }
}

fn whole<T: std::str::FromStr>(word: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("{} is not a whole number in range", quote(word)))
}

fn all<T>(words: &[&str], parse: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    words.iter().map(|word| parse(word)).collect()
}

fn one<T>(words: &[&str], parse: impl Fn(&str) -> Result<T, String>) -> Result<T, String> {
    match words {
        [word] => parse(word),
        _ => Err(format!("there must be one value, not {}", words.len())),
    }
}
