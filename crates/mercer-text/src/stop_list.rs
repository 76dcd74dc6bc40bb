//! Each language's stop words.

use std::sync::OnceLock;

use crate::Language;
use crate::normalize::normalize;

impl Language {
    /// Its stop words. Telugu has no list, nor have the languages written without spaces.
    ///
    /// Negations and question words are not among them. The published lists were made for search,
    /// but a class can turn on `not` or `why`.
    pub fn stop_list(self) -> &'static [&'static str] {
        static LISTS: [OnceLock<Vec<&str>>; Language::ALL.len()] =
            [const { OnceLock::new() }; Language::ALL.len()];
        LISTS[self as usize].get_or_init(|| {
            let published = match self {
                Self::Chinese | Self::Japanese | Self::Thai => &[],
                _ => stop_words::lookup(self.code()).unwrap_or_default(),
            };
            // Some lists have a word in several Unicode forms.
            let normal = |word: &str| {
                let mut normal = String::new();
                normalize(word.trim(), self, &mut normal);
                normal
            };
            let kept: Vec<String> = self.kept_words().map(normal).collect();
            published.iter().copied().filter(|word| !kept.contains(&normal(word))).collect()
        })
    }

    /// The words on its published stop list that tell too much to drop.
    fn kept_words(self) -> impl Iterator<Item = &'static str> {
        let lines = include_str!("kept_words.txt").lines().filter_map(|line| line.split_once(' '));
        lines.filter(move |(code, _)| *code == self.code()).flat_map(|(_, words)| words.split(' '))
    }
}
