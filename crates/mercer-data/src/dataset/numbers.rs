//! Numbers that are a dataset's own, or stay in the caller's memory.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

#[derive(Clone)]
#[doc(hidden)]
pub enum Numbers {
    Own(Vec<f64>),
    Shared(Arc<dyn AsRef<[f64]> + Send + Sync>),
}

impl Numbers {
    /// Copies them, if they are shared.
    #[inline]
    pub fn to_mut(&mut self) -> &mut Vec<f64> {
        if let Self::Shared(_) = self {
            *self = Self::Own(self.to_vec());
        }
        let Self::Own(all) = self else { unreachable!("they were just copied") };
        all
    }
}

impl Deref for Numbers {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Own(all) => all,
            Self::Shared(all) => (**all).as_ref(),
        }
    }
}

impl From<Vec<f64>> for Numbers {
    fn from(all: Vec<f64>) -> Self {
        Self::Own(all)
    }
}

impl fmt::Debug for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
