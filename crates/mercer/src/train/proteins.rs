//! What `auto` comes to for proteins.
//!
//! It goes by the sizes of the set and of its classes alone, so that all folds share their alignments.

use mercer_gram::Targets;
use mercer_gram::setting::KERNEL;
use mercer_gram::statistics::sort_up;
use mercer_seq::Sequences;

use crate::{Monitor, Result, Task};

/// The most cells that aligning every pair may take: about two minutes of one core.
const MOST_CELLS: f64 = 1e12;
/// What a pair costs beside its cells, as so many more residues in each protein.
const OVERHEAD: f64 = 20.0;
/// Classes are families if most have under this share of the records.
const FAMILY_SHARE: f64 = 1.0 / 16.0;
/// With a mean length under this, the sequences are peptides.
const PEPTIDE: f64 = 60.0;
/// Each class has about so many landmarks, or more.
const LANDMARKS_OF_A_CLASS: usize = 3;

/// The kernel, and whether the classes are families. Alignments alone tell those apart, and hardly any
/// record is an exception that a small C would have to overlook. For other traits, composition counts too.
pub(super) fn choose(
    all: &Sequences,
    (task, targets): (Task, &Targets),
    has_many_classes: bool,
    monitor: &dyn Monitor,
) -> Result<(String, bool)> {
    let length = all.total_letters() as f64 / all.len().max(1) as f64;
    let are_families = length >= PEPTIDE && (task == Task::OneClass || are_small(targets));
    let affordable = (2.0 * MOST_CELLS).sqrt() / (length + OVERHEAD);
    if all.len() as f64 <= affordable {
        let composition = if are_families { "" } else { "+spectrum:k=1,rbf=3,weight=0.5" };
        return Ok((format!("alignment{composition}"), are_families));
    }
    monitor.note(&format!(
        "aligning every pair would take {:.1e} cells, past the budget of {MOST_CELLS:.0e}, so each \
         protein is aligned only with the landmarks that a quick search finds close; {} aligns all",
        MOST_CELLS * (all.len() as f64 / affordable).powi(2),
        KERNEL.to("alignment")
    ))?;
    let landmarks = (affordable as usize).max(LANDMARKS_OF_A_CLASS * targets.class_count());
    // Windows speak for proteins that have no relative among the landmarks, but cost time for each class.
    let rest = if has_many_classes { "" } else { ",weight=0.5+window" };
    Ok((format!("neighbours:landmarks={landmarks}{rest}+composition:weight=0.3"), are_families))
}

fn are_small(targets: &Targets) -> bool {
    if targets.numbers().is_some() {
        return false;
    }
    let mut sizes = targets.sizes(None).0;
    sort_up(&mut sizes, |&size| size);
    let median = sizes.get(sizes.len().saturating_sub(1) / 2);
    median.is_some_and(|&size| size <= FAMILY_SHARE * targets.records() as f64)
}
