//! `mercer completions` and `mercer manual`, both from the definition of the command line.

use std::io::Write;

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use mercer::Result;
use mercer::io::{self, Output};

use crate::{Cli, Completions, Manual, usage};

impl Completions {
    pub fn write(self) -> Result<()> {
        // The generator would panic on a closed pipe.
        let (mut script, mut output) = (Vec::new(), Output::stdout());
        clap_complete::generate(self.shell, &mut Cli::command(), "mercer", &mut script);
        output.write_all(&script)?;
        Ok(output.commit()?)
    }
}

impl Manual {
    pub fn write(self) -> Result<()> {
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        let Some(folder) = self.output else {
            let command = self.command.map_or(Ok(&root), |name| {
                let refusal = format!("there is no command `{name}`; `mercer --help` lists them");
                root.find_subcommand(name).ok_or(usage(refusal))
            })?;
            let mut output = Output::stdout();
            page(command).render(&mut output)?;
            return Ok(output.commit()?);
        };
        std::fs::create_dir_all(&folder).map_err(|error| {
            io::Error::in_file(
                &folder.display().to_string(),
                format!("cannot be a folder: {error}"),
            )
        })?;
        let mut files = Vec::new();
        for page in [&root].into_iter().chain(root.get_subcommands()).map(page) {
            let mut file = Output::create(folder.join(page.get_filename()))?;
            page.render(&mut file)?;
            files.push(file.finish()?);
        }
        Ok(files.into_iter().try_for_each(Output::commit)?)
    }
}

fn page(command: &Command) -> Man {
    Man::new(command.clone()).source(concat!("mercer ", env!("CARGO_PKG_VERSION")))
}
