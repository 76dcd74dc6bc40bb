//! `mercer report`.

use std::path::Path;

use mercer::{Error, Model, Result};

use crate::args::{Report, Results};
use crate::log::Log;
use crate::outputs::is_same_place;
use crate::pages::{self, Destination};

pub fn run(args: Report, log: &Log) -> Result<()> {
    let source = args.source()?;
    let inputs = source.iter().flat_map(|source| source.paths()).chain([args.model.as_path()]);
    let destination = Destination::open(&args.output, args.svg.as_deref(), inputs)?;
    let model = Model::load(&args.model)?;
    let review = source.map(|source| model.review(&source, log)).transpose()?;
    let name = args.model.file_name().unwrap_or_default().to_string_lossy();
    destination.save(pages::of_model(&name, &model, review.as_ref(), log)?, log)
}

impl Results {
    /// Where `--report` goes. `main` is where the command's other result does.
    pub(super) fn open_page<'a>(
        &self,
        main: Option<&Path>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Option<Destination>> {
        let Some(path) = &self.page.report else { return Ok(None) };
        for other in [main, self.predictions.as_deref(), Some(Path::new("-"))].into_iter().flatten()
        {
            if is_same_place(path, other) {
                return Err(Error::Usage("--report needs a file of its own".into()));
            }
        }
        Destination::open(path, self.page.svg.as_deref(), inputs).map(Some)
    }
}
