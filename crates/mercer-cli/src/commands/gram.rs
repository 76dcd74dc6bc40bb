//! `mercer gram`.

use mercer::io::matrix::Writer;
use mercer::{Exporter, Kind, Result, Source};

use crate::args::Gram;
use crate::log::Log;
use crate::settings::create;

pub fn run(args: Gram, log: &Log) -> Result<()> {
    let inputs = args.input.iter().chain(&args.against).map(|path| path.as_path());
    let mut output = create(args.output.as_deref(), inputs.chain(args.kernel.files()))?;
    log.make_way_for(&output);
    let exporter = Exporter::from(args.kernel.trainer(args.reading.encoding)?);
    let source = |paths| args.kernel.apply(args.reading.apply(Source::files(paths)));
    let against = (!args.against.is_empty()).then(|| source(&args.against).read_unlabelled(log));
    let against = against.transpose()?;
    let data = match &against {
        Some(training) if training.kind() == Kind::Documents => {
            source(&args.input).kind(Kind::Documents)
        }
        _ => source(&args.input),
    };
    let data = data.read_unlabelled(log)?;

    let (rows, columns) = (data.len(), against.as_ref().unwrap_or(&data).len());
    let ending = args.output.as_ref().and_then(|path| path.extension());
    let mut writer = match ending.is_some_and(|ending| ending.eq_ignore_ascii_case("npy")) {
        true => Writer::npy(&mut output, rows, columns)?,
        false => Writer::tsv(&mut output),
    };
    log.note(format_args!("a matrix of {rows} rows and {columns} columns"));
    exporter.gram(&data, against.as_ref(), log, |row| Ok(writer.write(row)?))?;
    writer.finish()?;
    Ok(output.commit()?)
}
