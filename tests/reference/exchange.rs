//! Models that pass between Mercer and LIBSVM or LS-GKM, and reduced ones.

use std::fs;
use std::path::Path;

use mercer::{Dataset, Kind, Model, Silent, Source, Task, Trainer};

use crate::common::*;
use crate::libsvm::run;

/// Statlog Heart as the file `two`, and as `four` with classes that do not come in sorted order.
fn heart() -> tempfile::TempDir {
    let (folder, path) = (tempfile::tempdir().unwrap(), in_repository("data/heart_scale"));
    let text = fs::read_to_string(path).unwrap();
    let relabel = |line: &str| {
        let class = usize::from(line.starts_with('+')) + 2 * usize::from(line.contains(" 2:1 "));
        format!("{}{}\n", [4, 0, -3, 9][class], &line[2..])
    };
    fs::write(folder.path().join("four"), text.lines().map(relabel).collect::<String>()).unwrap();
    let later_first = |line: &str| line.replacen("+1 ", "2 ", 1) + "\n";
    fs::write(folder.path().join("turned"), text.lines().map(later_first).collect::<String>())
        .unwrap();
    let earlier_first = |line: &str| line.replacen("+1 ", "-5 ", 1) + "\n";
    fs::write(folder.path().join("rising"), text.lines().map(earlier_first).collect::<String>())
        .unwrap();
    fs::write(folder.path().join("two"), text).unwrap();
    folder
}

/// Compares the model with `svm-predict` on the file `model`.
fn assert_predicts_alike(model: &Model, folder: &Path, input: &str) -> Option<()> {
    let data =
        Source::files([folder.join(input)]).for_model(model).read_unlabelled(&Silent).unwrap();
    let predictions = model.classifier().unwrap().predict(&data, &Silent).unwrap();
    let wants_odds = u8::from(model.calibration().is_some());
    run(folder, &format!("svm-predict -b {wants_odds} {input} model out"))?;
    let out = fs::read_to_string(folder.join("out")).unwrap();
    let numbers = |line: &str| Vec::from_iter(line.split(' ').flat_map(str::parse::<f64>));
    let mut rows = out.lines().map(numbers);
    let order = if wants_odds == 1 { rows.next().unwrap() } else { Vec::new() };
    assert_eq!(rows.clone().count(), data.len());
    for (theirs, ours) in rows.zip(predictions.iter()) {
        match model.task() {
            Task::Svr | Task::NuSvr => assert!((ours.score - theirs[0]).abs() < 1e-5),
            // A free support vector scores zero but for rounding.
            Task::OneClass => assert!(ours.score * theirs[0] > -1e-4),
            _ if wants_odds == 1 => {
                for (name, &odds) in model.classes().iter().zip(ours.scores) {
                    let at = order.iter().position(|&own| Ok(own) == name.parse()).unwrap();
                    // LIBSVM couples pairs by an iteration that stops at 0.005 / classes.
                    let error = mercer::multiclass::probability(odds) - theirs[1 + at];
                    assert!(error.abs() < 5e-3, "{ours:?} against {theirs:?}");
                }
            }
            _ => assert_eq!(ours.label.unwrap().parse(), Ok(theirs[0])),
        }
    }
    Some(())
}

fn export(model: &Model, folder: &Path) {
    model.to_libsvm().unwrap().write(fs::File::create(folder.join("model")).unwrap()).unwrap();
}

#[test]
fn libsvm_models_predict_as_in_svm_predict_and_again_when_written_back() {
    let folder = heart();
    let folder = folder.path();
    for (options, input) in [
        ("", "two"),
        ("-t 0 -b 1", "turned"),
        ("-t 1 -r 1 -b 1", "rising"),
        ("-t 3 -g 0.03", "four"),
        ("-s 1 -n 0.1 -b 1", "four"),
        ("-s 2 -n 0.2", "two"),
        ("-s 3 -b 1", "four"),
        ("-s 3 -p 100", "four"),
        ("-s 4 -t 1", "four"),
    ] {
        println!("{options} {input}");
        let Some(_) = run(folder, &format!("svm-train {options} {input} model")) else { return };
        let mut saved = Vec::new();
        Model::load(folder.join("model")).unwrap().write(&mut saved).unwrap();
        let model = Model::read(&saved[..]).unwrap();
        let has_odds = options.contains("-b 1") && model.task().is_classification();
        assert_eq!(model.calibration().is_some(), has_odds);
        assert_predicts_alike(&model, folder, input);
        export(&model, folder);
        assert_predicts_alike(&model, folder, input);
    }
}

#[test]
fn svm_predict_reads_converted_models_and_their_reductions() {
    let folder = heart();
    let folder = folder.path();
    for (trainer, input) in [
        (trainer("rbf:sigma=2").positive_label("-1"), "two"),
        (trainer("poly:coef0=1").probability(true), "two"),
        (trainer("rbf").c(10.0), "four"),
        (trainer("linear").probability(true), "four"),
        (trainer("rbf").task(Task::Svr).bias(false), "four"),
        (trainer("rbf").task(Task::OneClass), "two"),
    ] {
        println!("{trainer:?}");
        let model = fit(&trainer, &Source::files([folder.join(input)]).read(&Silent).unwrap());
        for model in [&model, &model.reduce(12, &Silent).unwrap().model] {
            export(model, folder);
            let Some(()) = assert_predicts_alike(model, folder, input) else { return };
        }
    }
}

#[test]
fn a_precomputed_model_passes_both_ways() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    // The last point is no support vector, so LIBSVM's file does not show the matrix's width.
    let points = [-2.0, -1.0, 1.5, 9.0];
    let line = |(row, x): (usize, &f64)| {
        let entries = (1..).zip(points).map(|(column, z)| format!(" {column}:{}", x * z));
        format!("{} 0:{row}{}\n", x.signum(), entries.collect::<String>())
    };
    fs::write(folder.join("gram"), (1..).zip(&points).map(line).collect::<String>()).unwrap();
    let Some(_) = run(folder, "svm-train -t 4 gram model") else { return };
    let data = Source::files([folder.join("gram")]).kind(Kind::KernelValues).read(&Silent).unwrap();
    let imported = Model::load(folder.join("model")).unwrap();
    assert_all_near("the scores", &scores(&imported, &data), &[-1.8, -1.0, 1.0, 7.0], 1e-5);
    let own = fit(&Trainer::new(), &data);
    export(&own, folder);
    assert_predicts_alike(&own, folder, "gram");
}

fn assert_scores(model: &Path, inputs: &[&Path], expected: &Path) {
    let data = Source::files(inputs).read_unlabelled(&Silent).unwrap();
    let found = scores(&Model::load(model).unwrap(), &data);
    assert_all_near("the scores", &found, &last_column(expected), 1e-5);
}

#[test]
fn ls_gkm_models_give_the_scores_of_gkmpredict() {
    let (Some(nfe2), Some(sets)) = (data_set("nfe2"), data_set("fastsk_dna")) else { return };
    let [pos, neg] = ["pos", "neg"].map(|side| nfe2.join(format!("test.{side}.fa.gz")));
    let (model, expected) = ("ref/l11k7.model.txt.gz", "ref/l11k7.test.pred.txt.gz");
    assert_scores(&nfe2.join(model), &[&pos, &neg], &nfe2.join(expected));
    let (model, expected) = ("upstream/l10k6.model.txt.gz", "upstream/l10k6.test.pos.pred.txt.gz");
    assert_scores(&nfe2.join(model), &[&pos], &nfe2.join(expected));
    let (model, expected) = ("ref/CTCF.lsgkm.model.txt.gz", "ref/CTCF.lsgkm.test.tsv.gz");
    assert_scores(&sets.join(model), &[&sets.join("CTCF.test.fa.gz")], &sets.join(expected));
}

/// Lower case, the other strand, an N and a single word. LS-GKM cuts the sixth to 2,047 letters.
#[test]
fn an_ls_gkm_model_reads_odd_sequences_as_gkmpredict_does() {
    let (Some(nfe2), Some(odd)) = (data_set("nfe2"), data_set("gkm_gram")) else { return };
    let model = Model::load(nfe2.join("upstream/l10k6.model.txt.gz")).unwrap();
    let data = Source::files([odd.join("edge.fa")]).read_unlabelled(&Silent).unwrap();
    let (mut found, mut expected) = (scores(&model, &data), last_column(odd.join("edge.pred.txt")));
    assert_ne!(found.remove(5), expected.remove(5));
    assert_all_near("the scores", &found, &expected, 1e-5);
}

/// A regression on one support vector scores the first column of LS-GKM's own matrix.
#[test]
fn each_kernel_type_of_ls_gkm_is_read_as_that_kernel() {
    let Some(folder) = data_set("gkm_gram") else { return };
    let data: Dataset = Source::files([folder.join("seqs.fa")]).read_unlabelled(&Silent).unwrap();
    let first = String::from_utf8_lossy(&data.sequences().unwrap()[0]);
    let file = tempfile::NamedTempFile::new().unwrap();
    let kinds = ["gkm_cnt", "gkm_estfull", "gkm_esttrunc", "gkmrbf", "wgkm", "wgkmrbf"];
    for (t, kind) in kinds.into_iter().enumerate() {
        let (norc, strands) = (t % 2, ["rc", "norc"][t % 2]);
        let text = format!(
            "svm_type epsilon_svr\nkernel_type {kind}\nL 10\nk 6\nd 3\nnorc {norc}\ngamma 1\nM 50\n\
             H 50\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n1 {first}\n"
        );
        fs::write(&file, text).unwrap();
        let triangle = numbers(folder.join(format!("l10k6d3.t{t}.{strands}.txt")));
        let column = Vec::from_iter((0..data.len()).map(|row| triangle[row * (row + 1) / 2]));
        assert_all_near(kind, &scores(&Model::load(&file).unwrap(), &data), &column, 1e-6);
    }
}

/// On a quarter of a9a, so that it is quick. The benchmark takes it whole.
#[test]
fn a_tenth_of_the_vectors_lose_little_on_a9a() {
    let Some(folder) = data_set("a9a") else { return };
    let [train, test] = ["a9a.gz", "a9a.t.gz"]
        .map(|name| Source::files([folder.join(name)]).read(&Silent).unwrap());
    let full = fit(&Trainer::new(), &train.select(&Vec::from_iter(0..8000)).unwrap());
    let small = full.reduce(full.expansion().support_vectors() / 10, &Silent).unwrap().model;
    let [before, after] = [&full, &small]
        .map(|model| evaluate(model, &test).confusion().unwrap().accuracy().unwrap());
    assert!(before > 0.84 && before - after <= 0.003, "{before} fell to {after}");
}
