//! The ranges of the vector kernels' parameters, checked alike in building and in loading.

use mercer_gram::{Error, Result};
use serde::{Deserialize, Deserializer, de};

use crate::kernel::check_range;

pub fn positive(name: &'static str, value: f64) -> Result<f64> {
    mercer_gram::check_positive(name, value).map(|()| value)
}

pub fn finite(name: &'static str, value: f64) -> Result<f64> {
    let refusal = || Error::parameter(name, format!("must be finite, not {value}"));
    value.is_finite().then_some(value).ok_or_else(refusal)
}

pub fn exponent(name: &'static str, value: u32) -> Result<u32> {
    check_range(name, value, 1..=i32::MAX as u32)
}

/// For `deserialize_with`: a function for each parameter, which reads and checks it.
macro_rules! loaders {
    ($($name:ident: $type:ty, $check:ident;)*) => {$(
        pub fn $name<'de, D: Deserializer<'de>>(from: D) -> Result<$type, D::Error> {
            $check(stringify!($name), <$type>::deserialize(from)?).map_err(de::Error::custom)
        }
    )*};
}

loaders! {
    gamma: f64, positive;
    t: f64, positive;
    coef0: f64, finite;
    degree: u32, exponent;
}
