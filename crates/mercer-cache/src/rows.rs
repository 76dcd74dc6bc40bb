//! Collections that are indexed by row, so that no operation has to hash or search.

use std::ops::{Index, IndexMut};

/// A value for each row, which is the default until it is set.
#[derive(Default)]
pub(crate) struct ByRow<T> {
    values: Vec<T>,
    unset: T,
}

impl<T> Index<usize> for ByRow<T> {
    type Output = T;

    #[inline]
    fn index(&self, row: usize) -> &T {
        self.values.get(row).unwrap_or(&self.unset)
    }
}

impl<T: Default> IndexMut<usize> for ByRow<T> {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut T {
        if row >= self.values.len() {
            self.values.resize_with(row + 1, T::default);
        }
        &mut self.values[row]
    }
}

/// Rows side by side. The last takes the place of one that is removed.
#[derive(Default)]
pub(crate) struct Set {
    rows: Vec<usize>,
    /// From 1, with 0 for a row that is absent.
    places: ByRow<usize>,
}

impl Set {
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    #[inline]
    pub fn place(&self, row: usize) -> Option<usize> {
        self.places[row].checked_sub(1)
    }

    #[inline]
    pub fn insert(&mut self, row: usize) {
        if self.place(row).is_none() {
            self.rows.push(row);
            self.places[row] = self.rows.len();
        }
    }

    /// Returns the place that the row had.
    pub fn remove(&mut self, row: usize) -> Option<usize> {
        let place = self.place(row)?;
        self.rows.swap_remove(place);
        if let Some(&moved) = self.rows.get(place) {
            self.places[moved] = place + 1;
        }
        self.places[row] = 0;
        Some(place)
    }

    pub fn clear(&mut self) {
        self.rows.drain(..).for_each(|row| self.places[row] = 0);
    }
}

/// Rows in order of arrival, as a ring of links. Node 0 joins the ends, and row r is node r + 1.
#[derive(Default)]
pub(crate) struct Queue {
    links: ByRow<Link>,
    len: usize,
}

#[derive(Clone, Copy, Default)]
struct Link {
    older: usize,
    newer: usize,
}

impl Queue {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn oldest(&self) -> Option<usize> {
        self.links[0].newer.checked_sub(1)
    }

    /// Makes a row the newest, whether or not it was here.
    pub fn push(&mut self, row: usize) {
        self.remove(row);
        let (node, newest) = (row + 1, self.links[0].older);
        self.links[node] = Link { older: newest, newer: 0 };
        self.links[newest].newer = node;
        self.links[0].older = node;
        self.len += 1;
    }

    /// Returns whether the row was here.
    pub fn remove(&mut self, row: usize) -> bool {
        let (node, Link { older, newer }) = (row + 1, self.links[row + 1]);
        if self.links[older].newer != node {
            return false;
        }
        self.links[older].newer = newer;
        self.links[newer].older = older;
        self.links[node] = Link::default();
        self.len -= 1;
        true
    }
}
