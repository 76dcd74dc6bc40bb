//! Opening the outputs, so that none replaces an input or another output.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use mercer::io::{Folder, Input, Output};
use mercer::{Error, Model, ModelFault, Result};

/// Endings that promise what no command writes.
const FOREIGN: [&str; 6] = ["png", "jpg", "jpeg", "pdf", "xls", "xlsx"];

/// Opens the output before the work, so that a wrong path costs no time, and keeps it from
/// replacing a file that the command reads. A name that ends in `.gz` is compressed.
pub fn create<'a>(
    path: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<Output> {
    let Some(path) = path else { return Ok(Output::stdout()) };
    refuse_input(path, inputs)?;
    if let Some(kind) = ending(Some(path)).filter(|own| FOREIGN.contains(&own.as_str())) {
        return Err(Error::Usage(format!(
            "{}: Mercer writes no .{kind} files; tables are .tsv, pictures .svg and pages .html",
            path.display()
        )));
    }
    match path.extension().and_then(OsStr::to_str).map(str::to_lowercase).as_deref() {
        Some("gz") => Ok(Output::create_gzip(path)?),
        Some("bgz" | "bz2" | "zst") => Err(Error::Usage(format!(
            "{}: output is compressed only with gzip; end the name in .gz",
            path.display()
        ))),
        _ => Ok(Output::create(path)?),
    }
}

/// The same for a model, which is compressed under any name.
pub fn create_model<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Output> {
    let inputs = Vec::from_iter(inputs);
    refuse_input(path, inputs.iter().copied())?;
    // So `-o families/*.fa` would take the first family for the model's name.
    if let own @ Some(_) = ending(Some(path))
        && regular_file(path).is_some()
        && inputs.iter().any(|input| ending(Some(input)) == own)
        && let Err(Error::Model { fault: ModelFault::NotAModel, .. }) = Model::load(path)
    {
        return Err(Error::Usage(format!(
            "{} is named like the inputs and is no model, but the model would replace it; give -o \
             a name of its own",
            path.display()
        )));
    }
    Ok(Output::create(path)?)
}

/// The ending that names an output's format, in lower case: that before any `.gz`.
pub fn ending(path: Option<&Path>) -> Option<String> {
    let name = path?.file_name()?.to_str()?.to_lowercase();
    Some(name.trim_end_matches(".gz").rsplit_once('.')?.1.to_owned())
}

fn refuse_input<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    if let Some(target) = regular_file(path) {
        let stdin = |input| if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
        let is_target = |file: &Path| regular_file(file).is_some_and(|file| file == target);
        let holds = |input: &'a Path| match input.canonicalize() {
            Ok(folder) if folder.is_dir() => {
                // A link in the folder may lead out of it.
                let links = |all: Folder| all.files().iter().any(|(file, _)| is_target(file));
                target.starts_with(folder) || Folder::list(input).is_ok_and(links)
            }
            _ => is_target(Input::file_of(stdin(input))),
        };
        if inputs.into_iter().any(holds) {
            return Err(Error::Usage(format!(
                "{} is an input, and the output would replace it; choose another name",
                path.display()
            )));
        }
    }
    Ok(())
}

/// The one name of a regular file, by whatever links and folders it is reached.
fn regular_file(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real.is_file() && path != Path::new("-"))
}

/// Whether two outputs would be one, whether or not the file exists yet.
pub fn is_same_place(a: &Path, b: &Path) -> bool {
    let place = |path: &Path| {
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        // Links may form a circle.
        let end = std::iter::successors(std::path::absolute(path).ok(), follow).take(40).last()?;
        Some(end.parent()?.canonicalize().ok()?.join(end.file_name()?))
    };
    a == b || place(a).is_some_and(|own| Some(own) == place(b))
}

/// Puts files in place that belong together. On a full disk, none is.
pub fn commit_all(outputs: impl IntoIterator<Item = Output>) -> Result<()> {
    let mut outputs = Vec::from_iter(outputs);
    outputs.iter_mut().try_for_each(Write::flush)?;
    Ok(outputs.into_iter().try_for_each(Output::commit)?)
}
