use mercer::io::libsvm;
use mercer::{Exporter, Model, Result, Source};
use mercer_args::Features;

use crate::log::Log;
use crate::outputs::{Format, Outputs, Target};

/// The log gives the numbers of this many classes.
const LOGGED_CLASSES: usize = 10;

pub fn run(args: Features, log: &Log) -> Result<()> {
    let source = args.kernel.apply(args.input.source(&args.reading, 0)?).unmixed();
    let inputs = source.paths().chain(args.kernel.files()).chain(args.model.as_deref());
    let mut outputs = Outputs::new(inputs);
    let output = outputs.open("-o", args.output.as_deref(), &[Format::Libsvm])?;
    let names = open_names(&args, &output, &mut outputs)?;

    let model = args.model.as_ref().map(Model::load).transpose()?;
    let data = model.iter().fold(source, Source::for_model).read(log)?;
    let features = match &model {
        Some(model) => model.features(&data, log)?,
        None => Exporter::from(args.kernel.trainer(args.reading.encoding)?).features(&data, log)?,
    };
    log.clear();
    log.note(format_args!("{} records, {} columns", data.len(), features.names().len()));

    let numbers: Vec<_> = features.class_numbers().iter().map(f64::to_string).collect();
    if let Some(labels) = data.labels().filter(|_| !numbers.is_empty()) {
        let pairs = labels.classes().iter().zip(&numbers).take(LOGGED_CLASSES);
        let pairs: Vec<_> = pairs.map(|(name, number)| format!("`{name}` is {number}")).collect();
        let more = if numbers.len() > LOGGED_CLASSES { ", and so on in sorted order" } else { "" };
        log.note(format_args!("classes: {}{more}", pairs.join(", ")));
    }
    match names {
        Some(names) => {
            log.note(format_args!("the columns' names go to {}", names.name()));
            outputs.fill(names, |out| {
                let mut table = out.table(["column", "name"]);
                for (column, name) in (1_u64..).zip(features.names()) {
                    table.number(column as f64)?.text(name)?.end_row()?;
                }
                Ok(table.finish().map(drop)?)
            })?;
        }
        None => log.note("--names FILE would write the columns' names"),
    }
    outputs.fill(output, |out| {
        let mut writer = libsvm::Writer::new(out);
        for (record, row) in features.matrix().outer_iterator().enumerate() {
            let label = data.labels().map_or("0".into(), |labels| {
                let classes = labels.of(record).iter().map(|&at| numbers[at].as_str());
                let value = labels.targets().numbers().map(|all| all[record].to_string());
                value.unwrap_or_else(|| Vec::from_iter(classes).join(","))
            });
            writer.write(&label, row.iter().map(|(column, &value)| (column as u64 + 1, value)))?;
        }
        Ok(())
    })?;
    outputs.commit()
}

/// `--names`, or else a name beside an output that is a file.
fn open_names(args: &Features, output: &Target, outputs: &mut Outputs) -> Result<Option<Target>> {
    match (&args.names, &args.output) {
        (None, Some(main)) if output.is_file() => {
            let path = main.with_added_extension("names");
            let is_own = |head: &[u8]| head.starts_with(b"column\tname\n");
            outputs.open_beside(main, "--names", &path, Format::Tsv, is_own).map(Some)
        }
        (names, _) => outputs.open_if_named("--names", names.as_deref(), Format::TABLES),
    }
}
