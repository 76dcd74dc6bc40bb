//! For other programs: kernel matrices, feature vectors, and smaller or LIBSVM models.

mod exporter;
mod features;
mod libsvm;
mod options;
mod planes;
mod reduce;

use mercer_io::svm_model::SvmModel;
use sprs::CsMat;

use self::features::Records;
use self::libsvm::{to_libsvm, vectors};
use crate::warnings::WarningCollector;
use crate::{Dataset, Labels, Model, Monitor, Result};

pub use exporter::Exporter;
pub use features::Features;
pub use reduce::{Agreement, Reduction};

impl Model {
    /// Each record's feature vector under this model's kernel, in the columns of its vocabulary,
    /// or else those that occur in the support vectors. They are thus the same for any records.
    pub fn features(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Features> {
        data.labels().map_or(Ok(()), |labels| labels.check_sides(self.classes()))?;
        WarningCollector::run(data, monitor, |monitor| {
            // Values, and the labels beside one class, go by their own numbers.
            let own = data.labels().filter(|_| !self.task.is_classification());
            let classes = own.map_or(self.classes(), Labels::classes);
            Features::new(&self.kernel, data, Records::New, classes, monitor)
        })
    }

    /// A model that rests on at most `vectors` of the support vectors, and so predicts faster.
    /// [`ReducedSet`](mercer_solver::ReducedSet) has the method. It has no [`training`](Self::training).
    /// A linear model of documents is only [summed](Self::is_summed), if it is not so already.
    ///
    /// ```
    /// use mercer::{Silent, Source, Trainer};
    ///
    /// # let heart = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/heart_scale");
    /// let full = Trainer::new().fit(&Source::files([heart]).read(&Silent)?, &Silent)?;
    /// let reduction = full.reduce(40, &Silent)?;
    /// assert_eq!(reduction.model.expansion().support_vectors(), 40);
    /// let agreement = reduction.agreement_on(&Source::files([heart]), &Silent)?;
    /// assert!(agreement.same_labels.unwrap() > 0.9);
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn reduce(&self, vectors: usize, monitor: &dyn Monitor) -> Result<Reduction<'_>> {
        Reduction::new(self, vectors, monitor)
    }

    /// The model as `svm-predict` reads it, or all the reasons why that format cannot hold it.
    /// A linear model of documents becomes one of their [`features`](Self::features).
    ///
    /// ```
    /// use mercer::{Silent, Source, Trainer};
    ///
    /// # let heart = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/heart_scale");
    /// let model = Trainer::new().fit(&Source::files([heart]).read(&Silent)?, &Silent)?;
    /// let mut text = Vec::new();
    /// model.to_libsvm()?.write(&mut text)?;
    /// assert!(text.starts_with(b"svm_type c_svc\nkernel_type rbf\n"));
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn to_libsvm(&self) -> Result<SvmModel> {
        to_libsvm(self)
    }

    /// A row for each support vector of the [`expansion`](Self::expansion), if the model takes
    /// vectors and neither scales nor codes them. Column 0 is feature 1.
    pub fn vectors(&self) -> Option<CsMat<f64>> {
        vectors(self)
    }
}
