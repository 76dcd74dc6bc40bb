//! The flags that ask what a model of sequences has learnt.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mercer::io::OutputFormat as Format;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum WeightFormat {
    /// Class, term and weight, the strongest first
    Tsv,
    /// Every word of a sequence model and its score, bias included, for deltaSVM
    Deltasvm,
    /// A logo of what counts where, for a model that compares position by position
    Svg,
}

/// How the letters of sequences are explained.
#[derive(Args)]
#[command(next_help_heading = "Sequences")]
pub struct Letters {
    /// What to give for each position [default: hypothetical for .npz and .npy, else observed]
    #[arg(long, value_name = "MODE")]
    pub mode: Option<Mode>,
    /// The format [default: by the output's ending, else tsv]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<LetterFormat>,
    /// With .npz or .npy, where to write the sequences [default with -o NAME.npz: NAME.onehot.npz]
    #[arg(long, value_name = "FILE")]
    pub one_hot: Option<PathBuf>,
}

impl Letters {
    /// What the output can be, the default first.
    pub fn formats(&self) -> &'static [Format] {
        use Format::*;
        match self.to {
            None => &[Tsv, Csv, Json, JsonLines, Npz, Npy, BedGraph, BigWig, Svg],
            Some(LetterFormat::Tsv | LetterFormat::Gkmexplain) => &[Tsv],
            Some(LetterFormat::Alignments) => &[Tsv, Csv, Json, JsonLines],
            Some(LetterFormat::Npz) => &[Npz],
            Some(LetterFormat::Bedgraph) => &[BedGraph],
            Some(LetterFormat::Bigwig) => &[BigWig],
            Some(LetterFormat::Svg) => &[Svg],
        }
    }

    /// The first thing asked for that only sequences have.
    pub fn given(&self, format: Format) -> Option<&'static str> {
        let is_table =
            Format::TABLES.contains(&format) && self.to != Some(LetterFormat::Gkmexplain);
        let flags = [
            ("--mode", self.mode.is_some()),
            ("--to alignments", self.to == Some(LetterFormat::Alignments)),
            ("--one-hot", self.one_hot.is_some()),
            ("any format but tsv, csv or json", !is_table),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Mode {
    /// What the letter there adds to the score
    Observed,
    /// What each letter would add, if it stood there
    Hypothetical,
    /// How the score changes when each letter is put there; slower, but for any kernel
    Ism,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LetterFormat {
    /// A row for each position
    Tsv,
    /// The training sequences that decide each score, with their alignments; 5, or --top
    Alignments,
    /// A row for each record, as GkmExplain writes it
    Gkmexplain,
    /// Two NumPy files, for TF-MoDISco; the sequences must be equally long
    Npz,
    /// A track for a genome browser; the ids must be like chr1:100-200
    Bedgraph,
    /// The same track, smaller and indexed
    Bigwig,
    /// Sequence logos, for up to 20 records
    Svg,
}
