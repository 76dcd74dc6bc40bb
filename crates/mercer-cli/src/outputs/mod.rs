//! A command's outputs. Each holds the format that its name says, none replaces an input or a
//! file that was not named, and all appear together.

mod places;
mod target;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use mercer::io::Output;
pub use mercer::io::OutputFormat as Format;
use mercer::{Error, Result};
use mercer_args::usage;

pub use self::places::head;
pub use self::target::{Tables, Target, summary_formats};

/// Opens a command's only output, which is standard output if there is no `path`.
pub fn create<'a>(
    path: Option<&Path>,
    formats: &[Format],
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<Target> {
    Outputs::new(inputs).open("-o", path, formats)
}

/// A reader such as `head` has seen all that it wants.
pub fn is_closed_pipe(error: &Error) -> bool {
    match error {
        Error::Write(error) => error.kind() == ErrorKind::BrokenPipe,
        Error::File(error) => error.io_kind() == Some(ErrorKind::BrokenPipe),
        _ => false,
    }
}

/// The outputs of a command that has several. They are [opened](Self::open) before the work, so
/// that a wrong name costs no time, then [filled](Self::fill), and [committed](Self::commit).
pub struct Outputs {
    inputs: Vec<PathBuf>,
    opened: Vec<PathBuf>,
    filled: Vec<Output>,
}

impl Outputs {
    pub fn new<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        let inputs = inputs.into_iter().map(Path::to_owned).collect();
        Self { inputs, opened: Vec::new(), filled: Vec::new() }
    }

    /// Opens the file that `flag` names, or else standard output, in the one of `formats` that the
    /// name asks for. The first is the default.
    pub fn open(&mut self, flag: &str, path: Option<&Path>, formats: &[Format]) -> Result<Target> {
        let path = path.unwrap_or(Path::new("-"));
        self.refuse_input(path)?;
        if formats.first() == Some(&Format::Model) {
            places::refuse_fellow_of_inputs(path, &self.inputs)?;
        }
        if self.opened.iter().any(|other| places::is_same(path, other)) {
            let place = if path == "-" { Path::new("standard output") } else { path };
            return Err(usage(format!(
                "two outputs would go to {}; give {flag} a file of its own",
                place.display()
            )));
        }
        let format = Format::choose(path, formats).map_err(usage)?;
        self.opened.push(path.to_owned());
        Target::open(path, format)
    }

    /// The same for an output that is written only if `flag` is given.
    pub fn open_if_named(
        &mut self,
        flag: &str,
        path: Option<&Path>,
        formats: &[Format],
    ) -> Result<Option<Target>> {
        path.map(|path| self.open(flag, Some(path), formats)).transpose()
    }

    /// Opens `path`, which the user did not name, to go with the file `main`. A file that is there
    /// is replaced only if an earlier run left the pair: `main` exists too, and `is_own` recognises
    /// the file's first bytes.
    pub fn open_beside(
        &mut self,
        main: &Path,
        flag: &str,
        path: &Path,
        format: Format,
        is_own: impl FnOnce(&[u8]) -> bool,
    ) -> Result<Target> {
        self.refuse_input(path)?;
        if path.symlink_metadata().is_ok() && !(main.is_file() && is_own(&head(path))) {
            let (path, main) = (path.display(), main.display());
            return Err(usage(format!(
                "{path} would be replaced, but it was not written with {main}; give `{flag} {path}` \
                 to replace it, or {flag} with another name"
            )));
        }
        self.open(flag, Some(path), &[format])
    }

    pub fn refuse_input(&self, path: &Path) -> Result<()> {
        places::refuse_input(path, &self.inputs)
    }

    /// Writes all of one output. A reader who closes its pipe does not cost the others.
    ///
    /// What is printed cannot be taken back, so standard output is best filled last.
    pub fn fill(
        &mut self,
        mut target: Target,
        write: impl FnOnce(&mut Target) -> Result<()>,
    ) -> Result<()> {
        match write(&mut target).and_then(|()| Ok(target.output.finish()?)) {
            Ok(output) => self.filled.push(output),
            Err(error) if is_closed_pipe(&error) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Puts the files in place. They are all on the disk by now, so none can fail for want of room.
    pub fn commit(self) -> Result<()> {
        Ok(self.filled.into_iter().try_for_each(Output::commit)?)
    }
}
