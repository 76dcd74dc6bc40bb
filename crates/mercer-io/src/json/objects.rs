//! Cuts a file into the texts of its objects: its lines, or the elements of its array.

use crate::error::quote;
use crate::lines::Lines;
use crate::{MAX_LENGTH, Result};

#[derive(Debug)]
pub(super) struct Objects {
    pub lines: Lines,
    /// Whether the first line opens an array, once that has been read.
    is_array: Option<bool>,
    /// Whether an array still lacks its `]`. Files joined with `cat` have one array each.
    is_open: bool,
    /// How much of an array's current line is used up.
    used: usize,
    element: String,
}

impl Objects {
    pub fn new(lines: Lines) -> Self {
        Self { lines, is_array: None, is_open: false, used: 0, element: String::new() }
    }

    pub fn is_array(&self) -> bool {
        self.is_array == Some(true)
    }

    /// The text of the current object, which may not be valid.
    pub fn text(&self) -> &str {
        if self.is_array() { &self.element } else { self.lines.line() }
    }

    /// Moves to the next object, and gives the line on which it begins. `None` at the end.
    pub fn advance(&mut self) -> Result<Option<u64>> {
        if !self.is_array() {
            if !self.lines.advance_to_text()? {
                return Ok(None);
            }
            if !*self.is_array.get_or_insert(self.lines.line().trim_start().starts_with('[')) {
                return Ok(Some(self.lines.number()));
            }
        }
        if !self.advance_to_brace()? {
            return Ok(None);
        }
        let line = self.lines.number();
        self.take_element().map(|()| Some(line))
    }

    /// Moves past brackets and commas to the next element of an array. False at the end.
    fn advance_to_brace(&mut self) -> Result<bool> {
        loop {
            let line = self.lines.line();
            let rest = line[self.used..].trim_start();
            self.used = line.len() - rest.len();
            match (rest.bytes().next(), self.is_open) {
                (Some(b'{'), true) => return Ok(true),
                (Some(b','), true) => self.used += 1,
                (Some(b'['), false) | (Some(b']'), true) => {
                    (self.used, self.is_open) = (self.used + 1, !self.is_open);
                }
                (Some(_), is_open) => {
                    let fault = if is_open { "is no object" } else { "follows the array" };
                    let advice = "give one array, with an object for each record";
                    return Err(self.lines.error(format!("{} {fault}; {advice}", quote(rest))));
                }
                (None, _) if self.next_line()? => {}
                (None, _) => return Ok(false),
            }
        }
    }

    /// Copies the text up to the matching brace, or to the end of a line that leaves a string open.
    fn take_element(&mut self) -> Result<()> {
        self.element.clear();
        let (mut depth, mut is_string, mut is_escaped) = (0_usize, false, false);
        loop {
            let rest = &self.lines.line()[self.used..];
            let closing = rest.bytes().position(|byte| {
                match (byte, is_string) {
                    _ if is_escaped => is_escaped = false,
                    (b'\\', true) => is_escaped = true,
                    (b'"', _) => is_string = !is_string,
                    (b'{' | b'[', false) => depth += 1,
                    (b'}' | b']', false) => depth -= 1,
                    _ => {}
                }
                depth == 0
            });
            let length = closing.map_or(rest.len(), |at| at + 1);
            if self.element.len() + length > MAX_LENGTH {
                return Err(self.lines.error("the object is over the limit of 1 GiB; split it"));
            }
            self.element.push_str(&rest[..length]);
            self.used += length;
            if closing.is_some() || is_string {
                return Ok(());
            }
            self.element.push('\n');
            self.next_line()?;
        }
    }

    /// False at the end, which is an error inside an array.
    fn next_line(&mut self) -> Result<bool> {
        self.used = 0;
        match self.lines.advance()? {
            false if self.is_open => Err(self.lines.error(
                "the array is not closed, so the file may be cut short; copy or download it again",
            )),
            has_line => Ok(has_line),
        }
    }
}
