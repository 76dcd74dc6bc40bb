//! Position weight matrices from the words that a model weighs highest.

use mercer_gram::statistics::sort_down;
use rayon::prelude::*;

use super::align::{Group, Site};
use super::enrichment::{Among, Sample};
use super::evidence::Evidence;
use super::motif::{Motif, Motifs};
use super::scanner::MotifScanner;
use super::text::Text;
use crate::explain::class_score::ClassScore;
use crate::explain::vocabulary::Vocabulary;
use crate::{Event, Model, Monitor, Result};

/// The most sites that are aligned.
const MOST_SITES: usize = 10_000;
/// A support vector gives so many sites on average, or one for so many letters if that is more.
const SITES_EACH: usize = 2;
const LETTERS_EACH: usize = 150;
/// The most motifs that labelled records get a second chance to prove.
const MOST_UNPROVEN: usize = 10;

pub fn find_motifs(model: &Model, class: Option<&str>, monitor: &dyn Monitor) -> Result<Motifs> {
    let score = ClassScore::new(model, model.class_or_only(class)?)?;
    let evidence = Evidence::new(model, class, &score, monitor)?;
    let (vocabulary, alphabet) = (&evidence.vocabulary, score.alphabet().clone());
    let (background, both_strands) = (background(&score, vocabulary), vocabulary.both_strands);
    let (text, sites) = sites(&evidence, &background);
    let groups = text.groups(sites, monitor)?;
    let support = labelled_support(model, class, &score, vocabulary)?;
    let sample = Sample::new(Among::SupportVectors, support, &alphabet, both_strands, &background);
    let test = |group: Group| {
        monitor.report(Event::progress("testing motifs", 1.0))?;
        let scanner =
            MotifScanner::new(&group.motif().concat(), &background, &alphabet, both_strands);
        let enrichment = sample.enrichment(&group, &scanner);
        Ok(Motif::new(group, enrichment, &vocabulary.letters, &background))
    };
    let all: Vec<Motif> = groups.into_par_iter().map(test).collect::<Result<_>>()?;
    let (mut motifs, mut unproven): (Vec<_>, Vec<_>) =
        all.into_iter().partition(Motif::is_significant);
    motifs.sort_by_key(|motif| motif.is_repeat);
    unproven.retain(|motif| !motif.is_repeat);
    unproven.truncate(MOST_UNPROVEN);
    for (rank, motif) in (1..).zip(motifs.iter_mut().chain(&mut unproven)) {
        motif.id = format!("{}_{rank}", class.unwrap_or("motif"));
    }
    let class = model.classes[model.class_or_only(class)?].clone();
    Ok(Motifs { class, motifs, background, both_strands, alphabet, unproven })
}

/// The support vectors without their gaps, and whether each is of the class.
fn labelled_support(
    model: &Model,
    class: Option<&str>,
    score: &ClassScore<'_>,
    vocabulary: &Vocabulary,
) -> Result<Vec<(Vec<u8>, bool)>> {
    let mut labels: Vec<bool> = score.coefficients.iter().map(|&beta| beta > 0.0).collect();
    // In regression a coefficient has the sign of the error, which tells little of the target.
    if let Some(epsilon) = model.training().and_then(|training| training.epsilon) {
        let class = model.class_or_only(class)?;
        let output = if model.is_multi_label() { class } else { 0 };
        let before = model.expansion.outputs().take(output).map(|own| own.indices.len()).sum();
        let own = model.expansion.outputs().skip(output).take(1);
        let terms = own.flat_map(|own| own.indices.iter().zip(own.coefficients));
        let slacks = terms.zip(model.slacks.iter().skip(before));
        let mut slacks: Vec<_> = slacks.filter(|one| *one.0.1 != 0.0).collect();
        slacks.sort_by_key(|one| one.0.0);
        let errors = slacks.iter().zip(&score.coefficients);
        let errors = errors.map(|((_, slack), beta)| beta.signum() * (epsilon + *slack));
        let values = score.scorer(&|_| true)?.values(&score.support)?;
        let targets: Vec<f64> = values.iter().zip(errors).map(|(a, b)| a + b).collect();
        let mean = targets.iter().sum::<f64>() / targets.len() as f64;
        labels = targets.iter().map(|&target| target > mean).collect();
    }
    let sequences = score.support.iter().map(|own| vocabulary.without_gaps(own).collect());
    Ok(sequences.zip(labels).collect())
}

/// The frequency of each letter in the support vectors.
fn background(score: &ClassScore<'_>, vocabulary: &Vocabulary) -> Vec<f64> {
    let mut counts = vec![1.0; vocabulary.letters.len()];
    let known = score.support.iter().flatten().filter_map(|&letter| vocabulary.code(letter));
    known.for_each(|code| counts[code] += 1.0);
    if vocabulary.both_strands {
        counts = counts.iter().zip(counts.iter().rev()).map(|(own, other)| own + other).collect();
    }
    let total: f64 = counts.iter().sum();
    counts.iter().map(|count| count / total).collect()
}

/// The heaviest support vectors of the class, and their highest words that do not overlap.
fn sites<'a>(evidence: &Evidence, background: &'a [f64]) -> (Text<'a>, Vec<Site>) {
    let Evidence { vocabulary, text, sequences, along } = evidence;
    let (length, letters) = (vocabulary.length, vocabulary.letters.len());
    let words = along.iter().filter(|weight| !weight.is_nan());
    let count = words.clone().count();
    let mean = words.sum::<f64>() / count as f64;
    let is_peak = |&start: &usize| {
        let (own, before, after) =
            (along[start], start.saturating_sub(length - 1), along.len().min(start + length));
        own > mean
            && !along[before..start].iter().any(|&other| other >= own)
            && !along[start..after].iter().any(|&other| other > own)
    };
    let site = |start| Site { start, weight: along[start] - mean };
    let mut sites: Vec<Site> = (0..along.len()).filter(is_peak).map(site).collect();
    sort_down(&mut sites, |site| site.weight);
    // Any sequence has some peaks, so a site counts only as far as it stands out from those.
    let most = (SITES_EACH * sequences).max(count / LETTERS_EACH).min(MOST_SITES);
    let floor = sites.get(most).map_or(0.0, |site| site.weight);
    sites.truncate(most);
    sites.iter_mut().for_each(|site| site.weight -= floor);

    let codes = text.iter().map(|&letter| vocabulary.code(letter).unwrap_or(letters) as u8);
    let both_strands = vocabulary.both_strands;
    (Text { codes: codes.collect(), length, both_strands, background }, sites)
}
