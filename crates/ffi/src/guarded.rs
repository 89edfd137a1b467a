//! Keeps Rust's rule of one writer or many readers for objects that C holds by pointer.

use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use atomic_refcell::AtomicRefCell;

use crate::QdStatus::{self, QD_ERROR_BUSY, QD_ERROR_INTERNAL};
use crate::status::{Outcome, call, fail, required};

/// An index `I`, and the scratch `S` that only edits use. No call ever waits for the lock.
#[derive(Default)]
pub(crate) struct Guarded<I, S> {
    /// Unlike a lock that can wait, this is released by a plain store.
    lock: AtomicRefCell<Contents<I, S>>,
    /// The thread on which an edit is calling back and has lent the index, or 0.
    borrower: AtomicUsize,
    lent: AtomicPtr<I>,
}

#[derive(Default)]
struct Contents<I, S> {
    index: I,
    scratch: S,
    /// An edit that panics leaves this set.
    is_unfinished: bool,
}

/// A call of its own, since a fiber may have changed threads earlier in the caller.
#[inline(never)]
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::hint::black_box(ptr::from_ref(mark)).addr())
}

impl<I, S> Contents<I, S> {
    #[inline]
    fn check(&self) -> Outcome {
        match self.is_unfinished {
            true => Err(fail(QD_ERROR_INTERNAL, "an earlier edit met a bug; destroy the object")),
            false => Ok(()),
        }
    }
}

const IN_USE: &str =
    "an object cannot be edited or destroyed from its callback, or while another thread uses it";

impl<I, S> Guarded<I, S> {
    #[inline]
    pub fn read(&self, body: impl FnOnce(&I) -> Outcome) -> Outcome {
        match self.lock.try_borrow() {
            Ok(contents) => contents.check().and_then(|()| body(&contents.index)),
            // SAFETY: only this thread stores its own mark, so `lend` is below us on the stack with the borrow.
            Err(_) if self.borrower.load(Relaxed) == this_thread() => {
                body(unsafe { &*self.lent.load(Relaxed) })
            }
            Err(_) => Err(fail(QD_ERROR_BUSY, "an object cannot be read while it is being edited")),
        }
    }

    #[inline]
    pub fn edit(&self, body: impl FnOnce(&mut I, &mut S) -> Outcome) -> Outcome {
        let contents = &mut *self.lock.try_borrow_mut().map_err(|_| fail(QD_ERROR_BUSY, IN_USE))?;
        contents.check()?;
        contents.is_unfinished = true;
        let outcome = body(&mut contents.index, &mut contents.scratch);
        contents.is_unfinished = false;
        outcome
    }

    /// Lets `callback` read the index from within an edit. It is a call of C, which does not unwind.
    pub fn lend<R>(&self, index: &I, callback: impl FnOnce() -> R) -> R {
        self.lent.store(ptr::from_ref(index).cast_mut(), Relaxed);
        self.borrower.store(this_thread(), Relaxed);
        let result = callback();
        self.borrower.store(0, Relaxed);
        result
    }
}

/// What C holds by pointer, with the bodies of the calls that all such objects have.
pub(crate) trait Object: Default {
    type Index;
    type Scratch;
    /// Of the argument, for messages.
    const NAME: &str;

    fn guarded(&self) -> &Guarded<Self::Index, Self::Scratch>;

    #[inline]
    fn read(object: Option<&Self>, body: impl FnOnce(&Self::Index) -> Outcome) -> QdStatus {
        call(|| required(object, Self::NAME)?.guarded().read(body))
    }

    #[inline]
    fn edit(
        object: Option<&Self>,
        body: impl FnOnce(&mut Self::Index, &mut Self::Scratch) -> Outcome,
    ) -> QdStatus {
        call(|| required(object, Self::NAME)?.guarded().edit(body))
    }

    fn create(out: Option<&mut MaybeUninit<*mut Self>>) -> QdStatus {
        call(|| {
            required(out, Self::NAME)?.write(Box::into_raw(Box::default()));
            Ok(())
        })
    }

    unsafe fn destroy(object: *mut Self) -> QdStatus {
        call(|| {
            // SAFETY: it is null, or came from `create`.
            let lock = &required(unsafe { object.as_ref() }, Self::NAME)?.guarded().lock;
            if lock.try_borrow_mut().is_err() {
                return Err(fail(QD_ERROR_BUSY, IN_USE));
            }
            // SAFETY: no call is using it.
            drop(unsafe { Box::from_raw(object) });
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::QdStatus::QD_OK;
    use crate::{QdBroad, qd_last_error};

    #[test]
    fn a_panic_in_an_edit_is_a_status_and_leaves_only_destroying() {
        let broad = Box::into_raw(Box::<QdBroad>::default());
        unsafe {
            assert_eq!(QdBroad::edit(broad.as_ref(), |_, _| panic!("on purpose")), QD_ERROR_INTERNAL);
            assert_eq!(CStr::from_ptr(qd_last_error()), c"a bug in Quadrille: on purpose");
            assert_eq!(QdBroad::read(broad.as_ref(), |_| Ok(())), QD_ERROR_INTERNAL);
            assert_eq!(QdBroad::destroy(broad), QD_OK);
        }
    }
}
