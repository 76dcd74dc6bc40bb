//! Records in JSON: one object on each line, or an array of objects.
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

mod objects;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::OnceLock;

use objects::Objects;
use serde_json::{Map, Value};

use crate::error::quote;
use crate::table::plain_name;
use crate::{Error, Input, MAX_VALUES, Result};

/// The most records, and roughly the most bytes, that are read ahead for their keys.
const AHEAD: (usize, usize) = (100, 1 << 20);
/// The most bytes that are read ahead for a key that is wanted.
const SOUGHT: usize = 1 << 28;

/// One object.
#[derive(Debug, Clone, Default)]
pub struct Record {
    object: Map<String, Value>,
    /// Its keys by their plain names. The map is built at the first lookup that misses.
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
        let field = match self.value(key)? {
            Value::Array(items) => items.iter().map(text).collect::<Option<_>>().map(Field::List),
            other => text(other).map(Field::One),
        };
        Some(field.unwrap_or(Field::Nested))
    }

    /// Whether that value is a number, and not a string.
    pub fn is_number(&self, key: &str) -> bool {
        self.value(key).is_some_and(Value::is_number)
    }

    fn value(&self, key: &str) -> Option<&Value> {
        let spellings =
            || self.object.keys().rev().map(|own| (plain_name(own).collect(), own.clone()));
        self.object.get(key).or_else(|| {
            let spellings = self.spellings.get_or_init(|| spellings().collect());
            self.object.get(spellings.get(&plain_name(key).collect::<String>())?)
        })
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        self.object.keys().map(String::as_str)
    }

    /// The line on which it begins, from 1.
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

/// A streaming reader of objects. Blank lines are skipped.
#[derive(Debug)]
pub struct Reader {
    objects: Objects,
    ahead: VecDeque<Record>,
    /// The objects after `ahead` that `seek_keys` has read, with their lines.
    searched: VecDeque<(Box<str>, u64)>,
    keys: Vec<String>,
    /// The keys, as they are spelt and by their plain names.
    known: HashSet<String>,
}

impl Reader {
    /// Reads the first records ahead, to learn their keys.
    pub fn new(input: Input) -> Result<Self> {
        let (mut objects, mut ahead, mut bytes) =
            (Objects::new(input.into_lines()), VecDeque::new(), 0);
        while ahead.len() < AHEAD.0
            && bytes < AHEAD.1
            && let Some(line) = objects.advance()?
        {
            bytes += objects.text().len();
            ahead.push_back(parse(&objects, objects.text(), line)?);
        }
        let keys = BTreeSet::from_iter(ahead.iter().flat_map(Record::keys));
        let keys = Vec::from_iter(keys.into_iter().map(String::from));
        let known = keys.iter().flat_map(|key| [key.clone(), plain_name(key).collect()]).collect();
        Ok(Self { keys, known, objects, ahead, searched: VecDeque::new() })
    }

    /// The keys of the first records, sorted, and then those that have been added.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// Adds the keys of a record that are new, in any letter case.
    pub fn add_keys(&mut self, record: &Record) {
        if record.keys().eq(&self.keys) {
            return;
        }
        for key in record.keys() {
            if !self.known.contains(key) {
                if self.known.insert(plain_name(key).collect()) {
                    self.keys.push(key.to_owned());
                }
                self.known.insert(key.to_owned());
            }
        }
    }

    /// Reads further ahead, if the first records lack some of these keys, and adds those that it finds.
    pub fn seek_keys<'a>(&mut self, keys: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let mut wanted: HashSet<String> =
            keys.into_iter().map(|key| plain_name(key).collect()).collect();
        wanted.retain(|key| !self.known.contains(key));
        let (mut at, mut bytes) = (0, 0);
        while !wanted.is_empty() && bytes < SOUGHT {
            if at == self.searched.len()
                && let Some(line) = self.objects.advance()?
            {
                self.searched.push_back((self.objects.text().into(), line));
            }
            let Some((text, line)) = self.searched.get(at) else { break };
            (at, bytes) = (at + 1, bytes + text.len() + size_of::<(Box<str>, u64)>());
            for key in parse(&self.objects, text, *line)?.keys() {
                if let Some(plain) = wanted.take(&plain_name(key).collect::<String>()) {
                    self.keys.push(key.to_owned());
                    self.known.insert(plain);
                }
            }
        }
        Ok(())
    }

    /// The first records, until [`read`](Self::read) takes them.
    pub fn sample(&self) -> impl ExactSizeIterator<Item = &Record> {
        self.ahead.iter()
    }

    /// Reads the next object into `record`. False at the end of the file.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        *record = if let Some(next) = self.ahead.pop_front() {
            next
        } else if let Some((text, line)) = self.searched.pop_front() {
            parse(&self.objects, &text, line)?
        } else if let Some(line) = self.objects.advance()? {
            parse(&self.objects, self.objects.text(), line)?
        } else {
            return Ok(false);
        };
        Ok(true)
    }
}

/// Reads one of the `objects`, which begins on this `line`.
fn parse(objects: &Objects, text: &str, line: u64) -> Result<Record> {
    let file = objects.lines.name();
    let fault = |message: String| Error::at_line(file, line, message);
    if text.len() > MAX_VALUES && text.matches(',').nth(MAX_VALUES).is_some() {
        let advice = "remove the keys that are not used, or give the numbers as an array file";
        return Err(fault(format!("the object is over the limit of 16 million values; {advice}")));
    }
    let object = serde_json::from_str(text).map_err(|error| {
        if error.to_string().starts_with("recursion limit") {
            let limit = "the object is over the limit of 127 levels of nesting; flatten it";
            return fault(limit.into());
        }
        let advice = match text.trim() {
            "{" => "`jq -c .` puts each on one line",
            text if text.contains("NaN") || text.contains("Infinity") => {
                "write null for NaN and Infinity"
            }
            _ => "mend or remove this one",
        };
        let cause = error.to_string();
        if objects.is_array() {
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
            let object = quote(&Vec::from_iter(text.split_whitespace().take(30)).join(" "));
            let line = line + error.line().saturating_sub(1) as u64;
            return Error::at_line(file, line, format!("{cause} in the object {object}; {advice}"));
        }
        let cause = cause.replace(" at line 1 column ", " at byte ");
        fault(format!("{cause}; JSON lines have one whole object on each line: {advice}"))
    })?;
    Ok(Record { object, spellings: OnceLock::new(), line })
}
