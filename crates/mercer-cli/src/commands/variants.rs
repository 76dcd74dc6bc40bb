use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use mercer::io::{IndexedFasta, Input, Output, tsv};
use mercer::{Error, Model, Result};
use mercer_args::{Variants, usage};
use mercer_genome::{
    Background, Effect, Genome, PairReader, VariantScorer, VcfReader, score_pairs, score_variants,
    warn_of_broken_windows,
};

use super::checks::note_the_class;
use crate::log::Log;
use crate::outputs::{Format, create};

const FIGURES: [&str; 6] =
    ["model", "deltasvm", "ref_score", "alt_score", "delta_score", "percentile"];

/// Percentiles gain nothing from more random variants.
const MOST_BACKGROUND: usize = 10_000_000;

pub fn run(args: Variants, log: &Log) -> Result<()> {
    let (paths, vcf) = match (&args.genome, args.files.split_last()) {
        (None, _) => (&args.files[..], None),
        (Some(_), Some((vcf, models @ [_, ..]))) => (models, Some(vcf)),
        _ => return Err(usage("give a model and a VCF: mercer variants MODEL VCF --genome FASTA")),
    };
    let background = background(&args)?;
    let indexes = Vec::from_iter(args.genome.iter().flat_map(|path| IndexedFasta::indexes(path)));
    let others = [&args.genome, &args.reference, &args.alternate].into_iter().flatten();
    let inputs = args.files.iter().chain(others).chain([&args.background]).map(PathBuf::as_path);
    if inputs.clone().filter(|path| *path == Path::new("-")).count() > 1 {
        return Err(usage("standard input (`-`) can be read only once"));
    }
    let inputs = inputs.chain(indexes.iter().map(PathBuf::as_path));
    let mut output = create(args.output.as_deref(), Format::TABLES, inputs)?;
    log.make_way_for(&output);

    let models = paths.iter().map(Model::load).collect::<Result<Vec<_>>>()?;
    let place: &[_] = if vcf.is_some() { &["chrom", "pos", "id"] } else { &["id", "pos"] };
    let (names, mut scorers): (Vec<_>, Vec<_>) =
        scorers(&args, paths, &models, log)?.into_iter().unzip();
    let table = output.table([place, &["ref", "alt"], &FIGURES].concat());
    let mut rows = Rows { table, names, variants: 0, broken: 0 };
    let encoding = args.encoding.unwrap_or_default();
    match (vcf, &args.genome, &args.reference, &args.alternate) {
        (Some(vcf), Some(genome), ..) => {
            // A wrong name should not wait for a whole genome to be read.
            if vcf != Path::new("-") && !vcf.exists() {
                Input::open(vcf)?;
            }
            let genome = Genome::open(genome, log)?;
            let mut reader = VcfReader::open(vcf, encoding, &genome)?;
            let next = &mut || reader.next_batch(log);
            score_variants(&mut scorers, (&genome, background), next, log, &mut |all, effects| {
                rows.write(all, effects, |table, one| {
                    table.text(&one.chromosome)?.number(one.position as f64)?.text(&one.id)?;
                    table.text(&one.reference)?.text(&one.alternate).map(drop)
                })
            })?;
        }
        (.., Some(reference), Some(alternate)) => {
            let open = |path| Input::open(path).map(|input| input.with_encoding(encoding));
            let mut reader = PairReader::new(open(reference)?, open(alternate)?)?;
            let next = &mut || reader.next_batch();
            score_pairs(&mut scorers, background, next, log, &mut |all, effects| {
                rows.write(all, effects, |table, one| {
                    let (from, to) = one.difference();
                    table.text(&one.id)?.number(from.start as f64 + 1.0)?;
                    table.text(&allele(&one.reference, from))?;
                    table.text(&allele(&one.alternate, to)).map(drop)
                })
            })?;
            if rows.variants == 0 {
                return Err(Error::Data(format!("{} holds no records", reference.display())));
            }
        }
        _ => unreachable!("clap asks for --genome, or for --ref and --alt"),
    }
    rows.table.finish()?;
    warn_of_broken_windows(rows.broken, rows.variants, log)?;
    log.note(format_args!("variants scored: {}", rows.variants));
    output.commit()
}

fn background(args: &Variants) -> Result<Background<'_>> {
    let background = match args.background.to_string_lossy().parse() {
        Ok(count @ ..=MOST_BACKGROUND) => Background::Random(count, args.seed.unwrap_or(0)),
        Ok(_) => return Err(usage(format!("--background takes up to {MOST_BACKGROUND} variants"))),
        Err(_) => Background::File(&args.background, args.encoding.unwrap_or_default()),
    };
    match background {
        Background::Random(0, _) | Background::File(..) if args.seed.is_some() => {
            Err(usage("--seed applies only to a --background of random substitutions"))
        }
        _ => Ok(background),
    }
}

/// A scorer for each model and class, with what the column `model` calls it.
fn scorers<'a>(
    args: &Variants,
    paths: &[PathBuf],
    models: &'a [Model],
    log: &Log,
) -> Result<Vec<(String, VariantScorer<'a>)>> {
    let mut classes: Vec<_> = args.class.iter().map(|class| Some(class.as_str())).collect();
    classes.resize(classes.len().max(1), None);
    let (mut scorers, width) = (Vec::new(), args.width.map(|width| width.get()));
    for (path, model) in paths.iter().zip(models) {
        note_the_class(model, !args.class.is_empty(), log);
        for &class in &classes {
            let widen = |own| width.into_iter().try_fold(own, VariantScorer::with_width);
            let scorer = VariantScorer::new(model, class).and_then(widen);
            let (path, suffix) = (path.display(), class.map(|class| format!(":{class}")));
            let scorer = scorer.map_err(|error| match error {
                Error::Usage(reason) => usage(format!("{path}: {reason}")),
                other => other,
            })?;
            scorers.push((format!("{path}{}", suffix.unwrap_or_default()), scorer));
        }
    }
    Ok(scorers)
}

/// The table, which has a row for each variant and scorer.
struct Rows<'a> {
    table: tsv::Writer<&'a mut Output>,
    names: Vec<String>,
    variants: usize,
    /// How many of them had a window that is not whole.
    broken: usize,
}

impl<'a> Rows<'a> {
    /// `describe` writes a variant's own cells.
    fn write<T>(
        &mut self,
        variants: &[T],
        effects: &[Vec<Effect>],
        describe: impl Fn(&mut tsv::Writer<&'a mut Output>, &T) -> io::Result<()>,
    ) -> Result<()> {
        for (at, variant) in variants.iter().enumerate() {
            for (name, effects) in self.names.iter().zip(effects) {
                describe(&mut self.table, variant)?;
                let own @ Effect { delta_svm, ref_score, alt_score, percentile, .. } = effects[at];
                self.table.text(name)?.optional(delta_svm)?;
                self.table.number(ref_score)?.number(alt_score)?.number(own.delta_score())?;
                self.table.optional(percentile.map(|own| (own * 1e4).round() / 1e4))?.end_row()?;
            }
            self.broken += usize::from(effects.iter().any(|effects| !effects[at].is_whole));
        }
        self.variants += variants.len();
        Ok(())
    }
}

fn allele(sequence: &[u8], site: Range<usize>) -> String {
    let letters = String::from_utf8_lossy(&sequence[site]).to_uppercase();
    if letters.is_empty() { "-".into() } else { letters }
}
