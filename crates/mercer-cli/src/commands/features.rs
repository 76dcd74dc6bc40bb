//! `mercer features`.

use std::path::{Path, PathBuf};

use mercer::io::{libsvm, tsv};
use mercer::{Error, Exporter, Model, Result};

use crate::args::Features;
use crate::log::Log;
use crate::outputs::{commit_all, create, is_same_place};

/// The log gives the numbers of this many classes.
const LOGGED_CLASSES: usize = 10;

pub fn run(args: Features, log: &Log) -> Result<()> {
    let source = args.kernel.apply(args.reading.apply(args.input.source()?));
    let inputs = || source.paths().chain(args.kernel.files()).chain(args.model.as_deref());
    let mut output = create(args.output.as_deref(), inputs())?;
    let names_path = names_path(&args, output.is_stdout())?;
    let mut names = names_path.map(|path| create(Some(&path), inputs())).transpose()?;

    let model = args.model.as_ref().map(Model::load).transpose()?;
    let data = match &model {
        Some(model) => source.for_model(model).read(log)?,
        None => source.read(log)?,
    };
    let features = match &model {
        Some(model) => model.features(&data, log)?,
        None => Exporter::from(args.kernel.trainer(args.reading.encoding)?).features(&data, log)?,
    };
    log.clear();
    log.note(format_args!("{} records, {} columns", data.len(), features.names().len()));

    let numbers: Vec<_> = features.class_numbers().iter().map(f64::to_string).collect();
    if let Some(labels) = data.labels() {
        let pairs = labels.classes().iter().zip(&numbers).take(LOGGED_CLASSES);
        let pairs: Vec<_> = pairs.map(|(name, number)| format!("`{name}` is {number}")).collect();
        let more = if numbers.len() > LOGGED_CLASSES { ", and so on in sorted order" } else { "" };
        log.note(format_args!("classes: {}{more}", pairs.join(", ")));
    }
    let mut writer = libsvm::Writer::new(&mut output);
    for (record, row) in features.matrix().outer_iterator().enumerate() {
        let label = data.labels().map_or("0".into(), |labels| {
            labels.of(record).iter().map(|&at| numbers[at].as_str()).collect::<Vec<_>>().join(",")
        });
        writer.write(&label, row.iter().map(|(column, &value)| (column as u64 + 1, value)))?;
    }

    match &mut names {
        Some(out) => {
            log.note(format_args!("the columns' names go to {}", out.name()));
            let mut table = tsv::Writer::new(out);
            table.row(["column", "name"])?;
            for (column, name) in (1_u64..).zip(features.names()) {
                table.number(column as f64)?.text(name)?.end_row()?;
            }
        }
        None => log.note("--names FILE would write the columns' names"),
    }
    commit_all([output].into_iter().chain(names))
}

/// `--names`, or else a name beside an output that is a file.
fn names_path(args: &Features, to_stdout: bool) -> Result<Option<PathBuf>> {
    let output = args.output.as_deref().unwrap_or(Path::new("-"));
    match &args.names {
        Some(names) if is_same_place(names, output) => {
            Err(Error::Usage("--names and the output must be different files".into()))
        }
        Some(names) => Ok(Some(names.clone())),
        None if to_stdout || (output.exists() && !output.is_file()) => Ok(None),
        None => Ok(Some(output.with_added_extension("names"))),
    }
}
