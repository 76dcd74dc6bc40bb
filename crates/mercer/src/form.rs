//! From what a user has said of the problem, to a formulation.

use mercer_solver::{Formulation, Task};

use crate::kernel::Term;
use crate::{Error, KernelSpec, Result, Trainer};

/// What a user has said of the formulation, besides its task.
#[derive(Clone, Debug, Default)]
pub(crate) struct Form {
    /// Names of [`Formulation::PARAMETERS`], with their values.
    parameters: Vec<(&'static str, f64)>,
    pub hard_margin: bool,
    pub no_bias: bool,
}

impl Form {
    pub fn set(&mut self, name: &'static str, value: f64) {
        self.parameters.retain(|&(own, _)| own != name);
        self.parameters.push((name, value));
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.parameters.iter().find(|&&(own, _)| own == name).map(|&(_, value)| value)
    }

    pub fn has_penalty(&self) -> bool {
        self.get("C").or(self.get("lambda")).is_some()
    }

    /// Cut off at `d`, the full filter is strongly indefinite, and only `Σβ = 0` hides that.
    pub fn check_kernel(&self, spec: &KernelSpec) -> Result<()> {
        let is_full = |term: &Term| {
            term.values.get("filter").is_some_and(|filter| filter.eq_ignore_ascii_case("full"))
        };
        if self.no_bias && spec.terms.iter().any(is_full) {
            return Err(Error::usage(
                "--no-bias does not apply to gkm with filter=full, whose matrix has large negative \
                 eigenvalues that only the bias hides; keep the bias, or use the default filter",
            ));
        }
        Ok(())
    }
}

/// The flag that sets a parameter.
pub(crate) fn flag(name: &str) -> String {
    format!("{}{name}", if name == "C" { "-" } else { "--" })
}

/// The refusal of an `option` that sets a parameter which this formulation lacks.
pub(crate) fn misfit(option: &str, name: &str, formulation: Formulation) -> Error {
    let tasks = match name {
        "nu" => "nu-svc, nu-svr or one-class",
        "epsilon" => "svr",
        _ => "svc, svr or nu-svr",
    };
    Error::usage(match formulation {
        Formulation::HardMargin => format!("{option} does not apply with --hard-margin"),
        _ => format!(
            "{option} does not apply to --task {}; it is for --task {tasks}",
            formulation.task()
        ),
    })
}

impl Trainer {
    /// Sets what is learnt. The default is [`Task::Svc`].
    ///
    /// For regression, the records' labels must be numbers. A one-class model learns from all the
    /// records, whatever their labels, unless one class is [positive](Self::positive_label). It then
    /// learns from that alone, and cross-validation is judged by how well it refuses the others.
    /// Its probabilities and its threshold need those others too.
    pub fn task(mut self, task: Task) -> Self {
        self.choice.task = Some(task);
        self
    }

    /// The ν of `nu-svc`, `nu-svr` and `one-class`: the most that the share of training errors can
    /// be, and the least for that of the support vectors. The default is 0.5.
    pub fn nu(mut self, nu: f64) -> Self {
        self.form.set("nu", nu);
        self
    }

    /// The largest error that costs nothing in `svr`, in the targets' units. The default is a
    /// tenth of their standard deviation; beside a given C it is LIBSVM's 0.1, if that is not wider
    /// than the deviation.
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.form.set("epsilon", epsilon);
        self
    }

    /// Minimises `λ‖w‖²` plus the mean loss, in place of setting [`c`](Self::c). A problem of `n`
    /// records then has `C = 1/(2λn)`.
    pub fn lambda(mut self, lambda: f64) -> Self {
        self.form.set("lambda", lambda);
        self
    }

    /// Whether `svc` allows no record inside the margin. Training then fails if no plane separates
    /// the classes.
    pub fn hard_margin(mut self, hard_margin: bool) -> Self {
        self.form.hard_margin = hard_margin;
        self
    }

    /// Whether the decision function of `svc` or `svr` has a constant term, as it does by default.
    pub fn bias(mut self, bias: bool) -> Self {
        self.form.no_bias = !bias;
        self
    }

    /// The formulation that is set, or the refusal of a setting that does not apply to it. Where C
    /// is not set, it is given as 1.
    pub fn formulation(&self) -> Result<Formulation> {
        let (task, form) = (self.choice.task.unwrap_or_default(), &self.form);
        let (for_classes, judging) = (!task.is_classification(), &self.judging);
        let has_weights = self.has_class_weights();
        let misfits = [
            ("--hard-margin", form.hard_margin && task != Task::Svc),
            ("--class-weight", for_classes && has_weights),
            ("--multiclass", for_classes && self.strategy.is_some()),
            ("--probability", task.is_regression() && judging.probability),
            ("--target-precision", task.is_regression() && judging.target_precision.is_some()),
            ("--cut", task.is_regression() && judging.cut.is_some()),
            ("--positive-label", task.is_regression() && self.positive_label.is_some()),
        ];
        if let Some((option, _)) = misfits.into_iter().find(|&(_, is_given)| is_given) {
            return Err(Error::usage(format!("{option} does not apply to --task {task}")));
        }
        let mut formulation = match form.hard_margin {
            true if has_weights => {
                return Err(misfit("--class-weight", "", Formulation::HardMargin));
            }
            true => Formulation::HardMargin,
            false => Formulation::new(task),
        };
        for &(name, value) in &form.parameters {
            let refusal = || misfit(&flag(name), name, formulation);
            formulation = formulation.with(name, value).ok_or_else(refusal)?;
        }
        if form.get("C").and(form.get("lambda")).is_some() {
            return Err(Error::usage("-C and --lambda both set the cost; drop one"));
        }
        if judging.cut.is_some_and(|cut| !cut.is_finite()) {
            return Err(Error::usage("--cut must be a finite number"));
        }
        self.choice.spec.iter().try_for_each(|spec| form.check_kernel(spec))?;
        match (form.no_bias, formulation.without_bias()) {
            (false, _) => Ok(formulation),
            (true, Some(homogeneous)) => Ok(homogeneous),
            (true, None) => Err(Error::usage(
                "--no-bias applies only to --task svc with a soft margin, and to --task svr",
            )),
        }
    }
}
