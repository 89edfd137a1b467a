//! The broad phase as an object, and its proxies one at a time.

use std::mem::MaybeUninit;
use std::ptr;

use super::library::{Aabb, BroadPhase, Changes, Error, Handle};
use super::{QdBox, QdProxy};
use crate::guarded::{Guarded, Object};
use crate::options::Workers;
use crate::status::{Outcome, required};
use crate::{QdCounts, QdHandle, QdOptions, QdStatus};

/// Keeps the overlapping pairs of a world up to date, and reports those that begin and end. Edit its proxies,
/// then step. Queries see every edit at once.
#[derive(Default)]
pub struct QdBroad(Guarded<Phase, (Changes, Workers)>);

pub(crate) type Phase = BroadPhase<u64>;

impl Object for QdBroad {
    type Index = Phase;
    type Scratch = (Changes, Workers);
    const NAME: &str = "broad";

    fn guarded(&self) -> &Guarded<Phase, Self::Scratch> {
        &self.0
    }
}

/// The bounds of nothing.
pub(super) const NOWHERE: Aabb = Aabb::new(Aabb::EVERYWHERE.max, Aabb::EVERYWHERE.min);

pub(super) fn value_of(phase: &Phase, handle: QdHandle) -> Outcome<u64> {
    let handle = Handle::from(handle);
    Ok(*phase.get(handle).ok_or(Error::StaleHandle(handle))?)
}

/// Makes an empty broad phase, with the default options.
#[unsafe(export_name = symbol!("broad_create"))]
pub extern "C" fn qd_broad_create(broad: Option<&mut MaybeUninit<*mut QdBroad>>) -> QdStatus {
    QdBroad::create(broad)
}

/// Frees a broad phase, and ends its threads.
#[unsafe(export_name = symbol!("broad_destroy"))]
pub unsafe extern "C" fn qd_broad_destroy(broad: *mut QdBroad) -> QdStatus {
    unsafe { QdBroad::destroy(broad) }
}

/// Replaces the options, at any time.
#[unsafe(export_name = symbol!("broad_set_options"))]
pub unsafe extern "C" fn qd_broad_set_options(broad: *mut QdBroad, options: QdOptions) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |_, (changes, workers)| {
        *workers = options.workers()?;
        changes.set_limit(options.limit());
        Ok(())
    })
}

/// Copies a state: `broad` goes on as `source` would, with the same handles, pair ids and events. It keeps
/// its own options, and allocates nothing if it has been as large.
#[unsafe(export_name = symbol!("broad_copy"))]
pub unsafe extern "C" fn qd_broad_copy(broad: *mut QdBroad, source: Option<&QdBroad>) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| match required(source, "source")? {
        source if ptr::eq(source, broad) => Ok(()),
        source => source.0.read(|source| {
            phase.clone_from(source);
            Ok(())
        }),
    })
}

/// Adds a proxy with a value of the caller's, such as an index or a pointer.
#[unsafe(export_name = symbol!("broad_insert"))]
pub unsafe extern "C" fn qd_broad_insert(
    broad: *mut QdBroad,
    proxy: QdProxy,
    value: u64,
    handle: Option<&mut MaybeUninit<QdHandle>>,
) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| {
        required(handle, "handle")?.write(phase.insert(proxy.into(), value)?.into());
        Ok(())
    })
}

/// Removes a proxy. The next step ends its pairs, and its value can be read until the step after that.
/// A proxy that no step has seen has no pairs, and is freed at once, with its value.
#[unsafe(export_name = symbol!("broad_remove"))]
pub unsafe extern "C" fn qd_broad_remove(broad: *mut QdBroad, handle: QdHandle) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| Ok(phase.remove(handle.into())?))
}

/// Gives a proxy a new box.
#[unsafe(export_name = symbol!("broad_update"))]
pub unsafe extern "C" fn qd_broad_update(broad: *mut QdBroad, handle: QdHandle, aabb: QdBox) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| Ok(phase.update(handle.into(), aabb.into())?))
}

/// Stores `fat`, grown if need be to hold `tight`, but only if `tight` has left the stored box. `stored` says
/// whether it did, and may be null.
#[unsafe(export_name = symbol!("broad_update_fat"))]
pub unsafe extern "C" fn qd_broad_update_fat(
    broad: *mut QdBroad,
    handle: QdHandle,
    tight: QdBox,
    fat: QdBox,
    stored: Option<&mut MaybeUninit<bool>>,
) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| {
        let has_left = phase.update_fat(handle.into(), tight.into(), fat.into())?;
        stored.map(|stored| stored.write(has_left));
        Ok(())
    })
}

/// Reads a proxy, with its stored box.
#[unsafe(export_name = symbol!("broad_get_proxy"))]
pub extern "C" fn qd_broad_get_proxy(
    broad: Option<&QdBroad>,
    handle: QdHandle,
    proxy: Option<&mut MaybeUninit<QdProxy>>,
) -> QdStatus {
    QdBroad::read(broad, |phase| {
        let handle = Handle::from(handle);
        required(proxy, "proxy")?.write(phase.proxy(handle).ok_or(Error::StaleHandle(handle))?.into());
        Ok(())
    })
}

/// Changes any of a proxy's box, side, sensor flag and filter. The next step decides all its pairs anew, and
/// those that go on keep their ids.
#[unsafe(export_name = symbol!("broad_set_proxy"))]
pub unsafe extern "C" fn qd_broad_set_proxy(
    broad: *mut QdBroad,
    handle: QdHandle,
    proxy: QdProxy,
) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| {
        Ok(phase.amend(handle.into(), |old| *old = proxy.into())?)
    })
}

/// Reads the value of a proxy. That of a removed one lasts as long as the events which may name it, so not at
/// all if no step has seen the proxy.
#[unsafe(export_name = symbol!("broad_get_value"))]
pub extern "C" fn qd_broad_get_value(
    broad: Option<&QdBroad>,
    handle: QdHandle,
    value: Option<&mut MaybeUninit<u64>>,
) -> QdStatus {
    QdBroad::read(broad, |phase| {
        required(value, "value")?.write(value_of(phase, handle)?);
        Ok(())
    })
}

/// Changes the value of a proxy, for as long as it can be read.
#[unsafe(export_name = symbol!("broad_set_value"))]
pub unsafe extern "C" fn qd_broad_set_value(broad: *mut QdBroad, handle: QdHandle, value: u64) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| {
        let handle = Handle::from(handle);
        *phase.get_mut(handle).ok_or(Error::StaleHandle(handle))? = value;
        Ok(())
    })
}

/// Has the next step ask its predicate again about all that a proxy overlaps.
#[unsafe(export_name = symbol!("broad_refilter"))]
pub unsafe extern "C" fn qd_broad_refilter(broad: *mut QdBroad, handle: QdHandle) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| Ok(phase.refilter(handle.into())?))
}

/// Packs the trees into Morton order, which makes searches of a large world faster. It changes no event.
#[unsafe(export_name = symbol!("broad_linearize"))]
pub unsafe extern "C" fn qd_broad_linearize(broad: *mut QdBroad) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| {
        phase.linearize();
        Ok(())
    })
}

/// Removes every proxy and pair at once, without events, and keeps the memory. All handles become stale.
#[unsafe(export_name = symbol!("broad_clear"))]
pub unsafe extern "C" fn qd_broad_clear(broad: *mut QdBroad) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| {
        phase.clear();
        Ok(())
    })
}

/// Gives back spare memory, and with it the last step's events. Handles and the ids of live pairs stay as they
/// are, but later ones may differ from what they would have been.
#[unsafe(export_name = symbol!("broad_shrink"))]
pub unsafe extern "C" fn qd_broad_shrink(broad: *mut QdBroad) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, (changes, _)| {
        phase.shrink_to_fit();
        changes.clear();
        changes.shrink_to_fit();
        Ok(())
    })
}

/// A box around all the proxies, which after edits may be larger than it need be. If there are none, its minima
/// are infinity and its maxima minus infinity.
#[unsafe(export_name = symbol!("broad_bounds"))]
pub extern "C" fn qd_broad_bounds(
    broad: Option<&QdBroad>,
    bounds: Option<&mut MaybeUninit<QdBox>>,
) -> QdStatus {
    QdBroad::read(broad, |phase| {
        let mut around = NOWHERE;
        phase.walk(|root, _| {
            around = around.union(&root.bounds());
            false
        });
        required(bounds, "bounds")?.write(around.into());
        Ok(())
    })
}

/// Counts the proxies and pairs, in constant time.
#[unsafe(export_name = symbol!("broad_counts"))]
pub extern "C" fn qd_broad_counts(
    broad: Option<&QdBroad>,
    counts: Option<&mut MaybeUninit<QdCounts>>,
) -> QdStatus {
    QdBroad::read(broad, |phase| {
        let (proxies, pairs, pair_id_bound) = (phase.len(), phase.pair_count(), phase.pair_id_bound());
        required(counts, "counts")?.write(QdCounts { proxies, pairs, pair_id_bound });
        Ok(())
    })
}

/// Checks every invariant, in linear time.
#[unsafe(export_name = symbol!("broad_validate"))]
pub extern "C" fn qd_broad_validate(broad: Option<&QdBroad>) -> QdStatus {
    QdBroad::read(broad, |phase| Ok(phase.validate()?))
}
