//! The enrichment of motifs in labelled records.

use std::collections::HashSet;

use mercer_seq::{Sequences, reverse_codes};
use rayon::prelude::*;

use super::enrichment::{Among, Sample};
use super::motif::{Motif, Motifs};
use crate::explain::vocabulary::Vocabulary;
use crate::{Event, Model, Monitor, Result, Review, Silent};

/// A record has been seen if it holds so many letters from the middle of a support vector.
const STRETCH: usize = 48;
/// A few records may have been seen by chance, as copies of a genome's repeats are. If more than this
/// share have, the others may be training records too.
const SEEN_BY_CHANCE: f64 = 0.05;

pub fn count_motifs(
    model: &Model,
    found: &mut Motifs,
    review: &Review<'_>,
    monitor: &dyn Monitor,
) -> Result<()> {
    let (class, fitted) = (model.find_class(&found.class)?, model.on_sequences()?);
    let labels = members(model, class, review);
    if !labels.contains(&true) || !labels.contains(&false) {
        return Ok(());
    }
    let vocabulary = Vocabulary::new(&found.alphabet, STRETCH, found.both_strands);
    let x = fitted.encode(&review.data, false, &Silent)?;
    let mut records: Vec<(Vec<u8>, bool)> =
        x.iter().map(|own| vocabulary.without_gaps(own).collect()).zip(labels).collect();

    let seen = seen(&records, &fitted.samples, &vocabulary);
    let count = seen.iter().filter(|&&is_seen| is_seen).count();
    let mut among = Among::TrainingRecords;
    if count as f64 <= SEEN_BY_CHANCE * records.len() as f64 {
        among = Among::HeldOutRecords;
        records = records.into_iter().zip(seen).filter(|one| !one.1).map(|one| one.0).collect();
    }
    let mut unproven = std::mem::take(&mut found.unproven);
    let scanners = found.motifs.iter().chain(&unproven).map(|motif| found.scanner(motif));
    let scanners = Vec::from_iter(scanners);
    let sample =
        Sample::new(among, records, &found.alphabet, found.both_strands, &found.background);
    let all = found.motifs.par_iter_mut().chain(&mut unproven);
    all.zip(scanners).try_for_each(|(motif, scanner)| {
        motif.enrichment = sample.enrichment(&motif.group, &scanner);
        monitor.report(Event::progress("counting motifs", 1.0))
    })?;
    found.motifs.extend(proven(unproven));
    Ok(())
}

/// Those that are significant now, by Bonferroni's correction. They take the first of all the ids.
fn proven(counted: Vec<Motif>) -> impl Iterator<Item = Motif> {
    let ids = Vec::from_iter(counted.iter().map(|motif| motif.id.clone()));
    let tries = counted.len() as f64;
    let judge = move |mut motif: Motif| {
        motif.e_value = tries * motif.enrichment.p_value;
        motif.is_significant().then_some(motif)
    };
    counted.into_iter().filter_map(judge).zip(ids).map(|(mut motif, id)| {
        motif.id = id;
        motif
    })
}

/// Whether each record is of the class. In regression, the mean of the values parts the two.
fn members(model: &Model, class: usize, review: &Review<'_>) -> Vec<bool> {
    let labels = review.data.labels().filter(|_| model.task().is_regression());
    let Some(numbers) = labels.and_then(|labels| labels.to_numbers().ok()) else {
        return review.truths().map(|own| own.contains(&class)).collect();
    };
    // The classes of a regression are its several columns, or else `lower` and `higher`.
    let (column, is_higher) = match model.targets().get(class) {
        Some(name) => (numbers.classes().iter().position(|own| own == name).unwrap_or(class), true),
        None => (0, class == 1),
    };
    let values = numbers.targets().columns().nth(column).unwrap_or_default();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|&value| (value > mean) == is_higher).collect()
}

/// Whether each record holds the middle of a support vector, as it does if it is that record, or
/// another window around the same summit.
fn seen(records: &[(Vec<u8>, bool)], support: &Sequences, vocabulary: &Vocabulary) -> Vec<bool> {
    let codes = |sequence: &[u8]| -> Vec<u8> {
        let code = |letter| vocabulary.code(letter).map_or(u8::MAX, |code| code as u8);
        vocabulary.without_gaps(sequence).map(code).collect()
    };
    let support = Vec::from_iter(support.iter().map(codes).filter(|own| !own.is_empty()));
    let length = support.iter().map(Vec::len).fold(STRETCH, usize::min);
    let mut middles = HashSet::new();
    // Unrelated records share simple repeats, which have few different words.
    let is_telling = |middle: &&[u8]| {
        2 * HashSet::<_>::from_iter(middle.windows(4)).len() >= middle.windows(4).len()
    };
    for middle in
        support.iter().map(|own| &own[(own.len() - length) / 2..][..length]).filter(is_telling)
    {
        middles.insert(middle.to_vec());
        if vocabulary.both_strands {
            middles.insert(reverse_codes(middle.iter().copied()).collect());
        }
    }
    let is_seen = |own: &[u8]| codes(own).windows(length).any(|stretch| middles.contains(stretch));
    records.par_iter().map(|one| is_seen(&one.0)).collect()
}
