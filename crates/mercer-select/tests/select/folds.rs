//! Folds and samples.

use std::collections::BTreeSet;

use mercer_gram::Silent;
use mercer_select::{Folds, Splitter, Targets};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixtures::assert_refused;

/// How much the folds differ in their numbers of the records that pass a test.
fn unevenness(folds: &Folds, test: impl Fn(usize) -> bool) -> usize {
    let counts = (0..folds.count()).map(|k| folds.held_out(k).iter().filter(|&&i| test(i)).count());
    counts.clone().max().unwrap() - counts.min().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(64)
    })]

    #[test]
    fn each_repeat_holds_out_each_record_once_and_evenly(
        mut labels in vec(0..9_usize, 0..60), count in 2..6_usize, seed: u64,
    ) {
        labels.extend([0, 1].repeat(count));
        let targets = Targets::classes(&labels, 9).unwrap();
        let folds = Splitter::new(count).repeats(2).seed(seed).split(&targets, &Silent).unwrap();
        for repeat in [0..count, count..2 * count] {
            let mut held: Vec<usize> = repeat.flat_map(|k| folds.held_out(k).to_vec()).collect();
            held.sort_unstable();
            prop_assert_eq!(held, Vec::from_iter(0..labels.len()));
        }
        let rest = (0..labels.len()).filter(|i| !folds.held_out(1).contains(i));
        prop_assert_eq!(folds.training(1), Vec::from_iter(rest));
        prop_assert!(unevenness(&folds, |_| true) <= 1);
        prop_assert!((0..9).all(|class| unevenness(&folds, |i| labels[i] == class) <= 1));
    }
}

#[test]
fn a_seed_always_gives_the_same_folds() {
    let targets = Targets::classes(&[0, 1].repeat(6), 2).unwrap();
    let split = |seed| Splitter::new(3).repeats(2).seed(seed).split(&targets, &Silent).unwrap();
    assert_eq!([split(0).held_out(0), split(0).held_out(3)], [[0, 8, 9, 11], [0, 3, 7, 8]]);
    assert_ne!(split(0), split(1));
}

#[test]
fn groups_stay_whole_and_classes_are_spread() {
    let mut rng = fastrand::Rng::with_seed(3);
    let groups: Vec<usize> = (0..3000).map(|_| rng.usize(..12) * rng.usize(..12)).collect();
    let labels: Vec<usize> =
        groups.iter().map(|group| usize::from(rng.usize(..8) < group % 5)).collect();
    let targets = Targets::classes(&labels, 2).unwrap();
    let folds = Splitter::new(4).repeats(2).groups(&groups).split(&targets, &Silent).unwrap();
    for fold in 0..folds.count() {
        let held = BTreeSet::from_iter(folds.held_out(fold).iter().map(|&i| groups[i]));
        assert!(folds.training(fold).iter().all(|&i| !held.contains(&groups[i])));
    }
    assert!((0..4).all(|k| folds.held_out(k) != folds.held_out(7)));
    assert!((0..2).all(|class| unevenness(&folds, |i| labels[i] == class) < 100));

    let each = Splitter::leave_one_out().groups(&groups).split(&targets, &Silent).unwrap();
    assert_eq!(each.count(), BTreeSet::from_iter(&groups).len());
}

#[test]
fn every_label_of_a_set_is_spread() {
    let mut rng = fastrand::Rng::with_seed(4);
    let set = |_| (0..8).filter(|&label| rng.usize(..2 << label) == 0).collect();
    let sets: Vec<Vec<usize>> = (0..2000).map(set).collect();
    let folds = Splitter::new(5).split(&Targets::label_sets(&sets, 8).unwrap(), &Silent).unwrap();
    for label in 0..8 {
        assert!(unevenness(&folds, |i| sets[i].contains(&label)) <= 2, "{label}");
    }
    assert!(unevenness(&folds, |_| true) <= 20);
}

#[test]
fn given_folds_can_be_purged_of_relatives() {
    let folds = Folds::given(&[Some(9), Some(2), None, Some(9), Some(2), Some(2)]).unwrap();
    assert_eq!((folds.held_out(0), folds.training(1)), (&[1, 4, 5][..], vec![1, 2, 4, 5]));
    let keys = b"abbacd";
    let purged = folds.purge(|held| keys.map(|key| held.iter().any(|&i| keys[i] == key)).into());
    assert_eq!([purged.training(0), purged.part(1..2).training(0)], [vec![0, 3], vec![1, 2, 4, 5]]);
}

#[test]
fn some_records_are_split_as_they_would_be_alone() {
    let labels = Vec::from_iter((0..60).map(|i| i * i % 3));
    let members = Vec::from_iter((0..60).filter(|i| i % 4 > 0));
    let own = Vec::from_iter(members.iter().map(|&i| labels[i]));
    let [all, own] = [&labels, &own].map(|labels| Targets::classes(labels, 2).unwrap());
    let within = Splitter::new(3).split_within(&all, members.clone()).unwrap();
    let alone = Splitter::new(3).split(&own, &Silent).unwrap();
    assert_eq!(within.training(1), Vec::from_iter(alone.training(1).iter().map(|&i| members[i])));
    assert_refused(Splitter::new(3).split_within(&all, vec![1, 60]), "among the targets");
}

#[test]
fn what_cannot_be_split_is_explained() {
    let targets = Targets::classes(&[0, 0, 0, 0, 1, 1, 1], 2).unwrap();
    let split = |splitter: Splitter<'_>| splitter.split(&targets, &Silent);
    assert_refused(split(Splitter::new(3).groups(&[5; 7])), "a single group");
    assert_refused(split(Splitter::new(3).groups(&[0, 1, 0, 1, 0, 1, 0])), "use 2 folds");
    assert_refused(split(Splitter::new(3).groups(&[0])), "groups has 1 entries, but needs 7");
    assert_refused(split(Splitter::new(4)), "only one has so many");
    assert_refused(split(Splitter::new(8)), "at least 8 records, not 7");
    assert_refused(split(Splitter::new(1)), "from 2 to");
    assert_refused(split(Splitter::new(2).repeats(0)), "repeats");
    assert_refused(split(Splitter::leave_one_out().repeats(2)), "never vary");
    assert_refused(Folds::given(&[Some(1), Some(1)]), "none to train on");
    assert_refused(Folds::given(&[None]), "no record");
    assert_refused(Targets::classes(&[0, 2], 2), "index 1");
}

#[test]
fn a_sample_keeps_the_shares_and_the_rare_classes() {
    let labels = [vec![0; 700], vec![1; 298], vec![2; 2]].concat();
    let targets = Targets::classes(&labels, 3).unwrap();
    let sample = targets.sample(101, 1);
    assert_eq!(
        [0, 1, 2].map(|class| sample.iter().filter(|&&i| labels[i] == class).count()),
        [70, 30, 1]
    );
    assert!(sample.is_sorted() && targets.sample(50, 1).iter().all(|i| sample.contains(i)));
    assert_ne!(sample, targets.sample(101, 2));
    assert_eq!(targets.sample(5000, 1), Vec::from_iter(0..1000));
}
