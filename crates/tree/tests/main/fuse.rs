//! Makes a caller's code panic at a chosen moment.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Panics, without a message on the console.
pub fn blow_up<T>() -> T {
    resume_unwind(Box::new(Planned))
}

/// Tells our own panics from one inside the library.
struct Planned;

#[track_caller]
pub fn assert_panics(work: impl FnOnce()) {
    assert!(catch_unwind(AssertUnwindSafe(work)).is_err());
}

/// Counts down on any thread, and panics once. Its clones share the count.
#[derive(Clone, Default)]
pub struct Fuse(Arc<AtomicUsize>);

impl Fuse {
    pub fn burn(&self) {
        (self.0.fetch_sub(1, Relaxed) == 1).then(blow_up::<()>);
    }

    /// Burns, as a predicate that is always true.
    pub fn holds(&self) -> bool {
        self.go_on().is_continue()
    }

    /// Burns, as a visitor that never stops.
    pub fn go_on(&self) -> ControlFlow<()> {
        self.burn();
        ControlFlow::Continue(())
    }

    /// Runs `call` on a fresh state whole, and then with a panic at each of up to 12 of its burns, from the
    /// first to the last. The panic must reach the caller, and `check` then sees what is left.
    #[track_caller]
    pub fn try_everywhere<S>(&self, fresh: impl Fn() -> S, call: impl Fn(&mut S), check: impl Fn(S)) {
        let mut state = fresh();
        self.0.store(0, Relaxed);
        call(&mut state);
        let burns = self.0.load(Relaxed).wrapping_neg();
        assert!(burns > 0, "the call runs none of the caller's code");
        check(state);

        let gaps = (burns - 1).clamp(1, 11);
        for at in (0..=gaps).map(|gap| 1 + gap * (burns - 1) / gaps) {
            let mut state = fresh();
            self.0.store(at, Relaxed);
            let outcome = catch_unwind(AssertUnwindSafe(|| call(&mut state)));
            assert!(outcome.is_err_and(|panic| panic.is::<Planned>()), "at burn {at} of {burns}");
            check(state);
        }
    }
}
