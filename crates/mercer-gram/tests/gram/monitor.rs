//! Cancelling, and the wording of warnings.

use std::ops::ControlFlow;

use mercer_gram::{Error, Event, Monitor, Silent, Warning, WarningKind};

#[test]
fn a_monitor_that_breaks_cancels() {
    let until_half = |event: &Event<'_>| match event {
        Event::Progress(progress) if progress.fraction > 0.5 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    until_half.report(Event::progress("solving", 0.1)).unwrap();
    assert!(matches!(until_half.report(Event::progress("solving", 0.9)), Err(Error::Cancelled)));
    Silent.report(Event::progress("solving", 0.9)).unwrap();
}

#[test]
fn a_warning_counts_its_samples_and_names_the_first() {
    let shown = |samples| Warning::new(WarningKind::Other, "odd").with_samples(samples).to_string();
    assert_eq!(shown(vec![]), "odd");
    assert_eq!(shown(vec![4]), "odd (the sample at index 4)");
    assert_eq!(shown(vec![4, 9]), "odd (2 samples, the first at index 4)");
}
