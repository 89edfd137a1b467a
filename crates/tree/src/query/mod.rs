//! Queries, each written once for every [`Source`].

mod batch;
mod descent;
mod frontier;
mod in_order;
mod ranked;
mod select;

use alloc::vec::Vec;
use core::ops::ControlFlow;

pub use self::batch::Batch;
pub(crate) use self::frontier::{Found, Frontier};
use crate::layout::Link;
use crate::view::View;
use crate::{Aabb, Source};

/// A question for a tree whose ids are `I`: any [`Region`](crate::Region), or a [`Probe`](crate::Probe).
pub trait Query<I>: Sized {
    /// An id for a region, and a [`Hit`](crate::Hit) for a probe.
    type Answer: Copy + Send + Sync;

    /// Where it starts to look.
    #[doc(hidden)]
    fn extent(&self) -> Aabb;

    #[doc(hidden)]
    fn append<S: Source<Id = I>>(self, source: &S, out: &mut Vec<Self::Answer>);

    #[doc(hidden)]
    fn visit<S: Source<Id = I>, B>(
        self,
        source: &S,
        visit: impl FnMut(Self::Answer) -> ControlFlow<B>,
    ) -> ControlFlow<B>;

    #[doc(hidden)]
    fn any<S: Source<Id = I>>(self, source: &S) -> Option<Self::Answer> {
        self.visit(source, ControlFlow::Break).break_value()
    }
}

/// Hears of each node and leaf that is opened.
type Trace<'a> = dyn Fn(Link) + 'a;

fn trace_of<'a, S: Source>(source: &'a S, view: View<'a, S::Id>) -> impl Fn(Link) {
    move |link| source.visited(view, link)
}

/// A caller's visitor, whose reason to stop is kept aside so that kernels need not know its type.
pub(crate) struct Visitor<'a, F, B> {
    visit: F,
    outcome: &'a mut ControlFlow<B>,
}

impl<F, B> Visitor<'_, F, B> {
    #[inline]
    pub fn call<T>(&mut self, item: T) -> ControlFlow<()>
    where
        F: FnMut(T) -> ControlFlow<B>,
    {
        (self.visit)(item).map_break(|reason| *self.outcome = ControlFlow::Break(reason))
    }
}

/// Runs a search with a caller's visitor, and gives that visitor's reason to stop.
#[inline]
pub(crate) fn until_break<F, B>(
    visit: F,
    search: impl FnOnce(Visitor<'_, F, B>) -> ControlFlow<()>,
) -> ControlFlow<B> {
    let mut outcome = ControlFlow::Continue(());
    let _ = search(Visitor { visit, outcome: &mut outcome });
    outcome
}
