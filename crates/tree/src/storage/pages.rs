//! A saved copy of an array, in pages that snapshots share for as long as they are the same.
//!
//! A page that is shared is never written. The live array remembers each page that has been made from it, under the
//! [stamp](super::stamps) that it had then, so that the next snapshot can take that page instead of making its own.

use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::ops::Range;

use crate::support::buffer::{Array, copy_part, reserved, scaled};

/// An array in a snapshot.
#[derive(Clone)]
pub(crate) struct Pages<T> {
    /// Those past the length are spare.
    pages: Vec<Page<T>>,
    len: usize,
}

#[derive(Clone)]
enum Page<T> {
    /// Other snapshots may have it too.
    Shared(Arc<Vec<T>>),
    /// It has changed since it was made. Writing to it needs no atomic operation, which would wait for earlier writes.
    Own(Vec<T>),
}

impl<T> Page<T> {
    #[inline(always)]
    fn elements(&self) -> &Vec<T> {
        match self {
            Self::Shared(elements) => elements,
            Self::Own(elements) => elements,
        }
    }
}

/// The pages that have been made from a live array, each with its stamp. They are not kept alive from here.
pub(crate) struct MadePages<T>(Vec<(u64, Weak<Vec<T>>)>);

/// How an array is cut into pages.
#[derive(Clone, Copy)]
pub(crate) struct Paging {
    /// The elements for each index that its stamps know.
    pub width: usize,
    /// Those indices in a page.
    pub indices: usize,
}

impl Paging {
    /// Gives `visit` each page that has some of `elements`, and which of the page's own those are.
    #[inline(always)]
    fn for_each(self, elements: Range<usize>, mut visit: impl FnMut(usize, Range<usize>)) {
        let page_len = self.width * self.indices;
        let mut start = elements.start;
        while start < elements.end {
            let (page, offset) = (start / page_len, start % page_len);
            let len = (page_len - offset).min(elements.end - start);
            visit(page, offset..offset + len);
            start += len;
        }
    }
}

impl<T: Copy> Pages<T> {
    /// Takes the length of `source`, and some parts of it, in rising order. `stamps` has one for each whole page.
    #[inline(always)]
    pub fn save(
        &mut self,
        source: &[T],
        parts: &[Range<usize>],
        paging: Paging,
        stamps: &[u64],
        made: &mut MadePages<T>,
    ) {
        let (kept, page_len) = (self.len.min(source.len()), paging.width * paging.indices);
        let mut save = |elements: Range<usize>, parts: &[Range<usize>], width: usize| {
            paging.for_each(elements, |page, _| {
                let first = page * page_len;
                let contents = &source[first..source.len().min(first + page_len)];
                let stamp = stamps.get(page).copied().filter(|_| contents.len() == page_len);
                if !matches!(self.pages.get(page), Some(Page::Own(_))) {
                    self.renew_page(page, contents, stamp, made);
                }
                if let Page::Own(own) = &mut self.pages[page] {
                    for part in parts.iter().map(|part| scaled(part, width, first + contents.len())) {
                        copy_part(own, contents, &(part.start.saturating_sub(first)..part.end - first), 1);
                    }
                }
            });
        };
        save(kept..source.len(), core::slice::from_ref(&(kept..source.len())), 1);
        save(scaled(&(parts[0].start..parts[parts.len() - 1].end), paging.width, kept), parts, paging.width);
        self.len = source.len();
    }

    /// Makes a page this snapshot's own, if no other has it. Otherwise it takes one that has the `contents` already.
    fn renew_page(&mut self, page: usize, contents: &[T], stamp: Option<u64>, made: &mut MadePages<T>) {
        // A page that is out of date is forgotten, so that its last owner may write to it.
        let known = made.0.get_mut(page).map(|(old_stamp, known)| {
            if Some(*old_stamp) != stamp {
                *known = Weak::new();
            }
            &*known
        });
        if let Some(Page::Shared(old)) = self.pages.get_mut(page)
            && let Some(elements) = Arc::get_mut(old)
        {
            self.pages[page] = Page::Own(core::mem::take(elements));
            return;
        }
        let shared = known.and_then(Weak::upgrade).unwrap_or_else(|| {
            let new = Arc::new(contents.to_vec());
            if let Some(stamp) = stamp {
                made.0.resize_with(made.0.len().max(page + 1), Default::default);
                made.0[page] = (stamp, Arc::downgrade(&new));
            }
            new
        });
        match self.pages.get_mut(page) {
            Some(old) => *old = Page::Shared(shared),
            None => self.pages.push(Page::Shared(shared)),
        }
    }

    /// Makes `target` as long as this array, and copies a part of it.
    #[inline(always)]
    pub fn restore(&self, target: &mut impl Array<T>, part: &Range<usize>, paging: Paging) {
        let kept = target.len().min(self.len);
        if target.len() != self.len {
            target.truncate_for(kept, self.len);
            paging.for_each(kept..self.len, |page, within| {
                target.append_slice(&self.pages[page].elements()[within])
            });
        }
        paging.for_each(scaled(part, paging.width, kept), |page, within| {
            let start = page * paging.width * paging.indices + within.start;
            target[start..][..within.len()].copy_from_slice(&self.pages[page].elements()[within]);
        });
    }

    pub fn shrink_to_fit(&mut self, paging: Paging) {
        self.pages.truncate(self.len.div_ceil(paging.width * paging.indices));
        self.pages.shrink_to_fit();
    }

    /// The bytes that it holds, with its share of each page that others hold too.
    pub fn reserved(&self) -> usize {
        let share = |page: &Page<T>| match page {
            Page::Shared(shared) => {
                (size_of::<([usize; 2], Vec<T>)>() + reserved(shared)) / Arc::strong_count(shared)
            }
            Page::Own(own) => reserved(own),
        };
        reserved(&self.pages) + self.pages.iter().map(share).sum::<usize>()
    }
}

impl<T> MadePages<T> {
    pub fn reserved(&self) -> usize {
        reserved(&self.0)
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }
}

impl<T> Default for MadePages<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
