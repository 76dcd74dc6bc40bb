//! Where a page and its plots are saved.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use mercer::report::sentence;
use mercer::{Error, Result};
use mercer_args::{quoted, spell, usage};
use mercer_report::Report;

use crate::log::Log;
use crate::outputs::{Format, Outputs, Target, head};

pub struct Destination {
    page: Target,
    folder: Option<PathBuf>,
}

impl Destination {
    /// Finds a wrong path before the work starts. `flag` is the option that names the page.
    pub fn open(
        outputs: &mut Outputs,
        flag: &str,
        page: &Path,
        folder: Option<&Path>,
    ) -> Result<Self> {
        if let Some(folder) = folder
            && (folder == page || folder.ancestors().any(Path::is_file))
        {
            let name = folder.display();
            return Err(usage(format!("--svg takes a folder, and {name} cannot be one")));
        }
        let page = outputs.open(flag, Some(page), &[Format::Html])?;
        Ok(Self { page, folder: folder.map(Path::to_owned) })
    }

    /// Adds the run's warnings and its command. Gives what to log once the outputs are committed.
    pub fn fill(self, outputs: &mut Outputs, report: Report, log: &Log) -> Result<String> {
        let warnings = log.warnings().into_iter().map(|text| sentence(&spell(text)));
        let report = warnings.fold(report, Report::warning).setting("Command", command());
        let report = report.setting("Mercer", env!("CARGO_PKG_VERSION"));
        let mut saved = format!("saved {}", self.page.name());
        outputs.fill(self.page, |out| Ok(out.write_all(spell(report.to_html()).as_bytes())?))?;
        if let Some(folder) = &self.folder {
            fs::create_dir_all(folder).map_err(|error| {
                Error::Data(format!("{}: cannot make the folder: {error}", folder.display()))
            })?;
            for (name, plot) in report.plots() {
                let path = folder.join(name);
                outputs.refuse_input(&path)?;
                let file = outputs.open("--svg", Some(&free_name(path, log)), &[Format::Svg])?;
                outputs.fill(file, |out| Ok(out.write_all(plot.to_svg().as_bytes())?))?;
            }
            saved += &format!(", and {} plots in {}", report.plots().count(), folder.display());
        }
        Ok(saved)
    }
}

/// A plot replaces only an earlier plot. The names are known only after the work, so one that
/// another file has is changed, not refused.
fn free_name(wanted: PathBuf, log: &Log) -> PathBuf {
    let is_plot = |path: &Path| {
        let head = String::from_utf8_lossy(&head(path)).into_owned();
        head.starts_with("<svg ") && head.contains(r#"" role="img" aria-label=""#)
    };
    let (mut path, mut copy) = (wanted.clone(), 0);
    while path.symlink_metadata().is_ok() && !is_plot(&path) {
        copy += 1;
        path = wanted.with_extension(format!("{copy}.svg"));
    }
    if copy > 0 {
        log.note(format_args!("{} is kept; the plot goes to {}", wanted.display(), path.display()));
    }
    path
}

/// The command line, as a POSIX shell would take it.
fn command() -> String {
    let words = std::env::args_os().skip(1).map(|word| quoted(&word.to_string_lossy()));
    words.fold("mercer".to_owned(), |line, word| line + " " + &word)
}
