//! The terms and the loss that documents get, unless the user says otherwise.

use mercer_text::{Recipe, TermFrequency, Vectorizer};

use super::{KernelSettings, KernelSpec, VectorValues};
use crate::{Dataset, Kind, Loss, Result};

impl KernelSettings {
    /// How a kernel reads documents. This is the one place that says so.
    pub(super) fn vectorizer(&self, spec: &KernelSpec) -> Result<Vectorizer> {
        let mut usual = Vectorizer::of(self.recipe(spec));
        if spec.kernels().all(|kernel| kernel.values() == VectorValues::Counts) {
            usual = usual.term_frequency(TermFrequency::Raw).idf(false);
        }
        self.text.vectorizer(usual, spec, spec.view()?)
    }

    /// Other kernels than the linear one keep the documents, and take time for each pair of them, so
    /// they get the few terms of the plain recipe. So does a user who spells the terms out.
    pub fn recipe(&self, spec: &KernelSpec) -> Recipe {
        let is_open = spec.is_linear() && !self.text.spells_terms();
        self.text.recipe.unwrap_or(if is_open { Recipe::Rich } else { Recipe::Plain })
    }

    /// Whether the records have documents that are read by the rich recipe.
    pub fn is_rich(&self, data: &Dataset) -> bool {
        let is_rich = |spec| self.recipe(&spec) == Recipe::Rich;
        data.has(Kind::Documents) && self.spec_or_default(Kind::Documents).is_ok_and(is_rich)
    }

    /// The loss that suits classes of such records.
    pub fn usual_loss(&self, data: &Dataset) -> Loss {
        if self.is_rich(data) { Loss::Squared } else { Loss::Hinge }
    }
}
