//! A kernel's keys. Each has a type, is parsed once, and knows whether the kernel used it.

use std::fmt::Debug;

use crate::Result;

/// What a key can hold.
pub(crate) trait Value: Clone + Debug {
    const IS_WHOLE: bool = false;

    /// The error says what the text must be.
    fn parse(text: &str) -> Result<Self, String>;

    fn spell(&self) -> String;
}

macro_rules! plain_values {
    ($($type:ty, $is_whole:literal, $case:ident, $expected:literal;)*) => {$(
        impl Value for $type {
            const IS_WHOLE: bool = $is_whole;

            fn parse(text: &str) -> Result<Self, String> {
                text.$case().parse().map_err(|_| $expected.into())
            }

            fn spell(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

// The letters of an alphabet are kept in upper case.
plain_values! {
    usize, true, to_lowercase, "a whole number, 0 or more";
    u32, true, to_lowercase, "a whole number under two billion";
    bool, false, to_lowercase, "true or false";
    char, false, to_ascii_uppercase, "one letter";
    String, false, to_uppercase, "letters";
}

impl Value for f64 {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "a number".into())
    }

    fn spell(&self) -> String {
        let is_extreme = self.is_normal() && !(1e-12..1e16).contains(&self.abs());
        if is_extreme { format!("{self:e}") } else { self.to_string() }
    }
}

/// A value that is one of a few words.
pub(crate) trait Word: Copy + Debug + PartialEq + 'static {
    const WORDS: &[(&str, Self)];
}

impl<W: Word> Value for W {
    const IS_WHOLE: bool = W::WORDS[0].0.as_bytes()[0].is_ascii_digit();

    fn parse(text: &str) -> Result<Self, String> {
        let found = W::WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
        let words = Vec::from_iter(W::WORDS.iter().map(|own| own.0));
        found.map(|own| own.1).ok_or_else(|| words.join(" or "))
    }

    fn spell(&self) -> String {
        W::WORDS.iter().filter(|own| own.1 == *self).map(|own| own.0).collect()
    }
}

/// One key. Fitting gives each key that the kernel uses a value, and a model's file holds them all. So
/// a default may change without changing what an old model predicts; a key's name and meaning may not.
#[derive(Clone, Debug)]
pub(crate) struct Key<T> {
    value: Option<T>,
    is_used: bool,
}

impl<T> Default for Key<T> {
    fn default() -> Self {
        Self { value: None, is_used: false }
    }
}

impl<T: Value> Key<T> {
    /// The value, if it has one. Looking does not count as using it.
    pub fn peek(&self) -> Option<&T> {
        self.value.as_ref()
    }

    /// Uses a key that has no default.
    pub fn get(&mut self) -> Option<T> {
        self.is_used = true;
        self.value.clone()
    }

    /// Uses the key, and gives it the `default` if it has no value.
    pub fn or(&mut self, default: T) -> T {
        self.get().unwrap_or_else(|| self.set(default))
    }

    /// Uses the key with this value.
    pub fn set(&mut self, value: T) -> T {
        self.is_used = true;
        self.value.insert(value).clone()
    }
}

/// A key of any type.
pub(crate) trait AnyKey {
    /// Sets the value, or says what it must be.
    fn parse(&mut self, text: &str) -> Result<(), String>;

    fn spell(&self) -> Option<String>;

    fn is_whole(&self) -> bool;

    /// Takes away a value that was not used. True if there was one.
    fn clear_unused(&mut self) -> bool;
}

impl<T: Value> AnyKey for Key<T> {
    fn parse(&mut self, text: &str) -> Result<(), String> {
        T::parse(text).map(|value| self.value = Some(value))
    }

    fn spell(&self) -> Option<String> {
        self.peek().map(T::spell)
    }

    fn is_whole(&self) -> bool {
        T::IS_WHOLE
    }

    fn clear_unused(&mut self) -> bool {
        !self.is_used && self.value.take().is_some()
    }
}

/// Named keys, in the order in which they print.
pub(crate) trait Keys {
    fn keys(&self) -> Vec<(&'static str, &dyn AnyKey)>;

    fn keys_mut(&mut self) -> Vec<(&'static str, &mut dyn AnyKey)>;
}

/// Declares a struct of [`Key`]s, which may end with another such struct after `..`.
macro_rules! keys {
    ($name:ident { $($key:ident: $type:ty),* $(, ..$rest:ident: $other:ty)? }) => {
        #[derive(Clone, Debug, Default)]
        pub(crate) struct $name {
            $($key: $crate::kernel::keys::Key<$type>,)*
            $($rest: $other,)?
        }

        impl $crate::kernel::keys::Keys for $name {
            fn keys(&self) -> Vec<(&'static str, &dyn $crate::kernel::keys::AnyKey)> {
                let own = Vec::from([$((stringify!($key), &self.$key as _)),*]);
                own.into_iter()$(.chain(self.$rest.keys()))?.collect()
            }

            fn keys_mut(&mut self) -> Vec<(&'static str, &mut dyn $crate::kernel::keys::AnyKey)> {
                let own = Vec::from([$((stringify!($key), &mut self.$key as _)),*]);
                own.into_iter()$(.chain(self.$rest.keys_mut()))?.collect()
            }
        }
    };
}

pub(crate) use keys;
