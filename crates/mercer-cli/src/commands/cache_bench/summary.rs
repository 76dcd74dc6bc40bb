//! The findings as a table, as JSON and in words.

use std::io;

use bytesize::{GB, KB, MB};
use mercer::cache::{PolicyKind, Record, Statistics, Trace};
use mercer::{Budget, CacheFindings, Engine, Recommendation, Trial};
use serde::Serialize;

use crate::commands::figures::write_figures;
use crate::outputs::Tables;

#[derive(Serialize)]
pub struct Summary {
    pub kernel: Option<String>,
    solver: Option<String>,
    pub samples: usize,
    pub problems: usize,
    pub gram_bytes: u64,
    runs: Vec<Run>,
    pub trials: Vec<Row>,
    /// The times of training with no option for the solver.
    plain_seconds: Vec<f64>,
    pub recommendation: Advice,
}

#[derive(Serialize)]
struct Run {
    shrinking: bool,
    requests: usize,
    enough_bytes: u64,
}

#[derive(Default, Serialize)]
pub struct Row {
    pub shrinking: bool,
    pub cache_size: u64,
    pub share: f64,
    pub policy: &'static str,
    pub hit_rate: Option<f64>,
    pub rows: u64,
    pub entries: u64,
    pub peak_bytes: u64,
    pub over_bound: f64,
    pub gap_closed: Option<f64>,
    pub seconds: Option<f64>,
    pub seconds_min: Option<f64>,
    pub seconds_max: Option<f64>,
    repeats: usize,
    pub bookkeeping: Option<f64>,
}

#[derive(Serialize)]
pub struct Advice {
    pub policy: &'static str,
    pub cache_size: u64,
    pub shrinking: bool,
    plain_is_quicker: bool,
    pub text: String,
}

impl Summary {
    pub fn new(findings: &CacheFindings) -> Self {
        let (first, advice) = (&findings.traces()[0], findings.recommendation());
        let later = first.records().iter().filter(|one| matches!(one, Record::Problem { .. }));
        let (samples, problems) = (first.samples(), 1 + later.count());
        let (gram_bytes, mut trials) = (Budget::Share(1.0).bytes(samples), Vec::new());
        let are_rivals = |a: &Trial, b: &Trial| (a.shrinking, a.budget) == (b.shrinking, b.budget);
        for rivals in findings.trials().chunk_by(are_rivals) {
            trials.extend(rivals.iter().map(|trial| Row::new(trial, gram_bytes)));
            trials.push(Row::of_bound(&rivals[0], gram_bytes));
        }
        let run = |(trace, &enough_bytes): (&Trace, &u64)| Run {
            shrinking: trace.shrinking(),
            requests: trace.requests(),
            enough_bytes,
        };
        Self {
            kernel: findings.kernel().map(ToString::to_string),
            solver: findings.engine().map(|engine| engine.to_string()),
            samples,
            problems,
            gram_bytes,
            runs: findings.traces().iter().zip(findings.enough()).map(run).collect(),
            trials,
            plain_seconds: findings.plain().seconds().into(),
            recommendation: Advice {
                policy: advice.trial.policy.name(),
                cache_size: advice.cache_size,
                shrinking: advice.trial.shrinking,
                plain_is_quicker: advice.plain_is_quicker,
                text: in_words(advice, findings, problems),
            },
        }
    }

    pub fn write_table(&self, mut table: Tables) -> io::Result<()> {
        let columns = "shrinking cache_size share policy hit_rate rows entries peak_bytes over_bound \
                       gap_closed seconds seconds_min seconds_max bookkeeping";
        table.row(columns.split(' '))?;
        for row in &self.trials {
            table.text(if row.shrinking { "on" } else { "off" })?;
            table.text(&row.cache_size.to_string())?.rounded(row.share, 6)?.text(row.policy)?;
            table.rounded(row.hit_rate.unwrap_or(0.0), 4)?;
            for count in [row.rows, row.entries, row.peak_bytes] {
                table.text(&count.to_string())?;
            }
            let times = [row.seconds, row.seconds_min, row.seconds_max, row.bookkeeping];
            write_figures(&mut table, "", [Some(row.over_bound), row.gap_closed])?;
            write_figures(&mut table, "", times)?;
            table.end_row()?;
        }
        writeln!(table.into_inner(), "\nRecommendation: {}", self.recommendation.text)
    }
}

impl Row {
    fn new(trial: &Trial, gram_bytes: u64) -> Self {
        let seconds = trial.times.seconds();
        Self {
            over_bound: trial.over_bound(),
            gap_closed: trial.gap_closed(),
            seconds: trial.times.median(),
            seconds_min: seconds.first().copied(),
            seconds_max: seconds.last().copied(),
            repeats: seconds.len(),
            bookkeeping: trial.bookkeeping(),
            ..Self::counts(trial, trial.policy.name(), trial.statistics, gram_bytes)
        }
    }

    fn of_bound(trial: &Trial, gram_bytes: u64) -> Self {
        let gap_closed = trial.gap_closed().map(|_| 1.0);
        Self { gap_closed, ..Self::counts(trial, "belady", trial.bound, gram_bytes) }
    }

    fn counts(trial: &Trial, policy: &'static str, counts: Statistics, gram_bytes: u64) -> Self {
        Self {
            shrinking: trial.shrinking,
            cache_size: trial.budget,
            share: trial.budget as f64 / gram_bytes.max(1) as f64,
            policy,
            hit_rate: counts.hit_rate(),
            rows: counts.misses,
            entries: counts.entries,
            peak_bytes: counts.peak_bytes,
            ..Self::default()
        }
    }
}

fn in_words(advice: Recommendation<'_>, findings: &CacheFindings, problems: usize) -> String {
    let Trial { policy, shrinking, statistics, ref times, .. } = *advice.trial;
    let is_cached = policy != PolicyKind::NONE;
    let solver = if findings.engine() == Some(Engine::Block) { "--solver block " } else { "" };
    let mut flags = format!("{solver}--cache-policy {policy}");
    if is_cached {
        flags += &format!(" --cache-size {}", size_flag(advice.cache_size));
    }
    if !shrinking {
        flags += " --no-shrinking";
    }
    let each = if is_cached && problems > 1 { ", with that size for each thread" } else { "" };
    let hits = 100.0 * statistics.hit_rate().unwrap_or(0.0);
    let has_hits = findings.trials().iter().any(|trial| trial.statistics.hits > 0);
    let reason = match (times.median(), is_cached) {
        _ if !has_hits => "but no cache that was tried kept a row until it was needed again: try a larger --cache-size and other policies".into(),
        (Some(seconds), true) => format!("{seconds:.4} s, hit rate {hits:.1}%"),
        (Some(seconds), false) => format!("{seconds:.4} s; no cache that was tried is quicker"),
        (None, true) => format!("hit rate {hits:.1}%; judged by counts, as nothing was timed"),
        (None, false) => "no cache that was tried saves 5% of the entries".into(),
    };
    let what = if is_cached { "" } else { "no cache at all, " };
    let choice = format!("{what}{flags}{each} ({reason})");
    match findings.plain().median() {
        Some(plain) if advice.plain_is_quicker => format!(
            "give no cache option, as training as it is takes only {plain:.4} s. The best of these \
             trials is {choice}."
        ),
        Some(plain) => format!("{choice}. With no cache option, training takes {plain:.4} s."),
        None => format!("{choice}."),
    }
}

/// A size as `--cache-size` takes it, rounded up to two or three digits.
pub fn size_flag(bytes: u64) -> String {
    let units = [("GB", GB), ("MB", MB), ("kB", KB)];
    let (name, unit) = units.into_iter().find(|(_, unit)| bytes >= 10 * unit).unwrap_or(("B", 1));
    format!("{}{name}", bytes.div_ceil(unit))
}
