//! Saving a broad phase in memory, and rolling it back.

use std::mem::MaybeUninit;

use super::QdBroad;
use super::library::Snapshot;
use crate::QdStatus;
use crate::guarded::{Guarded, Object};
use crate::status::required;

/// A state of a broad phase, to roll back to. Saving and restoring copy only what differs between the two sides,
/// and snapshots of one broad phase share the memory of what has not changed. Once the target has been as large,
/// they allocate only to replace shared memory that has changed.
#[derive(Default)]
pub struct QdSnapshot(Guarded<Snapshot<u64>, ()>);

impl Object for QdSnapshot {
    type Index = Snapshot<u64>;
    type Scratch = ();
    const NAME: &str = "snapshot";

    fn guarded(&self) -> &Guarded<Snapshot<u64>, ()> {
        &self.0
    }
}

/// Makes a snapshot of an empty broad phase.
#[unsafe(export_name = symbol!("snapshot_create"))]
pub extern "C" fn qd_snapshot_create(snapshot: Option<&mut MaybeUninit<*mut QdSnapshot>>) -> QdStatus {
    QdSnapshot::create(snapshot)
}

/// Frees a snapshot.
#[unsafe(export_name = symbol!("snapshot_destroy"))]
pub unsafe extern "C" fn qd_snapshot_destroy(snapshot: *mut QdSnapshot) -> QdStatus {
    unsafe { QdSnapshot::destroy(snapshot) }
}

/// Replaces the snapshot with the present state, edits since the last step included.
#[unsafe(export_name = symbol!("broad_save"))]
pub unsafe extern "C" fn qd_broad_save(broad: *mut QdBroad, snapshot: *mut QdSnapshot) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| {
        required(unsafe { snapshot.as_ref() }, "snapshot")?.0.edit(|snapshot, ()| {
            phase.save(snapshot);
            Ok(())
        })
    })
}

/// Goes back to a saved state, from which the same calls give the same handles, pair ids and events.
#[unsafe(export_name = symbol!("broad_restore"))]
pub unsafe extern "C" fn qd_broad_restore(broad: *mut QdBroad, snapshot: Option<&QdSnapshot>) -> QdStatus {
    QdBroad::edit(unsafe { broad.as_ref() }, |phase, _| {
        required(snapshot, "snapshot")?.0.read(|snapshot| {
            phase.restore(snapshot);
            Ok(())
        })
    })
}
