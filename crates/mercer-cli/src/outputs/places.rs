//! Which file a name leads to, and whether it may be replaced.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use mercer::io::{Folder, Input};
use mercer::{Error, Model, ModelFault, Result};
use mercer_args::usage;

pub fn refuse_input(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Some(target) = regular_file(path) else { return Ok(()) };
    let is_target = |file: &Path| regular_file(file).is_some_and(|file| file == target);
    let holds = |input: &PathBuf| match input.canonicalize() {
        Ok(folder) if folder.is_dir() => {
            // A link in the folder may lead out of it.
            let links = |all: Folder| all.files().iter().any(|(file, _)| is_target(file));
            target.starts_with(folder) || Folder::list(input).is_ok_and(links)
        }
        _ if input == Path::new("-") => is_target(Path::new("/dev/stdin")),
        _ => is_target(Input::file_of(input)),
    };
    if inputs.iter().any(holds) {
        return Err(usage(format!(
            "{} is an input, and the output would replace it; choose another name",
            path.display()
        )));
    }
    Ok(())
}

/// `-o families/*.txt` would take the first family for the model's name. An earlier model, or
/// the trials of an earlier search, may be replaced.
pub fn refuse_fellow_of_inputs(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let ending = |path: &Path| {
        let name = path.file_name()?.to_str()?.to_lowercase();
        Some(name.trim_end_matches(".gz").rsplit_once('.')?.1.to_owned())
    };
    if let own @ Some(_) = ending(path)
        && regular_file(path).is_some()
        && inputs.iter().any(|input| ending(input) == own)
        && let Err(Error::Model { fault: ModelFault::NotAModel, .. }) = Model::load(path)
        && !holds_trials(path)
    {
        return Err(usage(format!(
            "{} is named like the inputs and is no model, but the output would replace it; give -o \
             a name of its own",
            path.display()
        )));
    }
    Ok(())
}

fn holds_trials(path: &Path) -> bool {
    let mut head = [0; 10];
    Input::open(path).is_ok_and(|input| input.into_text().read_exact(&mut head).is_ok())
        && ["kernel\t", "kernel,", "{\"metric\":"]
            .iter()
            .any(|own| head.starts_with(own.as_bytes()))
}

/// The one name of a regular file, by whatever links and folders it is reached.
fn regular_file(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real.is_file() && path != Path::new("-"))
}

/// Whether two outputs would be one, whether or not the file exists yet. Any number of them may
/// be thrown away.
pub fn is_same(a: &Path, b: &Path) -> bool {
    let place = |path: &Path| {
        let path = if path == "-" { Path::new("/dev/stdout") } else { path };
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        // Links may form a circle.
        let end = std::iter::successors(std::path::absolute(path).ok(), follow).take(40).last()?;
        Some(end.parent()?.canonicalize().ok()?.join(end.file_name()?))
    };
    match place(a) {
        Some(own) => own != Path::new("/dev/null") && Some(own) == place(b),
        None => a == b,
    }
}

/// The first bytes of a regular file, by which to know it; none of anything else.
pub fn head(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(Ok(file)) = regular_file(path).map(File::open) {
        // A file that cannot be read is not recognised, and so is kept.
        _ = file.take(1024).read_to_end(&mut bytes);
    }
    bytes
}
