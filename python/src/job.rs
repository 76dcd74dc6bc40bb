//! Runs Rust code on threads of its own, while the caller's thread listens for Python's signals.

use std::io;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use mercer::{Error, Event, ModelFault, Monitor, Result, Setting, WarningKind, setting};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

const THREAD_NAME: &str = "mercer";
/// How long Ctrl-C may go unnoticed.
const PATIENCE: Duration = Duration::from_millis(50);

/// `mercer._job.Job`.
#[derive(FromPyObject)]
pub struct Job {
    threads: usize,
    hear: Py<PyAny>,
    poll: Py<PyAny>,
}

struct Relay<'a> {
    messages: Sender<(&'static str, String)>,
    is_cancelled: &'a AtomicBool,
}

impl Monitor for Relay<'_> {
    fn event(&self, event: &Event<'_>) -> ControlFlow<()> {
        let message = match event {
            Event::Note(note) => Some(("note", spell(note))),
            Event::Warning(warning) if warning.kind == WarningKind::NotConverged => {
                Some(("not converged", spell(warning)))
            }
            Event::Warning(warning) => Some(("warning", spell(warning))),
            _ => None,
        };
        message.into_iter().for_each(|message| _ = self.messages.send(message));
        match self.is_cancelled.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

impl Job {
    /// Does `work` without the GIL. An exception from a signal or a warning cancels it, and a panic
    /// becomes a `RuntimeError`.
    ///
    /// The threads end with the work, which keeps a forked process from waiting on its parent's.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&dyn Monitor) -> Result<T> + Send,
    ) -> PyResult<T> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads);
        let pool = pool.thread_name(|_| THREAD_NAME.into()).build().map_err(|error| {
            PyRuntimeError::new_err(format!("cannot start the threads: {error}; lower n_jobs"))
        })?;
        let (is_cancelled, mut outcome) = (AtomicBool::new(false), None);
        py.detach(|| {
            let (messages, inbox) = channel();
            let relay = Relay { messages, is_cancelled: &is_cancelled };
            pool.in_place_scope(|scope| {
                let outcome = &mut outcome;
                scope.spawn(move |_| {
                    *outcome = Some(catch_unwind(AssertUnwindSafe(|| work(&relay))));
                });
                loop {
                    let heard = match inbox.recv_timeout(PATIENCE) {
                        Ok(message) => Python::attach(|py| self.hear.call1(py, message).map(drop)),
                        Err(RecvTimeoutError::Timeout) => Python::attach(|py| {
                            py.check_signals()?;
                            self.poll.call0(py).map(drop)
                        }),
                        Err(RecvTimeoutError::Disconnected) => return Ok::<_, PyErr>(()),
                    };
                    heard.inspect_err(|_| is_cancelled.store(true, Ordering::Relaxed))?;
                }
            })
        })?;
        match outcome.expect("the scope waits for the work") {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) => Err(exception(&error)),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown");
                Err(PyRuntimeError::new_err(format!("a bug in Mercer; please report it: {cause}")))
            }
        }
    }
}

fn exception(error: &Error) -> PyErr {
    let message = spell(error);
    let kind = match error {
        Error::File(error) => error.io_kind(),
        Error::Write(error) | Error::Model { fault: ModelFault::Unreadable(error), .. } => {
            Some(error.kind())
        }
        _ => None,
    };
    match kind {
        Some(kind) => io::Error::new(kind, message).into(),
        None => PyValueError::new_err(message),
    }
}

/// The settings that are parameters under their own names.
const PARAMETERS: &str = "alphabet background blacklist categorical_column class_weight \
    count_from cut encoding epsilon exclude genome grid groups id_column idf ignore_column \
    keep_column kernel label_column language loss metric min_df mode multiclass nested nu numbers \
    per_peak primers probability recipe region repeats sequence_column stem step target_precision \
    text_column tf top top_terms width";

/// The parameter of a setting that Python names otherwise.
fn renamed(setting: Setting) -> Option<&'static str> {
    match setting {
        setting::C => Some("C"),
        setting::CHAR_NGRAMS => Some("char_ngram_range"),
        setting::CLASS => Some("label"),
        setting::NGRAMS => Some("ngram_range"),
        setting::STOP_WORDS => Some("drop_stop_words"),
        setting::TOLERANCE => Some("tol"),
        _ => None,
    }
}

/// Settings and their values, under Python's names.
pub fn parameters(options: Vec<(Setting, String)>) -> Vec<(String, String)> {
    let name = |setting| renamed(setting).map_or_else(|| setting.name(), String::from);
    options.into_iter().map(|(setting, value)| (name(setting), value)).collect()
}

/// A message of the library, with a parameter for each setting that it names. A setting that Python
/// lacks is given as the command's option.
pub fn spell(message: impl ToString) -> String {
    setting::spell(&message.to_string(), |setting, value| {
        let name = match renamed(setting) {
            Some(name) => name.into(),
            _ if setting == setting::COLUMN => {
                let pairs = value
                    .iter()
                    .flat_map(|all| all.split(','))
                    .filter_map(|own| own.split_once('='));
                let pairs =
                    Vec::from_iter(pairs.map(|(role, column)| format!("{role:?}: {column:?}")));
                return format!("`columns={{{}}}`", pairs.join(", "));
            }
            _ if PARAMETERS.split(' ').any(|name| name == setting.name()) => setting.name(),
            _ => return format!("the command's `{}`", mercer_args::option(setting, value)),
        };
        match value {
            None => format!("`{name}`"),
            Some(value) if value.parse::<f64>().is_ok() => format!("`{name}={value}`"),
            Some(value) => format!("`{name}={value:?}`"),
        }
    })
}

/// A job's panic is raised as an exception, so it need not be printed too.
pub fn hush_panics() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        let is_in_job = std::thread::current().name() == Some(THREAD_NAME);
        if !is_in_job || std::env::var_os("RUST_BACKTRACE").is_some() {
            print(info);
        }
    }));
}

/// Panics inside a job, for the test of what a user would then see.
#[pyfunction]
pub fn panic(py: Python<'_>, job: Job) -> PyResult<()> {
    job.run(py, |_| rayon::join(|| Ok(()), || panic!("on purpose")).0)
}

/// Parses a setting that may be absent.
pub fn parse<T: std::str::FromStr<Err: std::fmt::Display>>(
    text: &Option<String>,
) -> Result<Option<T>> {
    let parsed = text.as_deref().map(str::parse).transpose();
    parsed.map_err(|error: T::Err| Error::Usage(error.to_string()))
}
