//! Diagnostics against their definitions.

use mercer_gram::{Gram, Matrix, Silent};
use mercer_multiclass::{Fit, Multiclass, Strategy};
use mercer_select::{
    Concern, CrossValidation, Diagnosis, GramProfile, Inspector, Point, Splitter, Targets,
};
use mercer_solver::Solver;

use crate::fixtures::{Computed, clouds, dot, matrix, rbf};

fn diagnose(gram: &Matrix<'_>, labels: &[usize], strategy: Strategy, c: f64) -> (Fit, Diagnosis) {
    let mut sizes = vec![0; labels.iter().max().unwrap() + 1];
    labels.iter().for_each(|&label| sizes[label] += 1);
    let machine = Multiclass::new(strategy).c(c).solver(Solver::new().tolerance(1e-6));
    let fit = machine.fit(gram, labels, sizes.len()).unwrap();
    let inspector = Inspector::new(fit.rule(), &sizes, labels.len()).tolerance(1e-6);
    let inspector = inspector.profile(GramProfile::of(gram).unwrap());
    let diagnosis = inspector.diagnose(fit.expansion(), fit.slacks(), &|_, _| c).unwrap();
    (fit, diagnosis)
}

#[test]
fn figures_equal_those_of_the_weight_vector() {
    let (x, labels) = clouds(200, 2);
    let (fit, diagnosis) = diagnose(&matrix(&x, dot), &labels, Strategy::OneVsRest, 0.5);
    let output = fit.expansion().outputs().next().unwrap();
    let terms =
        || output.indices.iter().map(|&k| x[fit.support_vectors()[k]]).zip(output.coefficients);
    let w = [0, 1].map(|axis| terms().map(|(x, beta)| beta * x[axis]).sum::<f64>());
    assert!((diagnosis.machines[0].margin.unwrap() * dot(w, w).sqrt() - 1.0).abs() < 1e-5);

    let margin = |i: usize| (2.0 * labels[i] as f64 - 1.0) * (dot(w, x[i]) + output.bias);
    let count = |from: f64, to: f64| (0..200).filter(|&i| (from..to).contains(&margin(i))).count();
    let found = diagnosis.records;
    assert_eq!(
        [found.misclassified, found.inside, found.on_margin, found.outside],
        [count(-99.0, 0.0), count(0.0, 0.9999), count(0.9999, 1.0001), count(1.0001, 99.0)]
    );
    let at_bound = terms().filter(|(_, beta)| beta.abs() == 0.5).count();
    assert_eq!((diagnosis.at_bound, diagnosis.free), (at_bound, terms().count() - at_bound));
}

#[test]
fn each_fault_raises_its_concern_and_a_sound_fit_none() {
    let (x, labels) = clouds(150, 3);
    for strategy in [Strategy::OneVsOne, Strategy::OneVsRest] {
        let concerns = |gram: &Matrix<'_>, c| diagnose(gram, &labels, strategy, c).1.concerns;
        assert_eq!(concerns(&rbf(&x, 1.0), 1.0), []);
        assert_eq!(concerns(&rbf(&x, 1e4), 10.0), [Concern::NearDiagonal]);
        assert_eq!(concerns(&rbf(&x, 1.0), 1e5), [Concern::TinyMargin]);
        assert_eq!(concerns(&rbf(&x, 1.0), 1e-3), [Concern::ClassAtBound]);
    }
}

#[test]
fn the_profile_is_exact_on_few_samples() {
    let gram = Matrix::new(2, vec![4.0, 1.0, 1.0, 4.0]).unwrap();
    assert_eq!(GramProfile::of(&gram).unwrap(), GramProfile::new(3.0, 1.0 / 16.0).unwrap());
    assert!(GramProfile::new(f64::NAN, 1.0).is_err());
}

#[test]
fn entries_and_products_give_about_the_true_profile() {
    let gram = rbf(&clouds(400, 3).0, 30.0);
    let rows = || gram.entries().chunks(400);
    let mut masses = Vec::from_iter(rows().map(|row| row.iter().map(|k| k * k).sum::<f64>() - 1.0));
    masses.sort_by(f64::total_cmp);
    let variance = 1.0 - rows().flatten().sum::<f64>() / 160_000.0;
    for operator in [false, true] {
        let found = GramProfile::of(&Computed(gram.entries(), operator)).unwrap();
        assert!((found.variance() - variance).abs() < 0.01, "{found:?}");
        assert!((found.overlap() / masses[200]).log2().abs() < 1.0, "{found:?}");
    }
}

#[test]
fn an_estimate_tells_a_broad_kernel_from_a_narrow_one() {
    let x = clouds(400, 3).0;
    let broad = rbf(&x, 0.1);
    let (rough, close) = (GramProfile::estimate(&broad).unwrap(), GramProfile::of(&broad).unwrap());
    assert!((rough.variance() / close.variance()).log2().abs() < 1.0, "{rough:?}");
    assert!((rough.overlap() / close.overlap()).log2().abs() < 1.0, "{rough:?}");
    let narrow = rbf(&x, 1e4);
    assert_eq!(GramProfile::estimate(&narrow).unwrap(), GramProfile::of(&narrow).unwrap());
}

#[test]
fn changed_labels_lead_the_suspects() {
    use Strategy::{OneVsOne, OneVsRest};
    for (strategy, classes) in [(OneVsRest, 2), (OneVsRest, 3), (OneVsOne, 3)] {
        let (mut x, truth) = clouds(150, classes);
        x.iter_mut().zip(&truth).for_each(|(x, &class)| x[class % 2] += 3.0 + 3.0 * class as f64);
        let (gram, mut labels, changed) = (rbf(&x, 0.2), truth.clone(), [10, 51, 92]);
        changed.into_iter().for_each(|i| labels[i] = (labels[i] + 1) % classes);

        let (fit, diagnosis) = diagnose(&gram, &labels, strategy, 1.0);
        let mut top =
            Vec::from_iter(diagnosis.suspects[..3].iter().map(|s| fit.support_vectors()[s.index]));
        top.sort_unstable();
        assert_eq!(top, changed);

        let targets = Targets::classes(&labels, classes).unwrap();
        let folds = Splitter::new(5).repeats(2).split(&targets, &Silent).unwrap();
        let settings = CrossValidation::new(&targets).strategy(strategy);
        let found = settings.run(&(&gram as &dyn Gram), &folds, &Point::svc(1.0)).unwrap();
        let mut top = Vec::from_iter(found.suspects()[..3].iter().map(|s| (s.index, s.looks_like)));
        top.sort_unstable();
        assert_eq!(top, changed.map(|i| (i, Some(truth[i]))));
    }
}
