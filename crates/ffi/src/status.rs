//! How a call ends: status codes, their messages, and the checks of what C passes.

use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::io::Write;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{fmt, slice};

use quadrille::{Error, Handle};

use self::QdStatus::*;
use crate::traps::without_traps;

/// What became of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[allow(non_camel_case_types)]
pub enum QdStatus {
    /// It was done.
    QD_OK = 0,
    /// A pointer is null.
    QD_ERROR_NULL = 1,
    /// An argument is out of its range.
    QD_ERROR_ARGUMENT = 2,
    /// A box to be stored has a NaN, an infinity, or a min above its max.
    QD_ERROR_BOX = 3,
    /// A handle is null, or its proxy has been removed.
    QD_ERROR_HANDLE = 4,
    /// There are too many objects or pairs.
    QD_ERROR_LIMIT = 5,
    /// An edit overlaps another call on the same object, as one from a callback does.
    QD_ERROR_BUSY = 6,
    /// The system would not start the threads.
    QD_ERROR_THREADS = 7,
    /// A bug in the library. An object that was being edited can then only be destroyed.
    QD_ERROR_INTERNAL = 8,
    /// Bytes are not a saved tree of this face, or are damaged, or are of a newer version.
    QD_ERROR_FORMAT = 9,
}

/// What a status means. The text lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn qd_status_message(status: c_int) -> *const c_char {
    let messages = [
        (QD_OK, c"no error"),
        (QD_ERROR_NULL, c"a pointer is null"),
        (QD_ERROR_ARGUMENT, c"an argument is out of its range"),
        (QD_ERROR_BOX, c"a box has a NaN, an infinity, or a min above its max"),
        (QD_ERROR_HANDLE, c"a handle is null or stale"),
        (QD_ERROR_LIMIT, c"there are too many objects or pairs"),
        (QD_ERROR_BUSY, c"the object is in use by another call"),
        (QD_ERROR_THREADS, c"the threads could not be started"),
        (QD_ERROR_INTERNAL, c"a bug in Quadrille"),
        (QD_ERROR_FORMAT, c"the bytes are not a saved tree that can be read"),
    ];
    let known = messages.into_iter().find(|&(known, _)| known as c_int == status);
    known.map_or(c"an unknown status", |(_, message)| message).as_ptr()
}

const MESSAGE_BYTES: usize = 512;

thread_local!(static LAST_ERROR: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) });

/// What was wrong with the last call that failed on this thread, such as which box. The text is this thread's,
/// and the next failure overwrites it.
#[unsafe(no_mangle)]
pub extern "C" fn qd_last_error() -> *const c_char {
    LAST_ERROR.with(|text| text.as_ptr().cast_const().cast())
}

/// A status other than `QD_OK`, whose message has been recorded.
pub(crate) struct Failure(QdStatus);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// Refuses a null pointer.
pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| fail(QD_ERROR_NULL, format_args!("`{name}` is null")))
}

#[cold]
pub(crate) fn fail(status: QdStatus, message: impl fmt::Display) -> Failure {
    let mut text = [0; MESSAGE_BYTES];
    // A message that is too long is cut short, and the last byte stays 0.
    let _ = write!(&mut text[..MESSAGE_BYTES - 1], "{message}");
    LAST_ERROR.set(text);
    Failure(status)
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        match error {
            Error::InvalidBox { .. } => fail(QD_ERROR_BOX, error),
            Error::StaleHandle(handle) if handle == Handle::DANGLING => {
                fail(QD_ERROR_HANDLE, "the handle is null")
            }
            Error::StaleHandle(_) => fail(QD_ERROR_HANDLE, error),
            Error::TooManyObjects => fail(QD_ERROR_LIMIT, error),
            Error::LimitExceeded { limit } => fail(
                QD_ERROR_LIMIT,
                format_args!("more pairs than the limit of {limit}; raise `pair_limit` in the options"),
            ),
            Error::InvalidMargin(_) => fail(QD_ERROR_ARGUMENT, "the distance must be zero or more"),
            Error::Corrupt(_) => fail(QD_ERROR_INTERNAL, error),
            _ => fail(QD_ERROR_ARGUMENT, error),
        }
    }
}

/// Runs the body of an exported function, and lets no panic or floating-point trap out.
#[inline]
pub(crate) fn call(body: impl FnOnce() -> Outcome) -> QdStatus {
    let outcome = without_traps(|| catch_unwind(AssertUnwindSafe(body))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(fail(QD_ERROR_INTERNAL, format_args!("a bug in Quadrille: {}", text.unwrap_or("a panic"))))
    });
    outcome.map_or_else(|Failure(status)| status, |()| QD_OK)
}

/// Refuses what cannot be an array of `count` elements.
fn check_array<T>(first: *const T, count: usize, name: &str) -> Outcome {
    required((!first.is_null()).then_some(()), name)?;
    if first.is_aligned() && count <= isize::MAX as usize / size_of::<T>() {
        return Ok(());
    }
    Err(fail(QD_ERROR_ARGUMENT, format_args!("`{name}` is misaligned, or cannot have {count} elements")))
}

/// An array that C passes in.
pub(crate) unsafe fn array<'a, T>(first: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(first, count, name)?;
    // SAFETY: the caller vouches for the elements, and the rest has been checked.
    Ok(unsafe { slice::from_raw_parts(first, count) })
}

/// An array that C wants filled.
pub(crate) unsafe fn room<'a, T>(
    first: *mut T,
    count: usize,
    name: &str,
) -> Outcome<&'a mut [MaybeUninit<T>]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(first, count, name)?;
    // SAFETY: as in `array`.
    Ok(unsafe { slice::from_raw_parts_mut(first.cast(), count) })
}
