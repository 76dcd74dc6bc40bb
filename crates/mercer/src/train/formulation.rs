//! From what a user has said of the problem, to a formulation.

use std::fmt::Display;

use mercer_gram::setting::{BIAS, HARD_MARGIN, TASK};

use crate::kernel::NamedKernel;
use crate::{Error, Formulation, KernelSpec, Loss, Result, Setting, Task};

/// What a user has said of the formulation.
#[derive(Clone, Debug, Default)]
pub(crate) struct FormulationOptions {
    pub task: Option<Task>,
    /// Names of [`Formulation::PARAMETERS`], with their values.
    pub parameters: Vec<(&'static str, f64)>,
    pub loss: Option<Loss>,
    pub hard_margin: bool,
    pub no_bias: bool,
    /// The parameters that are those of the first of several columns of numbers. Each other
    /// column's follow its own standard deviation, which no option can say.
    pub of_first_column: Vec<&'static str>,
}

impl FormulationOptions {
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

    pub fn check_kernel(&self, spec: &KernelSpec) -> Result<()> {
        match spec.kernels().find_map(NamedKernel::need_of_bias).filter(|_| self.no_bias) {
            Some(reason) => Err(Error::usage(format!("{BIAS} does not apply to {reason}"))),
            None => Ok(()),
        }
    }
}

/// The setting of one of [`Formulation::PARAMETERS`].
pub(crate) fn setting_of(name: &str) -> Setting {
    Setting::named(name).expect("each parameter is a setting")
}

/// The refusal of a `setting` that sets a parameter which this formulation lacks.
pub(crate) fn misfit(setting: impl Display, name: &str, formulation: Formulation) -> Error {
    let (first, others) = match name {
        "nu" => (Task::NuSvc, ", nu-svr or one-class"),
        "epsilon" => (Task::Svr, ""),
        "loss" => (Task::Svc, " or svr"),
        _ => (Task::Svc, ", svr or nu-svr"),
    };
    Error::usage(match formulation {
        Formulation::HardMargin => format!("{setting} does not apply with {HARD_MARGIN}"),
        _ => format!(
            "{setting} does not apply to {}; it is for {}{others}",
            TASK.to(formulation.task()),
            TASK.to(first)
        ),
    })
}
