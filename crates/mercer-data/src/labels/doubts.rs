//! Signs that labels are not the classes that they are taken for.

use std::cmp::Reverse;
use std::collections::HashMap;

use mercer_gram::Monitor;
use mercer_gram::setting::{LABEL_PATTERN, LABELS, TASK};
use mercer_io::table::is_quantity;

use super::Labels;
use super::naming::{Naming, number};
use crate::messages::{excerpt, records, some_of};
use crate::{Error, Result};

/// More different numbers than this are measurements if they have fractions, or mostly differ.
const FEW: usize = 10;

/// So many whole numbers are measurements if those at both ends are rare.
const WHOLE: usize = 15;

/// So many are measurements unless they count up in ones, as codes for classes do.
const MANY: usize = 20;

/// If more than this share of the records are alone in their class, the labels are really names.
/// In a taxonomy of a thousand genera, it is about an eighth.
const MOST_ALONE: f64 = 0.8;

/// Above this share, they may be names.
const MANY_ALONE: f64 = 0.5;

impl Labels {
    /// Refuses labels from which no classes can be learnt and, unless `is_lenient`, those that look like names.
    #[doc(hidden)]
    pub fn check_classes(&self, is_lenient: bool) -> Result<()> {
        let (classes, total) = (self.classes(), self.len());
        if self.is_multi_label() {
            let fault = "all records have the same labels, so there is nothing to learn";
            let differ = self.iter().any(|own| own != self.of(0));
            return if differ { Ok(()) } else { Err(Error::data(fault)) };
        }
        if classes.is_empty() {
            return Err(Error::data("there are no records to train on"));
        } else if let [only] = classes {
            let advice = match self.naming {
                Naming::Files => {
                    "; files are named after their class, so give them different names"
                }
                _ => "",
            };
            return Err(Error::data(format!(
                "there is only one class, `{}`, but training needs at least two (or {}){advice}",
                excerpt(only),
                TASK.to("one-class")
            )));
        }
        if self.naming == Naming::Files {
            return self.check_file_names();
        }
        let alone = self.alone();
        // UniProt's descriptions name the organism so. Some recur, as `Uncharacterized protein` does.
        let most =
            if classes.iter().all(|class| class.contains(" OS=")) { 0.0 } else { MOST_ALONE };
        if is_lenient || total <= 2 || alone as f64 <= most * total as f64 {
            return Ok(());
        }
        let label = excerpt(&classes[self.of(0)[0]]);
        let example = match &self.first_header {
            Some(header) => format!(
                "The header `{}` gave the label `{label}`. Cut the class out of the header with \
                 {LABEL_PATTERN}, or give a table of classes with {LABELS}",
                excerpt(header)
            ),
            None => {
                format!("The first is `{label}`. Records of one class must have the same label")
            }
        };
        Err(Error::data(format!(
            "{alone} of the {total} records have a label of their own, so these do not look like \
             classes. {example}"
        )))
    }

    /// The number of records that are alone in their class.
    fn alone(&self) -> usize {
        self.counts().into_iter().filter(|&count| count == 1).count()
    }

    /// Each file is a class of its own, so no two may have one name.
    fn check_file_names(&self) -> Result<()> {
        let mut names = HashMap::new();
        for file in &self.files {
            if let Some(other) = names.insert(&file.class, &file.name) {
                return Err(Error::data(format!(
                    "{other} and {} would both be the class `{}`; files are named after their class, \
                     so give them different names, or join them if they are one class",
                    file.name, file.class
                )));
            }
        }
        Ok(())
    }

    /// Warns of labels that may not be classes.
    #[doc(hidden)]
    pub fn warn_of_doubts(&self, monitor: &dyn Monitor) -> Result<()> {
        let (alone, total) = (self.alone(), self.len());
        let are_free_text = self.naming != Naming::Files && !self.is_multi_label();
        if are_free_text && total > 2 && alone as f64 > MANY_ALONE * total as f64 {
            monitor.warn(&format!(
                "{alone} of the {total} records are alone in their class; check that the labels \
                 are classes, not names"
            ))?;
        }
        Ok(())
    }

    /// A line for the log.
    #[doc(hidden)]
    pub fn describe(&self) -> String {
        let (classes, counts) = (self.classes(), self.counts());
        let total = records(self.len());
        let sized = |class: usize| format!("`{}` ({})", excerpt(&classes[class]), counts[class]);
        if classes.len() == 2 && !self.is_multi_label() {
            let (above, below) = (sized(1), sized(0));
            return format!("{total} in 2 classes: {above} scores above zero, {below} below");
        }
        let mut order: Vec<_> = (0..classes.len()).collect();
        order.sort_by_key(|&class| Reverse(counts[class]));
        let largest = some_of(order.into_iter().map(sized), classes.len());
        if self.is_multi_label() {
            let none = self.iter().filter(|own| own.is_empty()).count();
            let several = self.iter().filter(|own| own.len() > 1).count();
            return format!(
                "{total}, {several} with several labels and {none} with none; {} labels: {largest}",
                classes.len()
            );
        }
        format!("{total} in {} classes: {largest}", classes.len())
    }

    /// Refuses labels that look like measurements, for a caller that was given no task.
    #[doc(hidden)]
    pub fn refuse_measurements(&self) -> Result<()> {
        let (classes, counts) = (self.classes(), self.counts());
        let (count, most) = (counts.len(), counts.iter().copied().max().unwrap_or(0));
        let is_one_each = self.naming != Naming::Files && !self.is_multi_label();
        // Measurements are scarce at their ends, while classes are often gathered in like numbers.
        let is_balanced = counts.iter().all(|&own| own >= FEW.max(most / 2));
        let are_numbers = || classes.iter().all(|class| is_quantity(class));
        if count <= 2 || !is_one_each || is_balanced || !are_numbers() {
            return Ok(());
        }
        // An amount, a percentage or a date is no whole number here.
        let whole = classes.iter().map(|class| number(class).filter(|value| value.fract() == 0.0));
        let whole: Option<Vec<f64>> = whole.collect();
        let are_codes = whole.iter().flatten().all(|value| value.abs() <= 2.0 * count as f64);
        let has_tails = 10 * counts[0].max(counts[count - 1]) <= most;
        if most == 1
            || (count > FEW && (whole.is_none() || 2 * count > self.len()))
            || (count >= WHOLE && has_tails)
            || (count >= MANY && !are_codes)
        {
            return Err(Error::data(format!(
                "the labels are {count} different numbers, such as {} and {}, and look like measurements. \
                 To predict a number give {}; if they are classes, give {}",
                excerpt(&classes[0]),
                excerpt(&classes[count - 1]),
                TASK.to("svr"),
                TASK.to("svc")
            )));
        }
        Ok(())
    }
}
