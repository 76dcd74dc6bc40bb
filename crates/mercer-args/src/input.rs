//! The flags that say how files are read, and what class their records have.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use mercer::data::Schema;
use mercer::io::{Encoding, Format};
use mercer::{Model, Result, Source};
use mercer_genome::Regions;

use super::regions::Pooling;

/// Files, and the ways to say what class their records have.
#[derive(Args)]
#[command(next_help_heading = "Classes", group = ArgGroup::new("route").multiple(false))]
#[command(group = ArgGroup::new("other").args(["negative", "genome"]).multiple(true))]
pub struct Labelled {
    /// FASTA, FASTQ, tables, JSON lines, `__label__` lines, LIBSVM, .npy, .npz or IDX files, plain
    /// or compressed, or a folder with a folder of documents for each class; `-` is standard input.
    /// Each file or folder whose records have no labels is one class, named after it
    #[arg(required_unless_present_any = ["positive", "negative"], help_heading = None)]
    pub input: Vec<PathBuf>,
    /// A file or folder of the class that you are looking for; may be repeated
    #[arg(long, value_name = "FILE", group = "route", requires = "other")]
    #[arg(conflicts_with = "input")]
    pub positive: Vec<PathBuf>,
    /// A file or folder of the other class; may be repeated
    #[arg(long, value_name = "FILE", requires = "positive")]
    #[arg(conflicts_with_all = ["input", "labels", "label_from", "label_pattern", "label_column"])]
    #[arg(conflicts_with_all = ["pool", "class_per_file"])]
    pub negative: Vec<PathBuf>,
    /// The column, or JSON key, of the labels, in the input or in --labels; may be repeated, to learn
    /// several numbers at once [default: one with a name like `label`]
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["positive", "label_from"])]
    pub label_column: Vec<String>,
    /// What stands between a record's labels, if it may have several or none, such as ','
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub label_separator: Option<String>,
    /// A label that is a class, though it is spelt like a missing value, such as NA; may be repeated
    #[arg(long, value_name = "LABEL")]
    pub keep_label: Vec<String>,
    /// A table of id and class, such as QIIME 2's taxonomy. The rows of a matrix go by their numbers, from 1,
    /// or take a file with one class on each line, or an .npy, .npz or IDX file
    #[arg(long, value_name = "TABLE", group = "route")]
    pub labels: Option<PathBuf>,
    /// Look a record up in a table by the part of its id that this pattern's first group matches:
    /// '\|(.+)\|' takes P04637 from sp|P04637|P53_HUMAN
    #[arg(long, value_name = "REGEX")]
    pub id_pattern: Option<String>,
    /// Take the class from each header: all that follows the id, or the id if nothing follows
    #[arg(long, value_name = "header", group = "route", hide_possible_values = true)]
    pub label_from: Option<LabelFrom>,
    /// Take the class from each header, or each cell of --labels, by this pattern's first group:
    /// 'family=(\S+)'
    #[arg(long, value_name = "REGEX", conflicts_with_all = ["positive", "label_from"])]
    pub label_pattern: Option<String>,
    /// Each label is a path of ranks, as QIIME 2, DADA2, SINTAX, SILVA or UNITE write it, in the
    /// headers or in --labels. The model gives each rank a confidence
    #[arg(long, conflicts_with_all = ["positive", "genome"])]
    pub lineage: bool,
    /// Cut each sequence to what lies between these primers, each 5' to 3' and with any IUPAC codes
    #[arg(long, value_name = "FORWARD,REVERSE")]
    pub primers: Option<String>,
    #[command(flatten)]
    pub pooling: Pooling,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// The input's format: fasta, fastq, list (one sequence a line), libsvm, matrix, array, table,
    /// jsonl, fasttext, lines (one document a line) or text (one document) [default: from the content]
    #[arg(long, value_name = "NAME")]
    pub format: Option<Format>,
    /// The column, or JSON key, of the text, by name or by number from 1; may be repeated
    /// [default: as in training, or one with a name like `text`]
    #[arg(long, value_name = "COLUMN")]
    pub text_column: Vec<String>,
    /// The column of the sequences [default: as in training, or one with a name like `sequence`]
    #[arg(long, value_name = "COLUMN")]
    pub sequence_column: Option<String>,
    /// The column of the ids, or of a graph's nodes [default: as in training, or `id`]
    #[arg(long, value_name = "COLUMN")]
    pub id_column: Option<String>,
    /// A column that is not to be read; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub ignore_column: Vec<String>,
    /// A column of categories that look like numbers, such as postcodes; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub categorical_column: Vec<String>,
    /// A column that is a feature, though it counts the rows, is named like an id, or stands beside
    /// --text-column or --sequence-column; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub keep_column: Vec<String>,
    /// Take a row that is the sum of those above it for a record
    #[arg(long)]
    pub keep_totals: bool,
    #[arg(long, value_name = "NAME", help = super::help::ENCODING)]
    pub encoding: Option<Encoding>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LabelFrom {
    Header,
}

impl Reading {
    pub fn apply(&self, source: Source) -> Source {
        let source = source.encoding(self.encoding.unwrap_or_default());
        let source = self.text_column.iter().fold(source, Source::text_column);
        let source = self.sequence_column.iter().fold(source, Source::sequence_column);
        let source = self.id_column.iter().fold(source, Source::id_column);
        let source = self.ignore_column.iter().fold(source, Source::ignore_column);
        let source = self.categorical_column.iter().fold(source, Source::categorical_column);
        let source = self.keep_column.iter().fold(source, Source::keep_column);
        let source = if self.keep_totals { source.keep_totals() } else { source };
        self.format.into_iter().fold(source, Source::format)
    }
}

impl Labelled {
    /// `seed` draws the negatives of peaks that come alone.
    pub fn source(&self, reading: &Reading, seed: u64) -> Result<Source> {
        self.source_for(None, reading, seed)
    }

    /// The same for records that a model is to be judged on. Peaks get the kind of label that it has.
    pub fn source_for(
        &self,
        model: Option<&Model>,
        reading: &Reading,
        seed: u64,
    ) -> Result<Source> {
        let mut source = match self.regions(model.map(Schema::from).as_ref(), seed) {
            Some(regions) => regions,
            None if self.positive.is_empty() => Source::files(&self.input),
            None => Source::two_classes(&self.positive, &self.negative),
        };
        source = match (&self.labels, &self.label_column[..]) {
            (Some(_), [column]) => source.table_column(column),
            (_, columns) => columns.iter().fold(source, Source::label_column),
        };
        source = self.label_separator.iter().fold(source, Source::label_separator);
        source = self.keep_label.iter().fold(source, Source::keep_label);
        source = self.labels.iter().fold(source, Source::labels_from_table);
        if let Some(LabelFrom::Header) = self.label_from {
            source = source.labels_from_headers();
        }
        if let Some(pattern) = &self.label_pattern {
            source = match self.labels {
                Some(_) => source.table_pattern(pattern)?,
                None => source.labels_from_pattern(pattern)?,
            };
        }
        if self.lineage {
            source = source.lineages();
        }
        if let Some(primers) = &self.primers {
            source = source.primers(primers.parse()?);
        }
        source = self.id_pattern.iter().try_fold(source, |all, own| all.id_pattern(own))?;
        Ok(reading.apply(source))
    }

    /// The source of files of regions, or `None` without `--genome`.
    fn regions(&self, model: Option<&Schema>, seed: u64) -> Option<Source> {
        let Pooling { peaks, pool, class_per_file, blacklist } = &self.pooling;
        let regions = blacklist.iter().fold(peaks.regions()?.seed(seed), Regions::blacklist);
        let has_labels = self.labels.is_some()
            || self.label_from.is_some()
            || self.label_pattern.is_some()
            || !self.label_column.is_empty()
            || model
                .is_some_and(|own| own.task.is_regression() || own.columns.of_regions().is_some());
        let is_multi_label = model.map_or(self.input.len() > 1, |own| own.is_multi_label);
        Some(match (&self.positive[..], &self.negative[..]) {
            ([_, ..], []) => regions.peaks(&self.positive),
            ([_, ..], _) => regions.two_classes(&self.positive, &self.negative),
            _ if *pool => regions.peaks(&self.input),
            _ if has_labels || *class_per_file => regions.files(&self.input),
            _ if is_multi_label => regions.label_per_file(&self.input),
            _ if self.input.len() == 1 => regions.peaks(&self.input),
            _ => regions.files(&self.input),
        })
    }
}
