use mercer::{Model, Result};
use mercer_args::{Convert, ModelFormat};

use crate::log::Log;
use crate::outputs::{Format, create};

pub fn run(args: Convert, log: &Log) -> Result<()> {
    let mut output = create(args.output.as_deref(), &[Format::LibsvmModel], [&*args.model])?;
    let model = Model::load(&args.model)?;
    match args.to {
        ModelFormat::Libsvm => model.to_libsvm()?.write(&mut output)?,
    }
    if model.is_summed() {
        log.note("it takes the rows that `mercer features INPUT --model MODEL` writes, and their numbers for the classes");
    }
    output.commit()
}
