//! The flags that concern a model of lineages.

use clap::{Args, ValueEnum};
use mercer::Result;
use mercer::lineage::CONFIDENCE;

use super::flags::usage;
use super::values::not_negative;

#[derive(Args)]
pub struct Confidence {
    /// For lineages: name a rank only if it is at least this likely to be right [default: 0.7]
    #[arg(long, value_name = "P", allow_negative_numbers = true, value_parser = probability)]
    confidence: Option<f64>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LineageFormat {
    /// QIIME 2's taxonomy table: Feature ID, Taxon and Confidence
    Qiime,
}

impl Confidence {
    pub fn get(&self) -> f64 {
        self.confidence.unwrap_or(CONFIDENCE)
    }

    /// Refuses the flag where there are no lineages.
    pub fn refuse(&self) -> Result<()> {
        let fault = "--confidence applies only to lineages, as from `mercer train --lineage`";
        self.confidence.map_or(Ok(()), |_| Err(usage(fault)))
    }
}

fn probability(text: &str) -> Result<f64, &'static str> {
    not_negative(text)
        .ok()
        .filter(|&value| value <= 1.0)
        .ok_or("give a number from 0 to 1, such as 0.8")
}
