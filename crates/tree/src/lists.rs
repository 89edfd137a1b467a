//! Many short lists, written by parallel tasks in any order and read by number, within a limit.

use alloc::vec::Vec;
use core::ops::ControlFlow;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use crate::Error;
use crate::buffer::{first_parts, refill, reserved};
use crate::prefetch::prefetch;
use crate::workers::Workers;

/// How many results a task counts alone before it tells the others.
const UNREPORTED: usize = 1 << 14;

/// The number of results that the tasks of one call may find between them.
///
/// The atomics order nothing: a stale read only delays a stop, and the verdict is read after the join.
pub(crate) struct Budget {
    limit: usize,
    spent: AtomicUsize,
    exceeded: AtomicBool,
}

/// One task's share in a [`Budget`].
pub(crate) struct Account<'a> {
    budget: &'a Budget,
    unreported: usize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: AtomicUsize::new(0), exceeded: AtomicBool::new(false) }
    }

    pub fn account(&self) -> Account<'_> {
        Account { budget: self, unreported: 0 }
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.exceeded.load(Relaxed) { Err(Error::LimitExceeded { limit: self.limit }) } else { Ok(()) }
    }
}

impl Account<'_> {
    /// Counts more results, and breaks if the limit is known to be passed.
    #[inline]
    pub fn spend(&mut self, results: usize) -> ControlFlow<()> {
        self.unreported += results;
        if self.unreported > UNREPORTED {
            self.report();
        }
        if self.budget.exceeded.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn report(&mut self) {
        let results = core::mem::take(&mut self.unreported);
        if self.budget.spent.fetch_add(results, Relaxed).saturating_add(results) > self.budget.limit {
            self.budget.exceeded.store(true, Relaxed);
        }
    }
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        self.report();
    }
}

/// Where one list lies. Atomic only so that tasks can write their own among the others'.
#[derive(Debug, Default)]
struct Span {
    part: AtomicU32,
    start: AtomicU32,
    len: AtomicU32,
}

#[derive(Debug)]
pub(crate) struct Lists<T> {
    /// One arena a task.
    parts: Vec<Vec<T>>,
    spans: Vec<Span>,
    pub limit: usize,
}

/// One task's end of [`Lists`].
pub(crate) struct Writer<'a, T> {
    /// Push a list's items here, then [`Self::finish`] it.
    pub items: &'a mut Vec<T>,
    part: u32,
    start: usize,
    spans: &'a [Span],
    account: Account<'a>,
}

impl<T> Writer<'_, T> {
    /// Makes the items up to `end`, from where the last list ended, list number `list`.
    #[inline(always)]
    pub fn finish(&mut self, list: usize, end: usize) -> ControlFlow<()> {
        let (span, len) = (&self.spans[list], end - self.start);
        span.part.store(self.part, Relaxed);
        span.start.store(self.start as u32, Relaxed);
        span.len.store(len as u32, Relaxed);
        self.start = end;
        self.account.spend(len)
    }
}

impl<T> Lists<T> {
    pub const fn new(limit: usize) -> Self {
        Self { parts: Vec::new(), spans: Vec::new(), limit }
    }

    /// Runs tasks that write lists with numbers below `count`. Only those that they write may be read.
    pub fn fill<I: ExactSizeIterator<Item: Send> + Send>(
        &mut self,
        workers: Workers,
        count: usize,
        tasks: I,
        write: impl Fn(I::Item, Writer<'_, T>) -> ControlFlow<()> + Sync,
    ) -> Result<(), Error>
    where
        T: Send,
    {
        let budget = Budget::new(self.limit.min(u32::MAX as usize));
        let spans = &*first_parts(&mut self.spans, count);
        let parts = first_parts(&mut self.parts, tasks.len());
        workers.run(tasks.zip(parts).zip(0..), |((task, items), part)| {
            if budget.check().is_ok() {
                let _ = refill(items, |items| {
                    write(task, Writer { items, part, start: 0, spans, account: budget.account() })
                });
            }
        });
        budget.check()
    }

    #[inline]
    pub fn get(&self, list: usize) -> &[T] {
        let Span { part, start, len } = &self.spans[list];
        &self.parts[part.load(Relaxed) as usize][start.load(Relaxed) as usize..][..len.load(Relaxed) as usize]
    }

    /// Starts to fetch some lists, which need not have been written.
    #[inline]
    pub fn prefetch(&self, lists: &[u32]) {
        for Span { part, start, .. } in lists.iter().filter_map(|&list| self.spans.get(list as usize)) {
            if let Some(items) = self.parts.get(part.load(Relaxed) as usize) {
                prefetch(items, start.load(Relaxed) as usize);
                prefetch(items, start.load(Relaxed) as usize + 64 / size_of::<T>());
            }
        }
    }

    pub fn reserved(&self) -> usize {
        reserved(&self.spans) + reserved(&self.parts) + self.parts.iter().map(reserved).sum::<usize>()
    }
}
