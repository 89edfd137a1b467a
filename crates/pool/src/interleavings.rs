//! Reservations under every interleaving of threads that loom can find, on the pool's own code.

use alloc::sync::Arc;
use alloc::vec::Vec;

use loom::thread;

use crate::{GenericPool, Handle, Pool, Spares, StaticPool, Storage};

/// Runs `work` on two new threads and `meanwhile` on this one, and gives all their handles, sorted.
fn race<T: 'static>(
    shared: T,
    work: fn(&T) -> Vec<Handle>,
    meanwhile: fn(&T) -> Vec<Handle>,
) -> (T, Vec<Handle>) {
    let shared = Arc::new(shared);
    let workers = [shared.clone(), shared.clone()].map(|shared| thread::spawn(move || work(&shared)));
    let mut handles = meanwhile(&shared);
    handles.extend(workers.into_iter().flat_map(|worker| worker.join().unwrap()));
    handles.sort();
    (Arc::try_unwrap(shared).ok().unwrap(), handles)
}

/// Leaves one object, and a free list of the slots 0 and 2.
fn with_holes<S: Storage<u32>>(mut pool: GenericPool<u32, S>) -> GenericPool<u32, S> {
    let [first, _, last] = [0, 1, 2].map(|number| pool.insert(number));
    pool.remove(last);
    pool.remove(first);
    pool
}

fn reserve<S: Storage<u32>, const COUNT: usize>(pool: &GenericPool<u32, S>) -> Vec<Handle> {
    (0..COUNT).filter_map(|_| pool.reserve_handle()).collect()
}

/// Checks that the handles are all that is reserved, and have these indices.
fn fill_all(mut pool: GenericPool<u32, impl Storage<u32>>, handles: &[Handle], indices: &[u32]) {
    assert_eq!(handles.iter().map(|handle| handle.index()).collect::<Vec<_>>(), indices);
    assert!(handles.iter().all(|&handle| pool.fill(handle, 7).is_ok()));
    assert_eq!((pool.cancel_reservations(), pool.len(), pool.validate()), (0, 1 + handles.len(), Ok(())));
}

#[test]
fn threads_share_out_the_free_list_and_then_fresh_slots() {
    loom::model(|| {
        let (pool, handles) = race(with_holes(Pool::new()), reserve::<_, 1>, reserve::<_, 2>);
        fill_all(pool, &handles, &[0, 2, 3, 4]);
    });
}

#[test]
fn a_static_pool_runs_out_only_when_every_slot_is_taken() {
    loom::model(|| {
        let (pool, handles) = race(with_holes(StaticPool::<_, 4>::new()), reserve::<_, 1>, reserve::<_, 2>);
        assert!(pool.is_full());
        fill_all(pool, &handles, &[0, 2, 3]);
    });
}

#[test]
fn a_clone_taken_meanwhile_is_valid_and_has_the_earlier_reservations() {
    loom::model(|| {
        let (pool, handles) = race(with_holes(Pool::new()), reserve::<_, 1>, |pool| {
            let own = reserve::<_, 1>(pool);
            let mut copy = pool.clone();
            assert_eq!((copy.fill(own[0], 7), copy.validate(), pool.validate()), (Ok(()), Ok(()), Ok(())));
            own
        });
        fill_all(pool, &handles, &[0, 2, 3]);
    });
}

#[test]
fn each_spare_is_taken_once() {
    loom::model(|| {
        let (mut pool, mut spares) = (with_holes(Pool::new()), Spares::new());
        pool.restock(&mut spares, 2);
        let take = |spares: &Spares| spares.take().into_iter().collect();
        fill_all(pool, &race(spares, take, take).1, &[0, 2]);
    });
}
