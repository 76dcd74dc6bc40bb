//! What counts where, in a model that compares sequences position by position.

use mercer_gram::statistics::sort_down;

use super::TermWeight;
use super::class_score::ClassScore;
use super::shares::{Rows, Shares};
use crate::kernel::NamedKernel;
use crate::{Error, Model, Monitor, Result};

/// The mean is over so many support vectors, or with tables over so many letters if that is more.
const FEWEST: usize = 50;
const LETTERS: usize = 1 << 19;

pub(super) fn position_weights(
    model: &Model,
    class: Option<&str>,
    monitor: &dyn Monitor,
) -> Result<Vec<f64>> {
    let Some(length) = model.sequence_length().filter(|_| model.is_positional()) else {
        return Err(Error::usage(format!(
            "kernel {} does not compare sequences position by position, so no position has a \
             weight of its own; that takes a kernel such as `degree`",
            model.kernel()
        )));
    };
    let score = ClassScore::new(model, model.class_or_only(class)?)?;
    let are_positional = Vec::from_iter(model.kernel().kernels().map(NamedKernel::is_positional));
    let mut shares = Shares::new(&score, &|place| are_positional[place])?;
    let sample = |most| score.support.iter().step_by(score.support.len().div_ceil(most).max(1));
    let mut values = shares.values(&sample(FEWEST).collect(), Rows::Hypothetical, monitor)?.0;
    if shares.has_tables() {
        let sample = sample((LETTERS / length.max(1)).max(FEWEST)).collect();
        values = shares.values(&sample, Rows::Hypothetical, monitor)?.0;
    }

    let size = score.alphabet().size();
    let mut weights = vec![0.0; length * size];
    let records = values.chunks(weights.len().max(1));
    let count = records.len() as f64;
    for record in records {
        weights.iter_mut().zip(record).for_each(|(weight, value)| *weight += value / count);
    }
    for row in weights.chunks_mut(size) {
        let mean = row.iter().sum::<f64>() / size as f64;
        row.iter_mut().for_each(|weight| *weight -= mean);
    }
    Ok(weights)
}

pub(super) fn top_positions<'a>(
    model: &'a Model,
    class: &str,
    top: usize,
    monitor: &dyn Monitor,
) -> Result<Vec<TermWeight<'a>>> {
    let mut ranked =
        Vec::from_iter(position_weights(model, Some(class), monitor)?.into_iter().zip(0..));
    sort_down(&mut ranked, |one| one.0);
    let class = &model.classes[model.find_class(class)?];
    let letters = model.on_sequences()?.encoder.alphabet.letters().as_bytes();
    let named = ranked.into_iter().take(top).map(|(weight, at): (f64, usize)| {
        let term =
            format!("{}@{}", char::from(letters[at % letters.len()]), at / letters.len() + 1);
        TermWeight { class, term: term.into(), weight }
    });
    Ok(named.collect())
}
