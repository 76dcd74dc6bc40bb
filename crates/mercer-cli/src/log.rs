//! The log and the progress bar, on standard error.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr, stdout};
use std::ops::ControlFlow;
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use mercer::{Event, Monitor};
use mercer_args::spell;

use crate::outputs::Target;

/// A job that is shorter than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);
const STEPS: u64 = 1000;

pub struct Log {
    quiet: bool,
    /// When a bar may first be shown; never, if nobody is watching.
    bar_from: Option<Instant>,
    bar: OnceLock<ProgressBar>,
    warnings: Mutex<Vec<String>>,
}

impl Log {
    pub fn new(quiet: bool) -> Self {
        let bar_from = (!quiet && stderr().is_terminal()).then(|| Instant::now() + PATIENCE);
        Self { quiet, bar_from, bar: OnceLock::new(), warnings: Mutex::default() }
    }

    /// The warnings so far, for a page to repeat.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().map(|all| all.clone()).unwrap_or_default()
    }

    /// A bar would be drawn over results that stream to the same terminal.
    pub fn make_way_for(&self, output: &Target) {
        if output.is_stdout() && stdout().is_terminal() {
            self.bar.get_or_init(ProgressBar::hidden);
        }
    }

    pub fn note(&self, note: impl Display) {
        if !self.quiet {
            self.line(note);
        }
    }

    pub fn warn(&self, warning: impl Display) {
        self.line(format_args!("warning: {warning}"));
        if let Ok(mut all) = self.warnings.lock() {
            all.push(warning.to_string());
        }
    }

    /// Takes the bar off the screen, before results are printed.
    pub fn clear(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }

    pub fn line(&self, line: impl Display) {
        // A log that cannot be written is no reason to stop.
        let line = spell(line) + "\n";
        let write = || drop(stderr().write_all(line.as_bytes()));
        match self.bar.get() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

/// A bar that appears on time, however long the job takes to report again.
fn bar_shown_from(from: Instant) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed}");
    let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden())
        .with_style(style.expect("the template is valid"));
    let shown = bar.clone();
    // A thread that cannot start costs only the bar.
    drop(thread::Builder::new().spawn(move || {
        thread::sleep(from.saturating_duration_since(Instant::now()));
        shown.set_draw_target(ProgressDrawTarget::stderr());
        while !shown.is_finished() {
            shown.tick();
            thread::sleep(PATIENCE);
        }
    }));
    bar
}

impl Monitor for Log {
    fn event(&self, event: &Event<'_>) -> ControlFlow<()> {
        match event {
            Event::Progress(progress) if let Some(from) = self.bar_from => {
                let bar = self.bar.get_or_init(|| bar_shown_from(from));
                bar.set_message(progress.stage.to_owned());
                bar.set_position((progress.fraction * STEPS as f64) as u64);
            }
            Event::Note(note) => self.note(note),
            Event::Warning(warning) => self.warn(warning),
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
