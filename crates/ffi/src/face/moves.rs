//! Batch updates. The broad phase reads C's arrays where they lie, and converts each move as it goes.

use super::broad::Phase;
use super::library::{Aabb, Error, Handle};
use super::{QdBox, QdBroad};
use crate::QdHandle;
use crate::QdStatus::{self, QD_ERROR_HANDLE};
use crate::guarded::Object;
use crate::status::{array, fail};

/// A proxy and its new box.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdMove {
    pub handle: QdHandle,
    pub aabb: QdBox,
}

/// A proxy, its tight box, and the box to store if that has left the stored one.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdFatMove {
    pub handle: QdHandle,
    pub tight: QdBox,
    pub fat: QdBox,
}

macro_rules! into_tuple {
    ($($name:ty => $tuple:ty { $($field:ident),* })*) => {$(
        impl From<$name> for $tuple {
            #[inline]
            fn from(item: $name) -> Self {
                ($(item.$field.into()),*)
            }
        }
    )*};
}
#[allow(unused_imports, reason = "only the faces of floats have other moves")]
pub(super) use into_tuple;

into_tuple! {
    QdMove => (Handle, Aabb) { handle, aabb }
    QdFatMove => (Handle, Aabb, Aabb) { handle, tight, fat }
}

type Update<M> = fn(&mut Phase, &[M]) -> Result<(), Error>;

pub(super) unsafe fn update<M>(
    broad: *mut QdBroad,
    (moves, count): (*const M, usize),
    handle_of: fn(&M) -> QdHandle,
    [serial, parallel]: [Update<M>; 2],
) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, (_, workers)| {
        let moves = unsafe { array(moves, count, "moves")? };
        match workers
            .run(|is_parallel| if is_parallel { parallel(phase, moves) } else { serial(phase, moves) })
        {
            Err(Error::StaleHandle(stale)) => {
                let at = moves.iter().take_while(|item| Handle::from(handle_of(item)) != stale).count();
                Err(fail(QD_ERROR_HANDLE, format_args!("the handle of move {at} is null or stale")))
            }
            result => Ok(result?),
        }
    })
}

/// `qd_broad_update` for many proxies, which is faster. If a move is refused, none is made.
#[unsafe(export_name = symbol!("broad_update_many"))]
pub unsafe extern "C" fn qd_broad_update_many(
    broad: *mut QdBroad,
    moves: *const QdMove,
    count: usize,
) -> QdStatus {
    unsafe { update(broad, (moves, count), |item| item.handle, [Phase::update_many, Phase::par_update_many]) }
}

/// `qd_broad_update_fat` for many proxies, which is faster. If a move is refused, none is made.
#[unsafe(export_name = symbol!("broad_update_many_fat"))]
pub unsafe extern "C" fn qd_broad_update_many_fat(
    broad: *mut QdBroad,
    moves: *const QdFatMove,
    count: usize,
) -> QdStatus {
    unsafe {
        update(
            broad,
            (moves, count),
            |item| item.handle,
            [Phase::update_many_fat, Phase::par_update_many_fat],
        )
    }
}
