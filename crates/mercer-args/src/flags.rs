//! The library's settings, spelt as the command's options.

use mercer::setting::{self, BIAS, C, IDF, STEM};
use mercer::{Error, Setting};

/// A message of the library, with an option for each setting that it names.
pub fn spell(message: impl ToString) -> String {
    setting::spell(&message.to_string(), option)
}

/// A setting, and any value of it, as they are typed.
pub fn option(setting: Setting, value: Option<&str>) -> String {
    match value {
        Some(value) if setting != BIAS => format!("{} {}", flag(setting), quoted(value)),
        _ => flag(setting),
    }
}

/// An error in how the command was called.
pub fn usage(message: impl ToString) -> Error {
    Error::Usage(message.to_string())
}

fn flag(setting: Setting) -> String {
    match setting {
        C => "-C".into(),
        BIAS => "--no-bias".into(),
        IDF => "--no-idf".into(),
        STEM => "--no-stemming".into(),
        _ => format!("--{}", setting.name().replace('_', "-")),
    }
}

/// One word, as a POSIX shell takes it.
pub fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "+,-./:=_".contains(c);
    // A comma alone would be read as the message's own.
    match !matches!(word, "" | ",") && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_setting_is_an_option_of_some_command() {
        let command = crate::Cli::command();
        let options = command.get_subcommands().flat_map(|own| own.get_arguments());
        let spellings = |own: &clap::Arg| {
            [
                own.get_long().map(|name| format!("--{name}")),
                own.get_short().map(|c| format!("-{c}")),
            ]
        };
        let known = Vec::from_iter(options.flat_map(spellings).flatten());
        let lacking = Vec::from_iter(
            setting::ALL.iter().map(|&own| flag(own)).filter(|own| !known.contains(own)),
        );
        assert_eq!(lacking, [""; 0]);
    }

    #[test]
    fn a_value_can_be_pasted_into_a_shell() {
        let message = format!("give {}, not ⟦other⟧", setting::KEEP_LABEL.to("it's"));
        assert_eq!(spell(message), r"give --keep-label 'it'\''s', not ⟦other⟧");
    }
}
