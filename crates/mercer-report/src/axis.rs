//! Axes, and where they put values and ticks.

use crate::number::{self, is_drawable};

/// An axis of a [`Chart`](crate::Chart). Unless it is given a range, it spans the data.
#[derive(Clone, Debug)]
#[must_use]
pub struct Axis {
    pub(crate) label: String,
    log: bool,
    range: Option<(f64, f64)>,
    unit: &'static str,
}

impl Axis {
    /// An axis with even steps.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), log: false, range: None, unit: "" }
    }

    /// A logarithmic axis. It has no place for zero or less.
    pub fn log(label: impl Into<String>) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    /// Fixes the ends, if the axis has a place for both. What lies beyond them is cut off.
    pub fn range(self, low: f64, high: f64) -> Self {
        let range = (self.holds(low) && self.holds(high)).then_some((low.min(high), low.max(high)));
        Self { range, ..self }
    }

    /// Writes `%` after each tick.
    pub fn percent(self) -> Self {
        Self { unit: "%", ..self }
    }

    pub(crate) fn holds(&self, value: f64) -> bool {
        is_drawable(value) && (!self.log || value >= 1e-300)
    }

    /// The scale for `values`, which puts the low end at pixel 0 and the high end at 1.
    pub(crate) fn fit(&self, values: impl IntoIterator<Item = f64>) -> Scale {
        let data = || number::extent(values.into_iter().filter(|&value| self.holds(value)));
        let warp = |value: f64| if self.log { value.log10() } else { value };
        let (low, high) = self.range.or_else(data).map_or((0.0, 1.0), |(a, b)| (warp(a), warp(b)));
        let size = low.abs().max(high.abs()).max(if self.log { 1.0 } else { 1e-280 });
        let pad = match self.range {
            _ if high - low <= 1e-9 * size && (self.log || size == 1e-280) => 1.0,
            _ if high - low <= 1e-9 * size => size / 2.0,
            Some(_) => 0.0,
            None => 0.04 * (high - low),
        };
        let Self { log, unit, .. } = *self;
        Scale { low: low - pad, high: high + pad, from: 0.0, to: 1.0, log, unit }
    }
}

/// A map from values to pixels.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// The ends, as logarithms if `log`.
    pub low: f64,
    pub high: f64,
    pub from: f64,
    pub to: f64,
    log: bool,
    unit: &'static str,
}

impl Scale {
    pub fn onto(self, from: f64, to: f64) -> Self {
        Self { from, to, ..self }
    }

    pub fn length(&self) -> f64 {
        (self.to - self.from).abs()
    }

    pub fn middle(&self) -> f64 {
        (self.from + self.to) / 2.0
    }

    pub fn pixel(&self, value: f64) -> f64 {
        let value = if self.log { value.max(f64::MIN_POSITIVE).log10() } else { value };
        let share = ((value - self.low) / (self.high - self.low)).clamp(-100.0, 100.0);
        self.from + share * (self.to - self.from)
    }

    /// Round values and their labels: no more than `most` + 1.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let label = |(value, step)| (value, number::rounded(value, step) + self.unit);
        let even = |low: f64, high: f64| {
            let step = round_step((high - low) / most as f64);
            multiples(low, high, step).map(|value| label((value, step))).collect()
        };
        let decades = self.high - self.low;
        if !self.log {
            return even(self.low, self.high);
        } else if decades < 0.8 {
            return even(10f64.powf(self.low), 10f64.powf(self.high));
        }
        let leads: &[f64] =
            if 3.0 * decades <= most as f64 + 1.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let stride = (decades / (most as f64 + 0.9)).ceil();
        multiples(self.low.floor(), self.high, stride)
            .flat_map(|power| leads.iter().map(move |lead| lead * 10f64.powf(power)))
            .filter(|value| (self.low - 1e-9..=self.high + 1e-9).contains(&value.log10()))
            .map(|value| label((value, value)))
            .collect()
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|lead| lead * power >= least * 0.999).unwrap_or(10.0)
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((low / step - 1e-6).ceil(), (high / step + 1e-6).floor());
    (first as i64..=last as i64).map(move |i| i as f64 * step)
}
