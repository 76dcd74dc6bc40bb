//! The findings as a page.

use std::collections::{HashMap, HashSet};

use bytesize::ByteSize;
use mercer::cache::{PolicyKind, Record, State, Trace};
use mercer::{CacheFindings, Result};
use mercer_report::{Axis, Chart, Plot, Report, Section, Table};

use super::summary::{Row, Summary, size_flag};

/// The budgets at which a policy is replayed for its curve. LRU's has many more, from one pass.
const POINTS: usize = 19;
const LRU_POINTS: usize = 241;

pub fn draw(findings: &CacheFindings, summary: &Summary) -> Result<Report> {
    let advice = &summary.recommendation;
    let mut policies = Vec::from_iter(findings.trials().iter().map(|trial| trial.policy));
    let mut seen = HashSet::from([PolicyKind::NONE.name(), PolicyKind::LRU.name()]);
    policies.retain(|policy| seen.insert(policy.name()));
    let mut curves = Section::new(
        "Miss curves",
        "The kernel values that are computed at each size of the cache; lower is better. Belady's \
         rule knows the future, so no policy gets under its curve. Where all the curves meet, more \
         memory gains nothing.",
    );
    let mut pattern = Section::new(
        "Access pattern",
        "Each dot is a request, coloured by where the row's variable then was. Rows are numbered \
         in order of first use, so the upper edge is rows that no cache could have had, and the \
         dots below it are rows that come back. Shrinking shortens the rows, so that more fit.",
    );
    let mut trials = Section::new(
        "Trials",
        "Gap closed is how far a policy gets from LRU towards the bound, in entries. Seconds are the \
         median of the runs, and their range. Bookkeeping is the cache's own share of that time.",
    );
    for trace in findings.traces() {
        let mode = if trace.shrinking() { "with shrinking" } else { "without shrinking" };
        curves = miss_curves(trace, &policies, mode)?.into_iter().fold(curves, Section::plot);
        pattern = pattern.plot(accesses(trace, mode));
        let rows = summary.trials.iter().filter(|row| row.shrinking == trace.shrinking());
        trials = trials.table(rows.fold(table(mode), |table, row| table.row(cells(row))));
    }
    if let Some(trace) = findings.traces().iter().find(|trace| trace.shrinking()) {
        pattern = pattern.plot(lengths(trace));
    }
    let report = Report::new("Kernel cache")
        .subtitle(format!("Recommendation: {}", advice.text))
        .headline("Policy", advice.policy)
        .headline("Cache size", size_flag(advice.cache_size))
        .headline("Shrinking", if advice.shrinking { "on" } else { "off" })
        .headline("Whole Gram matrix", size(summary.gram_bytes))
        .section(curves)
        .section(pattern)
        .section(trials)
        .setting("samples", summary.samples.to_string())
        .setting("binary problems", summary.problems.to_string());
    Ok(summary.kernel.iter().fold(report, |report, kernel| report.setting("kernel", kernel)))
}

/// A chart for every three policies, each beside LRU and the bound.
fn miss_curves(trace: &Trace, policies: &[PolicyKind], mode: &str) -> Result<Vec<Plot>> {
    let (lru, least) = (trace.miss_curve(), trace.least_budget().max(1) as f64);
    let ratio = 2.0 * lru.enough().max(1) as f64 / least;
    let curve = |count: usize, entries: &dyn Fn(u64) -> Result<u64>| {
        let point = |at: usize| {
            let budget = (least * ratio.powf(at as f64 / (count - 1) as f64)).ceil();
            Ok((budget / 1e6, entries(budget as u64)? as f64 / 1e6))
        };
        (0..count).map(point).collect::<Result<Vec<_>>>()
    };
    let y = Axis::linear("entries computed, millions")
        .range(0.0, 1.05e-6 * lru.entries(0).max(1) as f64);
    let frame = Chart::new(format!("Entries computed, {mode}"), Axis::log("cache size, MB"), y)
        .line("lru", curve(LRU_POINTS, &|budget| Ok(lru.entries(budget)))?)
        .line("belady", curve(POINTS, &|budget| Ok(trace.bound(budget)?.entries))?);
    let mut plots = Vec::new();
    for some in policies.chunks(3).chain(policies.is_empty().then_some(policies)) {
        let mut chart = frame.clone();
        for policy in some {
            let replay = |budget| Ok(trace.replay(policy.make(), budget)?.entries);
            chart = chart.line(policy.name(), curve(POINTS, &replay)?);
        }
        plots.push(chart.draw());
    }
    Ok(plots)
}

fn accesses(trace: &Trace, mode: &str) -> Plot {
    let states = [("at zero", State::Zero), ("free", State::Free), ("at C", State::Bound)];
    let (mut ranks, mut dots) = (HashMap::new(), states.map(|_| Vec::new()));
    let requests = trace.records().iter().filter_map(|record| match *record {
        Record::Request { row, hint } => Some((row, hint.state)),
        _ => None,
    });
    for (time, (row, state)) in requests.enumerate() {
        let next = ranks.len() as f64;
        let dot = (time as f64, *ranks.entry(row).or_insert(next));
        dots[states.iter().position(|&(_, own)| own == state).unwrap_or(0)].push(dot);
    }
    let (x, y) = (Axis::linear("request"), Axis::linear("row, by first use"));
    let chart = Chart::new(format!("Requests, {mode}"), x, y);
    let series = states.into_iter().zip(dots);
    series.fold(chart, |chart, ((name, _), dots)| chart.scatter(name, dots)).draw()
}

fn lengths(trace: &Trace) -> Plot {
    let (mut time, mut now, mut steps) = (0.0, None, Vec::<(f64, f64)>::new());
    for record in trace.records() {
        match *record {
            Record::Request { .. } => time += 1.0,
            Record::Clear { length, .. } | Record::Shorten { length } => {
                let before = now.replace(length as f64);
                steps.extend(before.into_iter().chain(now).map(|length| (time, length)));
            }
            _ => {}
        }
    }
    steps.extend(now.map(|length| (time, length)));
    let longest = steps.iter().fold(1.0, |longest, step| step.1.max(longest));
    let y = Axis::linear("entries in a row").range(0.0, 1.05 * longest);
    Chart::new("Row length, with shrinking", Axis::linear("request"), y).line("", steps).draw()
}

fn table(mode: &str) -> Table {
    let headers = "cache size,policy,hit rate,rows,entries,peak,over bound,gap closed,seconds,range,bookkeeping";
    Table::new(format!("Trials {mode}"), headers.split(','))
}

fn cells(row: &Row) -> [String; 11] {
    let percent =
        |share: Option<f64>| share.map_or(String::new(), |share| format!("{:.1}%", 100.0 * share));
    let range = row.seconds_min.zip(row.seconds_max);
    [
        format!("{} ({})", size(row.cache_size), percent(Some(row.share))),
        row.policy.into(),
        percent(row.hit_rate),
        row.rows.to_string(),
        row.entries.to_string(),
        size(row.peak_bytes),
        percent(Some(row.over_bound)),
        percent(row.gap_closed),
        row.seconds.map_or(String::new(), |seconds| format!("{seconds:.3}")),
        range.map_or(String::new(), |(least, most)| format!("{least:.3}–{most:.3}")),
        percent(row.bookkeeping),
    ]
}

fn size(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}
