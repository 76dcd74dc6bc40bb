//! What counts where, as logos.

use mercer_report::{Logo, Plot, Section};

use super::figures::shown_classes;
use crate::{Model, Monitor, Result};

const GUIDE: &str = "The model compares sequences position by position. A letter above the line \
    speaks for the class when it stands at that position, and one under the line against it. Its \
    height is what it adds to the score there, beyond the mean letter. Terms of the kernel that \
    count words wherever they lie are not shown.";

pub fn section(model: &Model, monitor: &dyn Monitor) -> Result<Section> {
    let logos = if model.is_positional() { logos(model, None, monitor)? } else { Vec::new() };
    Ok(logos.into_iter().fold(Section::new("What counts where", GUIDE), Section::plot))
}

/// Logos of a model's [`position_weights`](Model::position_weights): of this class, or else of its
/// only score or of each of its largest classes.
pub fn logos(model: &Model, class: Option<&str>, monitor: &dyn Monitor) -> Result<Vec<Plot>> {
    let logo = |class: Option<&str>| {
        let weights = model.position_weights(class, monitor)?;
        let name = &model.classes()[model.class_or_only(class)?];
        let letters = model.on_sequences()?.encoder.alphabet.letters();
        Ok(Logo::new(format!("Letters by position: {name}"), "Weight", letters, weights).draw())
    };
    class.map_or_else(|| shown_classes(model), |_| vec![class]).into_iter().map(logo).collect()
}
