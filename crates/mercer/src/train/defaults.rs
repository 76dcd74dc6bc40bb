//! What `auto` comes to for sequences, where the alphabet, the task or the number of classes decide it.

use mercer_data::Field;
use mercer_gram::Targets;

use super::proteins;
use crate::encode::{choose_alphabet, median_length};
use crate::kernel::{KernelSettings, default_kernel};
use crate::{Alphabet, Dataset, KernelSpec, Kind, Monitor, Result, Silent, Task};

/// With more classes than this, each has few records against the rest, and needs a larger C.
pub(crate) const MANY_CLASSES: usize = 20;
/// `rbf` has no product, so beside it texts and sequences would take quadratic time too.
pub(crate) const MOST_FOR_RBF: usize = 20_000;
const LARGER_C: f64 = 10.0;
/// Longer words of a marker gene would gain little, and be lost to errors in the reads.
const LONGEST_WORDS: usize = 9;

/// The kernel, and a factor for C. `None` leaves the choice to each fold, or to the kind of records.
pub(crate) fn settle_auto(
    alphabet: Option<&Alphabet>,
    data: &Dataset,
    (task, targets): (Task, &Targets),
    monitor: &dyn Monitor,
) -> Result<Option<(KernelSpec, f64)>> {
    let Some(all) = data.sequences() else { return Ok(None) };
    let alphabet = choose_alphabet(alphabet, all, data.origins(), &Silent)?;
    if alphabet.is_protein() {
        let has_many_classes = targets.class_count() > MANY_CLASSES;
        let (kernel, are_families) =
            proteins::choose(all, (task, targets), has_many_classes, monitor)?;
        return Ok(Some((kernel.parse()?, if are_families { LARGER_C } else { 1.0 })));
    }
    if !alphabet.is_nucleic() || task == Task::OneClass {
        return Ok(Some((default_kernel(Kind::Sequences, Some(&alphabet)).parse()?, 1.0)));
    }
    if !targets.has_classes() || targets.class_count() <= MANY_CLASSES {
        return Ok(None);
    }
    // So many classes are taxa or families, which exact words tell apart. There should be a few
    // hundred times more possible words than a sequence holds.
    let length = median_length(all.iter()).max(1);
    let k = ((length as f64).log(4.0).round() as usize + 4).min(length.div_ceil(2));
    Ok(Some((format!("spectrum:k={},strands=2", k.min(LONGEST_WORDS)).parse()?, LARGER_C)))
}

/// The kernel of each field, if there are several.
pub(super) fn settle_fields(
    settings: &KernelSettings,
    data: &Dataset,
    problem: (Task, &Targets),
) -> Result<Vec<Option<KernelSpec>>> {
    let settle = |(place, field): (usize, &Field)| match field.content.kind() {
        Kind::Vectors if data.len() > MOST_FOR_RBF => "linear".parse().map(Some),
        Kind::Sequences => {
            let (alphabet, own) = (settings.alphabet.as_ref(), data.with_fields(&[place]));
            Ok(settle_auto(alphabet, &own, problem, &Silent)?.map(|(spec, _)| spec))
        }
        _ => Ok(None),
    };
    data.fields().iter().enumerate().map(settle).collect()
}
