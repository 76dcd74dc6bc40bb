//! The settings that a model shows, to train it again by.

use mercer_data::Schema;
use mercer_gram::setting::*;
use mercer_io::table::is_number;
use mercer_text::{Language, Vectorizer};

use crate::encode::View;
use crate::kernel::FittedKernel;
use crate::{Formulation, Loss, Model, Setting, Solver, Strategy, Training};

type Options = Vec<(Setting, String)>;

impl Model {
    /// Each setting that it holds, with the value that was given or chosen. A switch that is on has
    /// the value `true`.
    pub fn options(&self) -> Vec<(Setting, String)> {
        let mut all = vec![(KERNEL, self.kernel().to_string())];
        all.extend(self.alphabet().map(|own| (ALPHABET, own.to_string())));
        all.extend(self.calibration().map(|_| (PROBABILITY, true.to_string())));
        all.extend(match self.multiclass() {
            Some(Strategy::OneVsOne) => Some((MULTICLASS, "ovo".into())),
            Some(Strategy::OneVsRest) => Some((MULTICLASS, "ovr".into())),
            _ => None,
        });
        all.extend(self.training().into_iter().flat_map(|own| of_problem(self, own)));
        all.extend(self.kernel.parts().into_iter().flat_map(of_encoder));
        all.extend(of_columns(self));
        all
    }
}

fn of_problem(model: &Model, training: &Training) -> Options {
    let (formulation, mut all) = (training.formulation, Vec::new());
    // Of several columns of numbers, only the first one's parameters are known.
    let parameters = formulation.parameters().filter(|_| model.targets().is_empty());
    all.extend(parameters.filter_map(|(name, x)| Some((Setting::named(name)?, x.to_string()))));
    let has_loss = formulation.with_loss(Loss::Hinge).is_some();
    let tolerance = training.tolerance.filter(|&own| own != Solver::new().get_tolerance());
    let others = [
        has_loss.then(|| (LOSS, formulation.loss().to_string())),
        (formulation == Formulation::HardMargin).then(|| (HARD_MARGIN, true.to_string())),
        (!formulation.has_bias()).then(|| (BIAS, false.to_string())),
        (training.cut != 0.0).then(|| (CUT, training.cut.to_string())),
        tolerance.map(|own| (TOLERANCE, own.to_string())),
    ];
    all.extend(others.into_iter().flatten());
    let weights = model.classes().iter().zip(&training.class_weights).filter(|own| *own.1 != 1.0);
    all.extend(weights.map(|(name, weight)| (CLASS_WEIGHT, format!("{name}={weight}"))));
    all
}

fn of_encoder(kernel: &FittedKernel) -> Options {
    match (kernel, kernel.terms()) {
        (FittedKernel::Vectors(own), _) => vec![(SCALE, own.encoder.scaling.to_string())],
        (FittedKernel::Strings(own), _) => of_text(&own.encoder.vectorizer, own.encoder.view),
        (_, Some(own)) => of_text(own.encoder.0.vectorizer(), View::Terms),
        _ => Vec::new(),
    }
}

fn of_text(text: &Vectorizer, view: View) -> Options {
    let language = text.get_language();
    let of_words = [
        (language != Language::None).then(|| (LANGUAGE, language.to_string())),
        (!text.get_stem()).then(|| (STEM, false.to_string())),
        (!text.get_drop_stop_words()).then(|| (STOP_WORDS, false.to_string())),
        Some((NUMBERS, text.get_numbers().to_string())),
    ];
    let of_terms = [
        Some((RECIPE, text.get_recipe().to_string())),
        Some((NGRAMS, text.get_word_ngrams().to_string())),
        Some((CHAR_NGRAMS, text.get_char_ngrams().to_string())),
        Some((MIN_DF, text.get_min_df().to_string())),
        text.get_top_terms().map(|count| (TOP_TERMS, count.to_string())),
        Some((TF, text.get_term_frequency().to_string())),
        Some((IDF, text.get_idf().to_string())),
    ];
    let of_words = of_words.into_iter().filter(|_| view >= View::Words);
    of_words.chain(of_terms.into_iter().filter(|_| view == View::Terms)).flatten().collect()
}

fn of_columns(model: &Model) -> Options {
    let roles = Schema::from(model).columns;
    let mut all = Vec::from_iter(roles.text.iter().map(|name| (TEXT_COLUMN, name.clone())));
    all.extend(roles.sequence.iter().map(|name| (SEQUENCE_COLUMN, name.clone())));
    all.extend(roles.id.iter().map(|name| (ID_COLUMN, name.clone())));
    for variable in roles.table.iter().flat_map(|table| &table.variables) {
        if variable.categories.iter().flatten().any(|name| is_number(name)) {
            all.push((CATEGORICAL_COLUMN, variable.name.clone()));
        }
    }
    all
}
