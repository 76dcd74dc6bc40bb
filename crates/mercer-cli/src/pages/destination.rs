//! Where a page and its plots are saved.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use mercer::io::Output;
use mercer::{Error, Result};
use mercer_report::Report;

use super::figures::sentence;
use crate::log::Log;
use crate::outputs::{commit_all, create};

pub struct Destination {
    page: Output,
    folder: Option<PathBuf>,
    inputs: Vec<PathBuf>,
}

impl Destination {
    /// Finds a wrong path before the work starts.
    pub fn open<'a>(
        page: &Path,
        folder: Option<&Path>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let inputs: Vec<_> = inputs.into_iter().map(Path::to_owned).collect();
        if let Some(folder) = folder
            && (folder == page || folder.ancestors().any(Path::is_file))
        {
            let name = folder.display();
            return Err(Error::Usage(format!("--svg takes a folder, and {name} cannot be one")));
        }
        let page = create(Some(page), inputs.iter().map(PathBuf::as_path))?;
        Ok(Self { page, folder: folder.map(Path::to_owned), inputs })
    }

    /// Adds the run's warnings and its command. No file appears until all are written.
    pub fn save(mut self, report: Report, log: &Log) -> Result<()> {
        let report = log.warnings().iter().map(|text| sentence(text)).fold(report, Report::warning);
        let report = report.setting("Command", command());
        let report = report.setting("Mercer", env!("CARGO_PKG_VERSION"));
        let mut plots = Vec::new();
        if let Some(folder) = &self.folder {
            fs::create_dir_all(folder).map_err(|error| {
                Error::Data(format!("{}: cannot make the folder: {error}", folder.display()))
            })?;
            for (name, plot) in report.plots() {
                let inputs = self.inputs.iter().map(PathBuf::as_path);
                let mut output = create(Some(&folder.join(name)), inputs)?;
                output.write_all(plot.to_svg().as_bytes())?;
                plots.push(output);
            }
        }
        self.page.write_all(report.to_html().as_bytes())?;
        log.clear();

        let (name, count) = (self.page.name().to_owned(), plots.len());
        commit_all(plots.into_iter().chain([self.page]))?;
        match self.folder {
            Some(at) => {
                log.note(format_args!("saved {name}, and {count} plots in {}", at.display()))
            }
            None => log.note(format_args!("saved {name}")),
        }
        Ok(())
    }
}

/// The command line, as a POSIX shell would take it.
fn command() -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=,+".contains(c);
    let words = std::env::args_os().skip(1).map(|word| match word.to_string_lossy() {
        word if !word.is_empty() && word.chars().all(is_plain) => format!(" {word}"),
        word => format!(" '{}'", word.replace('\'', r"'\''")),
    });
    "mercer".to_owned() + &words.collect::<String>()
}
