//! One progress bar, and each kind of warning once, for many runs of the solver.

use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use mercer_gram::{Event, Monitor, Result, WarningKind};

/// Stands between the solver and the caller's monitor. Work is counted in fits of one point on one
/// fold. The solver's notes are dropped.
pub(crate) struct Relay<'a> {
    monitor: &'a dyn Monitor,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    stage: String,
    total: usize,
    done: usize,
    /// The fits that the solver is working on.
    running: usize,
    shown: f64,
    warned: Vec<WarningKind>,
}

impl<'a> Relay<'a> {
    pub fn new(monitor: &'a dyn Monitor) -> Self {
        Self { monitor, state: Mutex::default() }
    }

    /// Starts a bar of so many fits.
    pub fn begin(&self, stage: String, total: usize) -> Result<()> {
        let warned = std::mem::take(&mut self.state().warned);
        *self.state() = State { stage, total, warned, ..State::default() };
        self.check_cancelled()
    }

    /// Counts the running fits as done, and starts so many more.
    pub fn next(&self, fits: usize) -> Result<()> {
        let mut state = self.state();
        (state.done, state.running) = (state.done + state.running, fits);
        drop(state);
        self.check_cancelled()
    }

    /// Gives the monitor a chance to cancel.
    pub fn check_cancelled(&self) -> Result<()> {
        self.report(Event::progress("", 0.0))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Monitor for Relay<'_> {
    fn event(&self, event: &Event<'_>) -> ControlFlow<()> {
        let mut state = self.state();
        match event {
            Event::Progress(progress) => {
                // The solver's other stages only prepare.
                let within = if progress.stage == "solving" { progress.fraction } else { 0.0 };
                let done = state.done as f64 + within * state.running as f64;
                state.shown = state.shown.max(done / state.total.max(1) as f64).min(1.0);
                self.monitor.event(&Event::progress(&state.stage, state.shown))
            }
            Event::Warning(warning) if !state.warned.contains(&warning.kind) => {
                state.warned.push(warning.kind);
                self.monitor.event(event)
            }
            _ => ControlFlow::Continue(()),
        }
    }
}
