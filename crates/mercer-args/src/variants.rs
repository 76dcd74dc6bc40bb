//! The flags of `variants` and `scan`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use mercer::io::Encoding;

pub const VARIANTS_USAGE: &str = "\
mercer variants [OPTIONS] <MODEL>... <VCF> --genome <FASTA>
       mercer variants [OPTIONS] <MODEL>... --ref <FASTA> --alt <FASTA>";

pub const VARIANTS_EXAMPLES: &str = "\
The table has a row for each ALT and each model. Differences are ALT minus REF, so a gain is above 0:
  deltasvm              the change in the summed weights of the words that cover the variant
  ref_score, alt_score  what `mercer predict` gives for the window with each allele
  delta_score           their difference
  percentile            the percentage of background variants whose score changes less, either way

Examples:
  mercer variants tf.model gwas.vcf.gz --genome hg38.fa -o effects.tsv
  mercer variants liver.model brain.model gwas.vcf --genome hg38.fa --background common.vcf.gz
  mercer variants tf.model --ref ref.fa --alt alt.fa";

pub const SCAN_EXAMPLES: &str = "\
Each window gets the score that `mercer predict` would give it. The output is a bedGraph, in which
that score goes to the window's central --step bases. Windows that hold an N are left out.

Examples:
  mercer scan tf.model hg38.fa -o tf.bedGraph
  mercer scan tf.model hg38.fa --only chr21 --step 10 -o chr21.bedGraph";

#[derive(Args)]
pub struct Variants {
    /// One or more models, and then the VCF file, plain or compressed; `-` is standard input
    #[arg(required = true, value_name = "MODEL... VCF")]
    pub files: Vec<PathBuf>,
    /// The genome that the variants are on: FASTA, plain or compressed; quicker with a .fai index
    #[arg(long, value_name = "FASTA", required_unless_present_any = ["reference", "alternate"])]
    pub genome: Option<PathBuf>,
    /// Instead of a VCF and a genome: a sequence for each variant, with its REF allele
    #[arg(long = "ref", value_name = "FASTA", requires = "alternate")]
    #[arg(conflicts_with_all = ["genome", "width"])]
    pub reference: Option<PathBuf>,
    /// The same sequences, in the same order, with their ALT alleles
    #[arg(long = "alt", value_name = "FASTA", requires = "reference", conflicts_with = "genome")]
    pub alternate: Option<PathBuf>,
    #[arg(short, long, value_name = "FILE", help = super::help::TABLE_OUTPUT)]
    pub output: Option<PathBuf>,
    /// The window around a variant that gets the full score [default: the length in training]
    #[arg(long, value_name = "BASES")]
    pub width: Option<NonZeroUsize>,
    /// What the percentile is taken among: so many random substitutions, in the genome or the REF
    /// sequences (0 for none), or the variants of a VCF file
    #[arg(long, value_name = "N|VCF", default_value = "10000")]
    pub background: PathBuf,
    /// Another number gives other random substitutions [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Follow the score of this class, as a model of more than two needs; may be repeated
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    pub class: Vec<String>,
    #[arg(long, value_name = "NAME", help = super::help::ENCODING)]
    pub encoding: Option<Encoding>,
}

#[derive(Args)]
pub struct Scan {
    /// A model of sequences
    pub model: PathBuf,
    /// A genome or other long sequences, plain or compressed; `-` is standard input
    pub fasta: PathBuf,
    /// Write here instead of to standard output: bedGraph, or by the ending .csv, .json or .jsonl
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The length of a window [default: the length in training]
    #[arg(long, value_name = "BASES")]
    pub width: Option<NonZeroUsize>,
    /// The distance from one window to the next [default: 50]
    #[arg(long, value_name = "BASES")]
    pub step: Option<NonZeroUsize>,
    /// Changes nothing, as every scan is exact
    #[arg(long, hide = true)]
    pub exact: bool,
    /// Follow the score of this class, as a model of more than two needs
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    pub class: Option<String>,
    /// Scan only these chromosomes, such as chr1,chr3
    #[arg(long, value_name = "CHROMOSOMES", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Leave these chromosomes out
    #[arg(long, value_name = "CHROMOSOMES", value_delimiter = ',')]
    pub exclude: Vec<String>,
    /// The text encoding, such as latin1, of a file that is not UTF-8 or marked UTF-16
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
}
