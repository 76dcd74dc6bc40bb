//! Labels that were flipped on purpose are found again.

use std::collections::BTreeSet;

use mercer::{Silent, Source, Trainer};

use crate::common::*;

#[test]
fn most_of_nfe2s_flipped_labels_are_the_top_suspects() {
    let Some(folder) = data_set("nfe2") else { return };
    let file = |side| [folder.join(format!("train.{side}.fa.gz"))];
    let data = Source::two_classes(file("pos"), file("neg")).read(&Silent).unwrap();
    let (size, mut random, mut flipped) = (data.len(), Random(1), BTreeSet::new());
    while flipped.len() < size / 50 {
        flipped.insert(random.below(size));
    }
    let truth = data.labels().unwrap().indices().unwrap().iter().enumerate();
    let labels: Vec<_> =
        truth.map(|(i, class)| ["no", "yes"][class ^ usize::from(flipped.contains(&i))]).collect();
    let data =
        data.with_labels(labels).unwrap().with_ids((0..size).map(|i| i.to_string())).unwrap();

    let model = fit(&Trainer::new(), &data);
    let diagnosis = model.diagnose().unwrap();
    let top = model.suspects(&diagnosis).take(flipped.len());
    let found = top.filter(|suspect| flipped.contains(&suspect.id.parse().unwrap())).count();
    println!("{found} of the top {} suspects were flipped", flipped.len());
    assert!(2 * found > flipped.len());
}
