//! `mercer variants`.

use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use mercer::io::{IndexedFasta, Input, Output, tsv};
use mercer::{Error, Event, Model, Monitor, Result};
use mercer_genome::{Effect, Genome, PairReader, VariantScorer, VcfReader};

use crate::args::Variants;
use crate::log::Log;
use crate::outputs::{Format, create};
use crate::settings::note_the_class;

const FIGURES: [&str; 6] =
    ["model", "deltasvm", "ref_score", "alt_score", "delta_score", "percentile"];

enum Background<'a> {
    Random(usize),
    File(&'a Path),
}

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
    let table = output.table([place, &["ref", "alt"], &FIGURES].concat());
    let mut job = Job::new(&args, paths, &models, table, log)?;
    match (vcf, &args.genome, &args.reference, &args.alternate) {
        (Some(vcf), Some(genome), ..) => job.of_vcf(vcf, genome, &background)?,
        (.., Some(reference), Some(alternate)) => {
            job.of_pairs(reference, alternate, &background)?
        }
        _ => unreachable!("clap asks for --genome, or for --ref and --alt"),
    }
    job.conclude()?;
    output.commit()
}

fn usage(message: &str) -> Error {
    Error::Usage(message.into())
}

fn background(args: &Variants) -> Result<Background<'_>> {
    let background = match args.background.to_string_lossy().parse() {
        Ok(count @ ..=MOST_BACKGROUND) => Background::Random(count),
        Ok(_) => {
            return Err(usage(&format!("--background takes up to {MOST_BACKGROUND} variants")));
        }
        Err(_) if args.genome.is_some() => Background::File(&args.background),
        Err(_) => return Err(usage("with --ref and --alt, --background takes only a number")),
    };
    match background {
        Background::Random(0) | Background::File(_) if args.seed.is_some() => {
            Err(usage("--seed applies only to a --background of random substitutions"))
        }
        _ => Ok(background),
    }
}

struct Job<'a> {
    args: &'a Variants,
    /// Each with what the column `model` calls it.
    scorers: Vec<(String, VariantScorer<'a>)>,
    table: tsv::Writer<&'a mut Output>,
    log: &'a Log,
    variants: usize,
    /// How many of them had a window that is not whole.
    broken: usize,
}

impl<'a> Job<'a> {
    fn new(
        args: &'a Variants,
        paths: &[PathBuf],
        models: &'a [Model],
        table: tsv::Writer<&'a mut Output>,
        log: &'a Log,
    ) -> Result<Self> {
        let mut classes: Vec<_> = args.class.iter().map(|class| Some(class.as_str())).collect();
        classes.resize(classes.len().max(1), None);
        let mut scorers = Vec::new();
        for (path, model) in paths.iter().zip(models) {
            note_the_class(model, !args.class.is_empty(), log);
            for &class in &classes {
                let scorer = VariantScorer::new(model, class).and_then(|scorer| match args.width {
                    Some(width) => scorer.with_width(width.get()),
                    None => Ok(scorer),
                });
                let (path, suffix) = (path.display(), class.map(|class| format!(":{class}")));
                let scorer = scorer.map_err(|error| match error {
                    Error::Usage(reason) => Error::Usage(format!("{path}: {reason}")),
                    other => other,
                })?;
                scorers.push((format!("{path}{}", suffix.unwrap_or_default()), scorer));
            }
        }
        Ok(Self { args, scorers, table, log, variants: 0, broken: 0 })
    }

    fn of_vcf(&mut self, vcf: &Path, genome: &Path, background: &Background<'_>) -> Result<()> {
        let (log, encoding) = (self.log, self.args.encoding.unwrap_or_default());
        // A wrong name should not wait for a whole genome to be read.
        if vcf != Path::new("-") && !vcf.exists() {
            Input::open(vcf)?;
        }
        let genome = Genome::open(genome, log)?;
        let mut reader = VcfReader::open(vcf, encoding, &genome)?;
        // The first batch shows a wrong build, before time goes into the background.
        let mut batch = reader.next_batch(log)?;
        match *background {
            Background::Random(count) => {
                let seed = self.args.seed.unwrap_or(0);
                for (_, scorer) in &mut self.scorers {
                    scorer.draw_background(&genome, count, seed, &calm(log))?;
                }
            }
            Background::File(path) => self.read_background(path, &genome)?,
        }
        for (name, scorer) in &self.scorers {
            let (width, size) = (scorer.width(), scorer.background_size());
            log.note(format_args!("{name}: windows of {width} bases, {size} background variants"));
        }

        while let Some(variants) = batch {
            let effects = self.score(|scorer| scorer.score(&genome, &variants, &calm(log)))?;
            self.write(&effects, |table, at| {
                let one = &variants[at];
                table.text(&one.chromosome)?.number(one.position as f64)?.text(&one.id)?;
                table.text(&one.reference)?.text(&one.alternate).map(drop)
            })?;
            batch = reader.next_batch(log)?;
        }
        Ok(())
    }

    fn read_background(&mut self, path: &Path, genome: &Genome) -> Result<()> {
        let mut reader = VcfReader::open(path, self.args.encoding.unwrap_or_default(), genome)?;
        while let Some(variants) = reader.next_batch(self.log)? {
            for (_, scorer) in &mut self.scorers {
                scorer.add_background(&scorer.score(genome, &variants, &calm(self.log))?);
            }
        }
        match self.scorers.iter().all(|(_, scorer)| scorer.background_size() > 0) {
            true => Ok(()),
            false => Err(Error::Data(format!("{} gives no background variant", path.display()))),
        }
    }

    fn of_pairs(
        &mut self,
        reference: &Path,
        alternate: &Path,
        background: &Background<'_>,
    ) -> Result<()> {
        let (log, encoding) = (self.log, self.args.encoding.unwrap_or_default());
        let open = |path| Input::open(path).map(|input| input.with_encoding(encoding));
        let mut reader = PairReader::new(open(reference)?, open(alternate)?)?;
        while let Some(pairs) = reader.next_batch()? {
            let is_first = self.variants == 0;
            if let (true, &Background::Random(count)) = (is_first, background) {
                for (_, scorer) in &mut self.scorers {
                    scorer.draw_background_in(&pairs, count, self.args.seed.unwrap_or(0), log)?;
                }
            }
            let effects = self.score(|scorer| scorer.score_pairs(&pairs, &calm(log)))?;
            self.write(&effects, |table, at| {
                let (one, (from, to)) = (&pairs[at], pairs[at].difference());
                table.text(&one.id)?.number(from.start as f64 + 1.0)?;
                table
                    .text(&allele(&one.reference, from))?
                    .text(&allele(&one.alternate, to))
                    .map(drop)
            })?;
        }
        match self.variants {
            0 => Err(Error::Data(format!("{} holds no records", reference.display()))),
            _ => Ok(()),
        }
    }

    fn score(
        &self,
        score: impl Fn(&VariantScorer<'_>) -> Result<Vec<Effect>>,
    ) -> Result<Vec<Vec<Effect>>> {
        self.scorers.iter().map(|(_, scorer)| score(scorer)).collect()
    }

    /// Writes a row for each variant and scorer. `describe` writes a variant's own cells.
    fn write(
        &mut self,
        effects: &[Vec<Effect>],
        describe: impl Fn(&mut tsv::Writer<&'a mut Output>, usize) -> io::Result<()>,
    ) -> io::Result<()> {
        for at in 0..effects[0].len() {
            for ((name, _), effects) in self.scorers.iter().zip(effects) {
                describe(&mut self.table, at)?;
                write_figures(self.table.text(name)?, &effects[at])?;
            }
            self.variants += 1;
            self.broken += usize::from(effects.iter().any(|effects| !effects[at].is_whole));
        }
        Ok(())
    }

    fn conclude(self) -> io::Result<()> {
        let Self { variants, broken, log, table, .. } = self;
        table.finish()?;
        if broken > 0 {
            log.warn(format_args!(
                "at {broken} of the {variants} variants, the window holds an unknown \
                 letter or passes the end of the chromosome, so their scores are less reliable"
            ));
        }
        log.note(format_args!("variants scored: {variants}"));
        Ok(())
    }
}

/// The bar follows the file, and not each batch.
fn calm(log: &Log) -> impl Monitor {
    move |event: &Event<'_>| match event {
        Event::Progress(_) => ControlFlow::Continue(()),
        _ => log.event(event),
    }
}

fn allele(sequence: &[u8], site: Range<usize>) -> String {
    let letters = String::from_utf8_lossy(&sequence[site]).to_uppercase();
    if letters.is_empty() { "-".into() } else { letters }
}

fn write_figures(table: &mut tsv::Writer<impl Write>, effect: &Effect) -> io::Result<()> {
    let scores = [effect.ref_score, effect.alt_score, effect.delta_score()].map(Some);
    let percentile = effect.percentile.map(|percent| (percent * 1e4).round() / 1e4);
    for figure in [effect.delta_svm].into_iter().chain(scores).chain([percentile]) {
        table.optional(figure)?;
    }
    table.end_row()
}
