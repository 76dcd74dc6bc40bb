//! The flags that say how files are read, and what class their records have.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use mercer::io::{Encoding, Format};
use mercer::{Result, Source};

/// Files, and the ways to say what class their records have.
#[derive(Args)]
#[command(next_help_heading = "Classes", group = ArgGroup::new("route").multiple(false))]
pub struct Labelled {
    /// FASTA, FASTQ or LIBSVM files, plain or compressed; `-` is standard input. Unless an option
    /// gives the classes, each file of sequences is one class, named after the file
    #[arg(required_unless_present_any = ["positive", "negative"], help_heading = None)]
    pub input: Vec<PathBuf>,
    /// A file of the class that you are looking for; may be repeated
    #[arg(long, value_name = "FILE", group = "route", requires = "negative")]
    #[arg(conflicts_with = "input")]
    pub positive: Vec<PathBuf>,
    /// A file of the other class; may be repeated
    #[arg(long, value_name = "FILE", requires = "positive")]
    #[arg(conflicts_with_all = ["input", "labels", "label_from", "label_pattern"])]
    pub negative: Vec<PathBuf>,
    /// A table with two columns, id and class. The rows of a matrix go by their numbers, from 1,
    /// or take a file with one class on each line
    #[arg(long, value_name = "TABLE", group = "route")]
    pub labels: Option<PathBuf>,
    /// Look a record up in a table by the part of its id that this pattern's first group matches:
    /// '\|(.+)\|' takes P04637 from sp|P04637|P53_HUMAN
    #[arg(long, value_name = "REGEX")]
    pub id_pattern: Option<String>,
    /// Take the class from each header: all that follows the id, or the id if nothing follows
    #[arg(long, value_name = "header", group = "route", hide_possible_values = true)]
    pub label_from: Option<LabelFrom>,
    /// Take the class from each header, by this pattern's first group: 'family=(\S+)'
    #[arg(long, value_name = "REGEX", group = "route")]
    pub label_pattern: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// The input's format: fasta, fastq, list (one sequence a line), libsvm or matrix
    /// [default: from the content]
    #[arg(long, value_name = "NAME")]
    pub format: Option<Format>,
    /// The text encoding, such as latin1, of files that are not UTF-8 or marked UTF-16
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LabelFrom {
    Header,
}

impl Reading {
    pub fn apply(&self, source: Source) -> Source {
        let source = source.encoding(self.encoding.unwrap_or_default());
        match self.format {
            Some(format) => source.format(format),
            None => source,
        }
    }
}

impl Labelled {
    pub fn source(&self) -> Result<Source> {
        let mut source = match self.positive.is_empty() {
            true => Source::files(&self.input),
            false => Source::two_classes(&self.positive, &self.negative),
        };
        if let Some(table) = &self.labels {
            source = source.labels_from_table(table);
        }
        if let Some(LabelFrom::Header) = self.label_from {
            source = source.labels_from_headers();
        }
        if let Some(pattern) = &self.label_pattern {
            source = source.labels_from_pattern(pattern)?;
        }
        if let Some(pattern) = &self.id_pattern {
            source = source.id_pattern(pattern)?;
        }
        Ok(source)
    }
}
