//! JSON lines: one object on each line.
//!
//! ```
//! use mercer_io::{Input, json};
//!
//! let mut reader = json::Reader::new(Input::new("news", &br#"{"id": 7, "Tags": ["a"]}"#[..])?)?;
//! let mut record = json::Record::default();
//! assert!(reader.read(&mut record)?);
//! assert_eq!(record.get("id"), Some(json::Field::One("7".into())));
//! assert_eq!(record.get("tags"), Some(json::Field::List(vec!["a".into()])));
//! # Ok::<(), mercer_io::Error>(())
//! ```

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::OnceLock;

use serde_json::{Map, Value};

use crate::lines::Lines;
use crate::table::plain_name;
use crate::{Input, MAX_VALUES, Result};

/// The most records, and roughly the most bytes, that are read ahead for their keys.
const AHEAD: (usize, usize) = (100, 1 << 20);

/// One object.
#[derive(Debug, Clone, Default)]
pub struct Record {
    object: Map<String, Value>,
    /// Its keys by their plain names, once one that it lacks is asked for.
    spellings: OnceLock<HashMap<String, String>>,
    line: u64,
}

/// The value of a key, as text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field<'a> {
    /// A string, a number or a boolean. `null` is the empty string.
    One(Cow<'a, str>),
    /// An array of those.
    List(Vec<Cow<'a, str>>),
    /// An object, or an array that holds arrays or objects.
    Nested,
}

impl Record {
    /// The value of `key` or, failing that, of the same key in another letter case.
    pub fn get(&self, key: &str) -> Option<Field<'_>> {
        let spellings =
            || self.object.keys().rev().map(|own| (plain_name(own).collect(), own.clone()));
        let alike = || {
            let spellings = self.spellings.get_or_init(|| spellings().collect());
            self.object.get(spellings.get(&plain_name(key).collect::<String>())?)
        };
        let field = match self.object.get(key).or_else(alike)? {
            Value::Array(items) => items.iter().map(text).collect::<Option<_>>().map(Field::List),
            other => text(other).map(Field::One),
        };
        Some(field.unwrap_or(Field::Nested))
    }

    /// Its keys.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.object.keys().map(String::as_str)
    }

    /// The line, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }
}

fn text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => Some("".into()),
        Value::String(text) => Some(text.into()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string().into()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

/// A streaming reader of JSON lines. Blank lines are skipped.
#[derive(Debug)]
pub struct Reader {
    lines: Lines,
    ahead: VecDeque<Record>,
    keys: Vec<String>,
}

impl Reader {
    /// Reads the first records ahead, to learn their keys.
    pub fn new(input: Input) -> Result<Self> {
        let (mut lines, mut ahead, mut bytes) = (input.into_lines(), VecDeque::new(), 0);
        while ahead.len() < AHEAD.0 && bytes < AHEAD.1 && lines.advance_to_text()? {
            bytes += lines.line().len();
            ahead.push_back(parse(&lines)?);
        }
        let keys: BTreeSet<_> = ahead.iter().flat_map(|record| record.object.keys()).collect();
        Ok(Self { keys: keys.into_iter().cloned().collect(), lines, ahead })
    }

    /// The keys of the first records, sorted.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// The first records, until [`read`](Self::read) takes them.
    pub fn sample(&self) -> impl ExactSizeIterator<Item = &Record> {
        self.ahead.iter()
    }

    /// Reads the next object into `record`. False at the end of the file.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        *record = match self.ahead.pop_front() {
            Some(next) => next,
            None if self.lines.advance_to_text()? => parse(&self.lines)?,
            None => return Ok(false),
        };
        Ok(true)
    }
}

fn parse(lines: &Lines) -> Result<Record> {
    if lines.line().len() > MAX_VALUES && lines.line().matches(',').nth(MAX_VALUES).is_some() {
        let advice = "remove the keys that are not used, or give the numbers as an array file";
        return Err(
            lines.error(format!("the line is over the limit of 16 million values; {advice}"))
        );
    }
    let object = serde_json::from_str(lines.line()).map_err(|error| {
        if error.to_string().starts_with("recursion limit") {
            return lines
                .error("the object is over the limit of 127 levels of nesting; flatten it");
        }
        let advice = match lines.line().trim() {
            "{" => "`jq -c .` puts each on one line",
            array if array.starts_with('[') => "`jq -c '.[]'` makes them of an array",
            line if line.contains("NaN") || line.contains("Infinity") => {
                "write null for NaN and Infinity"
            }
            _ => "mend or remove this one",
        };
        let cause = error.to_string().replace(" at line 1 column ", " at byte ");
        lines.error(format!("{cause}; JSON lines have one whole object on each line: {advice}"))
    })?;
    Ok(Record { object, spellings: OnceLock::new(), line: lines.number() })
}
