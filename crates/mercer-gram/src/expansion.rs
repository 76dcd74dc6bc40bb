//! What training leaves: weighted sums over support vectors.

use serde::{Deserialize, Serialize, Serializer, ser::SerializeStruct};

use crate::{Error, Result, check_indices, check_length};

/// Decision functions `f(x) = Σᵢ βᵢ k(xᵢ, x) + bias` over one shared list of support vectors.
///
/// A two-class model has one output; a multiclass model has one for each subproblem. Each output
/// stores only its own support vectors' coefficients.
///
/// With `serde`, it is read through the checks of [`push`](Self::push). The example below is saved as
/// `{"support_vectors": 3, "outputs": [{"indices": [0, 2], "coefficients": [2.0, -1.0], "bias": 0.5}]}`.
///
/// ```
/// let mut expansion = mercer_gram::Expansion::new(3);
/// expansion.push([(0, 2.0), (2, -1.0)], 0.5)?;
/// let mut value = [0.0];
/// expansion.evaluate(&[1.0, 7.0, 3.0], &mut value)?;
/// assert_eq!(value, [2.0 - 3.0 + 0.5]);
/// # Ok::<(), mercer_gram::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Expansion {
    support_vectors: usize,
    starts: Vec<usize>,
    indices: Vec<usize>,
    coefficients: Vec<f64>,
    biases: Vec<f64>,
}

/// One decision function of an [`Expansion`].
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Output<'a> {
    /// Places in the list of support vectors.
    pub indices: &'a [usize],
    /// The coefficient β of each.
    pub coefficients: &'a [f64],
    /// The constant term.
    pub bias: f64,
}

impl Expansion {
    /// An expansion with no outputs yet, over this many support vectors.
    pub fn new(support_vectors: usize) -> Self {
        let (indices, coefficients, biases) = Default::default();
        Self { support_vectors, starts: vec![0], indices, coefficients, biases }
    }

    /// Adds an output from its `(support vector, coefficient)` terms and its bias.
    pub fn push(&mut self, terms: impl IntoIterator<Item = (usize, f64)>, bias: f64) -> Result<()> {
        let (indices, coefficients): (Vec<usize>, Vec<f64>) = terms.into_iter().unzip();
        check_indices(&indices, self.support_vectors)?;
        if let Some(bad) = coefficients.iter().chain([&bias]).find(|value| !value.is_finite()) {
            return Err(Error::parameter("a coefficient", format!("must be finite, not {bad}")));
        }
        self.indices.extend(indices);
        self.coefficients.extend(coefficients);
        self.starts.push(self.indices.len());
        self.biases.push(bias);
        Ok(())
    }

    /// The length of the list of support vectors.
    pub fn support_vectors(&self) -> usize {
        self.support_vectors
    }

    /// The decision functions, in the order in which they were added.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = Output<'_>> + Clone {
        self.starts.windows(2).zip(&self.biases).map(|(ends, &bias)| Output {
            indices: &self.indices[ends[0]..ends[1]],
            coefficients: &self.coefficients[ends[0]..ends[1]],
            bias,
        })
    }

    /// Writes one sample's decision values, given its kernel value with each support vector.
    pub fn evaluate(&self, kernel_values: &[f64], out: &mut [f64]) -> Result<()> {
        check_length("the list of kernel values", kernel_values.len(), self.support_vectors)?;
        check_length("the list of decision values", out.len(), self.biases.len())?;
        for (out, output) in out.iter_mut().zip(self.outputs()) {
            let terms = output.indices.iter().zip(output.coefficients);
            *out = terms.map(|(&i, beta)| beta * kernel_values[i]).sum::<f64>() + output.bias;
        }
        Ok(())
    }
}

impl Serialize for Expansion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Expansion", 2)?;
        fields.serialize_field("support_vectors", &self.support_vectors)?;
        fields.serialize_field("outputs", &Vec::from_iter(self.outputs()))?;
        fields.end()
    }
}

/// An [`Expansion`] as it was read from a file.
#[derive(Deserialize)]
#[serde(rename = "Expansion", expecting = "an expansion")]
struct Unchecked {
    support_vectors: usize,
    outputs: Vec<UncheckedOutput>,
}

#[derive(Deserialize)]
#[serde(rename = "Output", expecting = "an output of an expansion")]
struct UncheckedOutput {
    indices: Vec<usize>,
    coefficients: Vec<f64>,
    bias: f64,
}

impl TryFrom<Unchecked> for Expansion {
    type Error = Error;

    fn try_from(read: Unchecked) -> Result<Self> {
        let mut expansion = Self::new(read.support_vectors);
        for UncheckedOutput { indices, coefficients, bias } in read.outputs {
            check_length("the list of coefficients", coefficients.len(), indices.len())?;
            expansion.push(indices.into_iter().zip(coefficients), bias)?;
        }
        Ok(expansion)
    }
}
