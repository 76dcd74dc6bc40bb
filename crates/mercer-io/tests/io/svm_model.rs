use mercer_io::svm_model::{Sample, SvmModel};

use crate::{assert_error, input, saved_forms};

const THREE_CLASSES: &str = "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 3\ntotal_sv 3\n\
    rho 1 2 3\nlabel 7 -1 2\nnr_sv 1 1 1\nSV\n1 2 1:1 4:2\n-1 3\n-2 -3 2:0.25\n";

#[test]
fn every_saved_form_reads_alike_and_is_written_as_the_clean_one() {
    for form in saved_forms(THREE_CLASSES) {
        assert!(SvmModel::is_format_of(&input(&form)));
        if form.ends_with(b"0.25") {
            assert!(SvmModel::read(input(&form)).unwrap_err().to_string().contains("cut short"));
            continue;
        }
        let model = SvmModel::read(input(&form)).unwrap();
        assert_eq!(model.label, [7, -1, 2]);
        assert_eq!(model.support_vectors[1], (vec![-1.0, 3.0], Sample::Vector(Vec::new())));
        let mut copy = Vec::new();
        model.write(&mut copy).unwrap();
        assert_eq!(String::from_utf8(copy).unwrap(), THREE_CLASSES);
    }
    assert!(!SvmModel::is_format_of(&input("1 1:2\n")));
}

#[test]
fn a_sequence_may_stand_for_the_vector() {
    let text = "svm_type epsilon_svr\nkernel_type wgkm\nL 3\nH 5.5\nnr_class 2\ntotal_sv 1\nrho 0\n\
        SV\n-0.5 ACgtN\n";
    let model = SvmModel::read(input(text)).unwrap();
    assert_eq!(model.parameters["H"], 5.5);
    assert_eq!(model.support_vectors, [(vec![-0.5], Sample::Sequence("ACgtN".into()))]);
}

#[test]
fn faults_are_named() {
    for (old, new, line, words) in [
        ("-2 -3 2:0.25\n", "", Some(11), "promises 3 support vectors, but 2"),
        ("-1 3\n", "-1\n", Some(11), "begins with 2 coefficients"),
        ("-1 3\n", "-1 nan\n", Some(11), "`nan` is not a finite number"),
        ("1:1 4:2", "4:1 4:2", Some(10), "must rise"),
        ("2:0.25", "2;0.25", Some(12), "neither"),
        ("gamma 0.5", "gamma", Some(3), "one value"),
        ("gamma", "sigma", Some(3), "no such line"),
        ("rho 1 2 3", "rho 1", None, "`rho` has 1 values instead of 3"),
        ("nr_class 3", "nr_class 18446744073709551615", None, "`label` has 3"),
        ("nr_sv 1 1 1", "nr_sv 1 18446744073709551615 3", None, "does not add up"),
        ("total_sv 3\n", "", None, "lacks"),
    ] {
        assert_error(SvmModel::read(input(THREE_CLASSES.replace(old, new))), line, words);
    }
    assert_error(SvmModel::read(input("svm_type c_svc\n")), Some(1), "before its `SV` line");
}
