use mercer::{Model, Result};
use mercer_args::{Convert, ModelFormat};

use crate::outputs::{Format, create};

pub fn run(args: Convert) -> Result<()> {
    let mut output = create(args.output.as_deref(), &[Format::LibsvmModel], [&*args.model])?;
    let model = Model::load(&args.model)?;
    match args.to {
        ModelFormat::Libsvm => model.to_libsvm()?.write(&mut output)?,
    }
    output.commit()
}
