//! The formulations: each is a short adapter onto [`Problem`](crate::Problem).

mod formulation;
mod hulls;
mod loss;
mod one_class;
mod options;
mod svc;
mod svr;

pub use self::formulation::Formulation;
pub use self::hulls::{HardMargin, NuSvc};
pub use self::loss::Loss;
pub use self::one_class::OneClass;
pub use self::options::Penalty;
pub use self::svc::Svc;
pub use self::svr::{NuSvr, Svr};
