//! The settings that messages name.
//!
//! A library does not know whether its user types `--min-df 2` or `min_df=2`. So its errors,
//! warnings and notes write `⟦min_df=2⟧`, and each front end [spells](spell) that its own way.
//!
//! ```
//! use mercer_gram::setting::{KERNEL, MIN_DF, spell};
//!
//! let message = format!("drop {MIN_DF}, or give {}", KERNEL.to("linear"));
//! let flag = |setting: mercer_gram::Setting, value: Option<&str>| {
//!     format!("--{} {}", setting.name(), value.unwrap_or("…"))
//! };
//! assert_eq!(spell(&message, flag), "drop --min_df …, or give --kernel linear");
//! ```

use std::fmt::{self, Display};

/// Something that a user can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting(&'static str);

macro_rules! settings {
    ($($name:ident)*) => {
        $(#[allow(missing_docs)] pub const $name: Setting = Setting(stringify!($name));)*
        /// Every setting.
        pub const ALL: &[Setting] = &[$($name),*];
    };
}

settings! {
    // Records and their labels.
    FORMAT ENCODING POSITIVE NEGATIVE LABELS LABEL_FROM LABEL_PATTERN LABEL_SEPARATOR KEEP_LABEL
    ID_PATTERN SAMPLE_WEIGHTS GROUPS ONLY EXCLUDE SAMPLE LINEAGE PRIMERS
    // Columns.
    TEXT_COLUMN SEQUENCE_COLUMN ID_COLUMN LABEL_COLUMN IGNORE_COLUMN CATEGORICAL_COLUMN KEEP_COLUMN
    KEEP_TOTALS
    // The kernel, and what it sees of a record.
    KERNEL ALPHABET SCALE GRAPH RECIPE LANGUAGE STEM STOP_WORDS NUMBERS NGRAMS CHAR_NGRAMS MIN_DF
    TOP_TERMS TF IDF
    // The problem.
    TASK C LAMBDA NU EPSILON LOSS HARD_MARGIN BIAS MULTICLASS CLASS_WEIGHT POSITIVE_LABEL TOLERANCE
    // Held-out scores, and explanations.
    CUT PROBABILITY TARGET_PRECISION METRIC REPEATS GRID NESTED CLASS MODE
    // Genomes.
    GENOME COLUMN COUNT_FROM WIDTH TOP PER_PEAK BLACKLIST STEP REGION REF ALT BACKGROUND
}

impl Setting {
    /// Such as `min_df`.
    pub fn name(self) -> String {
        self.0.to_lowercase()
    }

    /// The setting of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        ALL.iter().copied().find(|setting| setting.0.eq_ignore_ascii_case(name))
    }

    /// The setting with a value, as a message writes it.
    pub fn to(self, value: impl Display) -> String {
        format!("⟦{}={value}⟧", self.name())
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "⟦{}⟧", self.name())
    }
}

/// The message, with each setting and its value as `spelling` writes them.
pub fn spell(message: &str, spelling: impl Fn(Setting, Option<&str>) -> String) -> String {
    let mention = |piece: &str| {
        let (mention, rest) = piece.split_once('⟧')?;
        let (name, value) = mention.split_once('=').unzip();
        Some(spelling(Setting::named(name.unwrap_or(mention))?, value) + rest)
    };
    let mut pieces = message.split('⟦');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| text + &mention(piece).unwrap_or_else(|| format!("⟦{piece}")))
}
