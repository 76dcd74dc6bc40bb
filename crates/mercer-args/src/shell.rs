//! The flags of `completions` and `manual`.

use std::path::PathBuf;

use clap::Args;
use clap_complete::Shell;

pub const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(mercer completions bash)
  mercer completions fish > ~/.config/fish/completions/mercer.fish";

pub const MANUAL_EXAMPLES: &str = "\
Examples:
  mercer manual train | man -l -
  mercer manual -o ~/.local/share/man/man1";

#[derive(Args)]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    pub shell: Shell,
}

#[derive(Args)]
pub struct Manual {
    /// The command whose page is wanted [default: the page of `mercer` itself]
    pub command: Option<String>,
    /// Write every page into this folder, instead of one to standard output
    #[arg(short, long, value_name = "FOLDER", conflicts_with = "command")]
    pub output: Option<PathBuf>,
}
