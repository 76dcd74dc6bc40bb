//! The `mercer` command: arguments in, library calls, output.

mod commands;
mod log;
mod outputs;
mod page;

use std::ffi::OsString;
use std::num::NonZeroUsize;

use mercer::Result;
use mercer_args::{Cli, Command, usage};

use commands::*;
#[doc(hidden)]
pub use commands::{cv::held_out_rows, json};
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
        .map_err(|error| usage(format!("cannot start the threads: {error}; lower --threads")))?;
    match cli.command {
        Command::Train(args) => train::run(*args, log),
        Command::Predict(args) => predict::run(args, log),
        Command::Eval(args) => eval::run(args, log),
        Command::Cv(args) => cv::run(*args, log),
        Command::Tune(args) => tune::run(*args, log),
        Command::Inspect(args) => inspect::run(args),
        Command::Report(args) => report::run(*args, log),
        Command::Weights(args) => weights::run(args, log),
        Command::Explain(args) => explain::run(args, log),
        Command::Negatives(args) => negatives::run(args, log),
        Command::Motifs(args) => motifs::run(*args, log),
        Command::Sites(args) => sites::run(args, log),
        Command::Variants(args) => variants::run(args, log),
        Command::Scan(args) => scan::run(args, log),
        Command::Gram(args) => gram::run(args, log),
        Command::Convert(args) => convert::run(args, log),
        Command::Reduce(args) => reduce::run(args, log),
        Command::CacheBench(args) => cache_bench::run(*args, log),
        Command::Features(args) => features::run(args, log),
        Command::Completions(args) => args.write(),
        Command::Manual(args) => args.write(),
    }
}
