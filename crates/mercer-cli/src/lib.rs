//! The `mercer` command: arguments in, library calls, output.

mod args;
mod commands;
mod log;
mod outputs;
mod pages;
mod settings;

use std::ffi::OsString;
use std::num::NonZeroUsize;

use mercer::{Error, Result};

use args::{Cli, Command};
use log::Log;
use outputs::is_closed_pipe;

/// Runs the command on its arguments, of which the first is its name, and gives its exit status.
///
/// It sets up the global `rayon` pool, so a process can call it only once.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::read(arguments) {
        Ok(cli) => cli,
        Err(message) => {
            _ = message.print();
            return if message.use_stderr() { 2 } else { 0 };
        }
    };
    let log = Log::new(cli.quiet);
    let result = run(cli, &log);
    log.clear();
    match result {
        Ok(()) => 0,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            log.line(format_args!("error: {error}"));
            if error.is_usage() { 2 } else { 1 }
        }
    }
}

fn run(cli: Cli, log: &Log) -> Result<()> {
    // This thread is one of the pool's, so that `--threads 1` starts no other.
    rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.map_or(0, NonZeroUsize::get))
        .use_current_thread()
        .build_global()
        .map_err(|error| {
            Error::Usage(format!("cannot start the threads: {error}; lower --threads"))
        })?;
    match cli.command {
        Command::Train(args) => commands::train::run(*args, log),
        Command::Predict(args) => commands::predict::run(args, log),
        Command::Eval(args) => commands::eval::run(args, log),
        Command::Cv(args) => commands::cv::run(*args, log),
        Command::Tune(args) => commands::tune::run(*args, log),
        Command::Inspect(args) => commands::inspect::run(args),
        Command::Report(args) => commands::report::run(*args, log),
        Command::Weights(args) => commands::weights::run(args, log),
        Command::Explain(args) => commands::explain::run(args, log),
        Command::Negatives(args) => commands::negatives::run(args, log),
        Command::Motifs(args) => commands::motifs::run(args, log),
        Command::Variants(args) => commands::variants::run(args, log),
        Command::Scan(args) => commands::scan::run(args, log),
        Command::Gram(args) => commands::gram::run(args, log),
        Command::Convert(args) => commands::convert::run(args),
        Command::Reduce(args) => commands::reduce::run(args, log),
        Command::CacheBench(args) => commands::cache_bench::run(*args, log),
        Command::Features(args) => commands::features::run(args, log),
        Command::Completions(args) => commands::shell::completions(args),
        Command::Manual(args) => commands::shell::manual(args),
    }
}
