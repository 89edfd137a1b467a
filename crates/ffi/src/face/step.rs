//! The step of a broad phase, its events, and the live pairs.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::QdBroad;
use super::broad::{Phase, value_of};
use super::library::{Error, Handle, Pair};
use crate::guarded::Object;
use crate::status::{Outcome, array, required, room};
use crate::traps::with_host_traps;
use crate::{QdAllowFn, QdEvents, QdHandle, QdPair, QdPairValues, QdStatus};

/// Brings the pairs up to date with the edits since the last step, and reports the difference. `allow` may be
/// null. A step that fails at the limit consumes nothing, so raise that and step again.
#[unsafe(export_name = symbol!("broad_step"))]
pub unsafe extern "C" fn qd_broad_step(
    broad: *mut QdBroad,
    allow: QdAllowFn,
    context: *mut c_void,
    events: Option<&mut MaybeUninit<QdEvents>>,
) -> QdStatus {
    let broad = unsafe { broad.as_ref() };
    QdBroad::edit(broad, |phase, (changes, workers)| {
        // The last step's arrays are about to go, whether this one succeeds or not.
        let events = required(events, "events")?.write(QdEvents::default());
        workers.run(|is_parallel| match allow.zip(broad) {
            None if is_parallel => phase.par_step(changes),
            None => phase.step(changes),
            Some((allow, broad)) => {
                let allow = |phase: &Phase, a: Handle, b: Handle| {
                    let (value_a, value_b) = (phase[a], phase[b]);
                    let ask = || unsafe { allow(a.into(), value_a, b.into(), value_b, context) };
                    broad.guarded().lend(phase, || with_host_traps(ask))
                };
                if is_parallel {
                    phase.par_step_with(changes, allow)
                } else {
                    phase.step_with(changes, allow)
                }
            }
        })?;
        (events.began, events.began_count) = (changes.began().as_ptr().cast(), changes.began().len());
        (events.ended, events.ended_count) = (changes.ended().as_ptr().cast(), changes.ended().len());
        Ok(())
    })
}

unsafe fn list(
    mut found: impl Iterator<Item = Pair>,
    (pairs, capacity): (*mut QdPair, usize),
    count: Option<&mut MaybeUninit<usize>>,
) -> Outcome {
    let (slots, count) = (unsafe { room(pairs, capacity, "pairs")? }, required(count, "count")?);
    let mut written = 0;
    for (slot, pair) in slots.iter_mut().zip(&mut found) {
        slot.write(pair.into());
        written += 1;
    }
    count.write(written + found.count());
    Ok(())
}

/// Lists the pairs as of the last step, in the order of their ids. It writes as many as fit, and `count` is
/// how many there are.
#[unsafe(export_name = symbol!("broad_pairs"))]
pub unsafe extern "C" fn qd_broad_pairs(
    broad: Option<&QdBroad>,
    pairs: *mut QdPair,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> QdStatus {
    QdBroad::read(broad, |phase| unsafe { list(phase.pairs(), (pairs, capacity), count) })
}

/// The same for one proxy's pairs, in no particular order.
#[unsafe(export_name = symbol!("broad_pairs_of"))]
pub unsafe extern "C" fn qd_broad_pairs_of(
    broad: Option<&QdBroad>,
    handle: QdHandle,
    pairs: *mut QdPair,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> QdStatus {
    QdBroad::read(broad, |phase| match Handle::from(handle) {
        handle if phase.contains(handle) => unsafe { list(phase.pairs_of(handle), (pairs, capacity), count) },
        handle => Err(Error::StaleHandle(handle).into()),
    })
}

/// Looks up the values of `count` pairs, be they events or live. It stops at a stale handle.
#[unsafe(export_name = symbol!("broad_pair_values"))]
pub unsafe extern "C" fn qd_broad_pair_values(
    broad: Option<&QdBroad>,
    pairs: *const QdPair,
    count: usize,
    values: *mut QdPairValues,
) -> QdStatus {
    QdBroad::read(broad, |phase| {
        let (pairs, slots) = unsafe { (array(pairs, count, "pairs")?, room(values, count, "values")?) };
        pairs.iter().zip(slots).try_for_each(|(pair, slot)| {
            slot.write(QdPairValues { a: value_of(phase, pair.a)?, b: value_of(phase, pair.b)? });
            Ok(())
        })
    })
}
