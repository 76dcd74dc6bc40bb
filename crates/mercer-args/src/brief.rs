//! `-h` fits on one screen, with what most users need. `--help` has everything.

use clap::{Arg, Command};

/// The options that `-h` shows besides a command's own, which have no heading.
const COMMON: &str = "positive negative label-column label-from genome kernel task grid \
                      mode threads quiet";
/// The options of a command's own that `-h` leaves out.
const SELDOM: &str = "metric predictions svg shrinking repeats record replay";
/// A command with more options than this is too long to show whole.
const FEW: usize = 15;
const EXAMPLES: usize = 3;

pub fn shorten(command: Command) -> Command {
    if command.get_arguments().count() <= FEW {
        return command;
    }
    let ending = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let hidden = command.get_arguments().filter(|option| !is_common(option));
    let hidden = Vec::from_iter(hidden.filter_map(Arg::get_long));
    let is_shown = |word: &str| word.strip_prefix("--").is_none_or(|name| !hidden.contains(&name));
    let examples = (ending.lines().map(str::trim))
        .filter(|line| line.starts_with("mercer ") && line.split(' ').all(is_shown));
    let examples = String::from_iter(examples.take(EXAMPLES).map(|line| format!("  {line}\n")));
    let name = command.get_name();
    let brief = format!("Examples:\n{examples}\n`mercer {name} --help` has all the options.");
    command.after_help(brief).after_long_help(ending).mut_args(|option| {
        let is_hidden = !is_common(&option);
        option.hide_short_help(is_hidden)
    })
}

fn is_common(option: &Arg) -> bool {
    let is_in = |list: &str| list.split(' ').any(|name| Some(name) == option.get_long());
    match option.get_help_heading() {
        None => !is_in(SELDOM),
        Some(_) => is_in(COMMON) || option.get_short().is_some(),
    }
}
