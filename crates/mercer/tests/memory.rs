//! Records that come from memory. The command line's tests cover files.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use mercer::{Dataset, Error, Event, Scaling, Silent, Trainer, WarningKind};
use sprs::CsMat;

fn scores(trainer: &Trainer, train: &Dataset, test: &Dataset) -> Vec<f64> {
    let model = trainer.fit(train, &Silent).unwrap();
    let predictions = model.classifier().unwrap().predict(test, &Silent).unwrap();
    predictions.iter().map(|prediction| prediction.score).collect()
}

#[test]
fn vectors_and_their_dot_products_give_one_line() {
    // The points 1, 3 and 4 are parted by f(x) = x − 2.
    let labels = ["low", "up", "up"];
    let column =
        |x: Vec<f64>| CsMat::new_csc((x.len(), 1), vec![0, x.len()], (0..x.len()).collect(), x);
    let train = Dataset::from_vectors(column(vec![1.0, 3.0, 4.0]).view()).unwrap();
    let test = Dataset::from_vectors(column(vec![7.0]).view()).unwrap();
    let linear = Trainer::new().kernel("linear".parse().unwrap()).c(10.0);
    assert!((scores(&linear, &train.with_labels(labels).unwrap(), &test)[0] - 5.0).abs() < 1e-2);

    let products = vec![1.0, 3.0, 4.0, 3.0, 9.0, 12.0, 4.0, 12.0, 16.0];
    let train = Dataset::from_kernel_values(3, products).unwrap().with_labels(labels).unwrap();
    let test = Dataset::from_kernel_values(3, vec![7.0, 21.0, 28.0]).unwrap();
    assert!((scores(&Trainer::new().c(10.0), &train, &test)[0] - 5.0).abs() < 1e-2);
}

#[test]
fn what_does_not_fit_is_an_error() {
    let two = || Dataset::from_sequences(["ACGT", "TTGA"]);
    assert!(two().with_labels(["a"]).is_err());
    assert!(two().with_ids(["a", "b", "c"]).is_err());
    assert!(two().with_weights(vec![1.0, f64::NAN]).is_err());
    assert!(Dataset::from_kernel_values(2, vec![1.0; 3]).is_err());
    assert!(Dataset::from_kernel_values(1, vec![f64::INFINITY]).is_err());
    assert!(Trainer::new().fit(&two(), &Silent).unwrap_err().is_usage());
    let none = Dataset::from_sequences([""; 0]).with_labels([""; 0]).unwrap();
    assert!(Trainer::new().fit(&none, &Silent).is_err());
}

#[test]
fn a_monitor_hears_of_records_by_name_and_can_cancel() {
    let data = Dataset::from_sequences(["ACGTAC", "AC", "TTGATT"]);
    let data = data.with_ids(["x", "tiny", "z"]).unwrap().with_labels(["a", "a", "b"]).unwrap();
    let trainer = Trainer::new().kernel("spectrum:k=3".parse().unwrap());
    let heard = Mutex::new(Vec::new());
    let stop_at_a_warning = |event: &Event<'_>| match event {
        Event::Warning(warning) => {
            heard.lock().unwrap().push((*warning).clone());
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    };
    assert!(matches!(trainer.fit(&data, &stop_at_a_warning), Err(Error::Cancelled)));
    let [warning] = &heard.into_inner().unwrap()[..] else { panic!("there should be one warning") };
    assert_eq!(warning.kind, WarningKind::NoFeatures);
    assert!(warning.message.ends_with("1 record: `tiny`"), "{warning}");
}

#[test]
fn rows_that_are_lent_keep_their_names_and_their_classes_order() {
    // With the classes at 0, 2 and 4 on a line, the pairs are parted at 1, 2 and 3.
    let entries: Arc<[f64]> = [0.0, 7.0, 2.0, 7.0, 4.0, 7.0].into();
    let data = Dataset::from_rows(2, entries.clone()).unwrap().with_feature_names(["x", "y"]);
    let data = data.unwrap().with_classes(["z", "a", "m"], &[0, 1, 2]).unwrap();
    assert_eq!(Arc::strong_count(&entries), 2);
    let trainer = Trainer::new().kernel("linear".parse().unwrap()).scale(Scaling::None);
    assert!(trainer.fit(&data, &Silent).is_err(), "each record is a class of its own");

    let model = trainer.lenient(true).fit(&data, &Silent).unwrap();
    assert_eq!(model.classes(), ["z", "a", "m"]);
    assert!(model.feature_names().unwrap().eq(["x", "y"]));
    assert_eq!(model.vectors().unwrap().to_dense().as_slice().unwrap(), &entries[..]);
    assert_eq!(model.iterations().unwrap().len(), 3);
    let (new, mut values) = (Dataset::from_rows(2, [6.0, 7.0]).unwrap(), Vec::new());
    let keep = |own: &[f64]| {
        values.extend(own.iter().map(|value| (1e3 * value).round() / 1e3));
        Ok(())
    };
    model.classifier().unwrap().decision_values(&new, &Silent, keep).unwrap();
    assert_eq!(values, [5.0, 2.0, 3.0]);
}

#[test]
fn names_and_places_that_do_not_fit_are_errors() {
    let two = || Dataset::from_rows(2, [1.0, 2.0, 3.0, 4.0]).unwrap();
    assert!(Dataset::from_rows(3, [1.0; 4]).is_err() && Dataset::from_rows(0, []).is_err());
    assert!(Dataset::from_rows(1, [f64::INFINITY]).is_err());
    assert!(
        two().with_feature_names(["x"]).is_err() && two().with_feature_names(["x"; 2]).is_err()
    );
    assert!(two().with_classes(["a", "b"], &[0, 2]).is_err());
    assert!(two().with_classes(["a", "a"], &[0, 1]).is_err());
    let sets = two().with_class_sets(["a", "b"], [vec![1, 1], vec![0]]).unwrap();
    assert!(sets.labels().unwrap().is_multi_label() && sets.labels().unwrap().of(0) == [1]);
}
