//! Faults that pools are known for, and the promises about memory.

use quadrille_pool::{GenericPool, Handle, Pool, Spares, StaticPool, Storage};

/// Runs a generic function on an empty pool of each kind.
macro_rules! on_both {
    ($case:ident) => {
        $case(Pool::new());
        $case(StaticPool::<_, 1000>::new());
    };
}

fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

#[test]
fn a_handle_from_before_a_clear_reaches_nothing() {
    fn case(mut pool: GenericPool<char, impl Storage<char>>) {
        let a = pool.insert('a');
        pool.clear();
        let b = pool.insert('b');
        assert_eq!((pool.get(a), pool.get(b)), (None, Some(&'b')));
    }
    on_both!(case);
}

#[test]
fn a_shrink_revives_no_handle() {
    let mut pool = Pool::new();
    let a = pool.insert('a');
    pool.clear();
    pool.shrink_to_fit();
    assert_eq!(pool.capacity(), 0);
    let b = pool.insert('b');
    assert_eq!((a.index(), pool.get(a), pool.get(b)), (b.index(), None, Some(&'b')));
}

#[test]
fn only_the_first_removal_succeeds() {
    fn case(mut pool: GenericPool<char, impl Storage<char>>) {
        let a = pool.insert('a');
        assert_eq!([pool.remove(a), pool.remove(a)], [Some('a'), None]);
        let (b, c) = (pool.insert('b'), pool.insert('c'));
        assert_eq!((pool.remove(a), pool.len(), pool[b], pool[c]), (None, 2, 'b', 'c'));
    }
    on_both!(case);
}

#[test]
fn memory_does_not_creep_under_churn() {
    fn case(mut pool: GenericPool<u32, impl Storage<u32>>) {
        let mut handles: Vec<Handle> = Vec::new();
        let mut round = || {
            handles.extend((0..1000).map(|number| pool.insert(number)));
            assert!(handles.drain(..).all(|handle| pool.remove(handle).is_some()));
            assert_eq!(pool.slot_count(), 1000);
        };
        round();
        assert_eq!(allocations(|| (1..1000).for_each(|_| round())), 0);
    }
    on_both!(case);
}

#[test]
fn a_rollback_allocates_nothing_and_replays_the_same_handles() {
    let play = |pool: &mut Pool<String>| -> Vec<Handle> {
        pool.retain(|handle, _| handle.index() % 3 != 0);
        (0..50).map(|_| pool.insert("a later object".into())).collect()
    };
    let mut pool: Pool<String> = (0..40).map(|number| number.to_string()).collect();
    let saved = pool.clone();
    let first = play(&mut pool);
    assert_eq!(allocations(|| pool.clone_from(&saved)), 0);
    assert_eq!(play(&mut pool), first);
}

#[test]
fn reserved_room_counts_free_slots_and_suffices() {
    let mut pool: Pool<u32> = Pool::with_capacity(100);
    assert_eq!(allocations(|| pool.extend(0..100)), 0);
    pool.retain(|_, number| *number >= 60);
    assert_eq!(allocations(|| pool.reserve(60)), 0);
    pool.reserve(500);
    assert_eq!(allocations(|| pool.extend(0..500)), 0);
}

#[test]
#[should_panic = "a pool has at most"]
fn room_past_the_limit_is_refused() {
    Pool::from_iter([0]).reserve(Pool::<u32>::MAX_SLOTS);
}

#[test]
fn a_static_pool_never_allocates() {
    let work = || {
        let mut pool: StaticPool<u32, 64> = (0..64).collect();
        assert_eq!(pool.try_insert(64), Err(64));
        let saved = pool.clone();
        pool.retain(|_, number| *number % 2 == 0);
        pool.chunks_mut(7).flatten().for_each(|(_, number)| *number += 1);
        assert_eq!(pool.values().sum::<u32>(), 32 * 32);
        pool.clear();
        pool.clone_from(&saved);
        pool.validate().unwrap();
        assert_eq!(pool.into_iter().count(), 64);
    };
    assert_eq!(allocations(work), 0);
}

#[test]
fn a_static_pool_of_no_slots_is_valid_and_full() {
    static NOTHING: StaticPool<u8, 0> = StaticPool::new();
    assert_eq!((NOTHING.validate(), NOTHING.clone().try_insert(1)), (Ok(()), Err(1)));
}

#[test]
#[should_panic = "the pool is full"]
fn inserting_into_a_full_pool_panics() {
    StaticPool::<u8, 2>::new().extend(0..3);
}

#[test]
#[should_panic = "Handle(0, generation 1) names no object"]
fn indexing_with_a_stale_handle_panics_and_names_it() {
    let mut pool = Pool::new();
    let handle = pool.insert(1);
    pool.remove(handle);
    pool[handle] += 1;
}

#[test]
fn an_object_can_hold_its_own_handle() {
    fn case(mut pool: GenericPool<Handle, impl Storage<Handle>>) {
        let handle = pool.insert_with(|own| own);
        assert_eq!(format!("{pool:?}"), format!("{{{handle:?}: {handle:?}}}"));
    }
    on_both!(case);
}

#[test]
fn a_reservation_that_was_never_filled_reaches_no_later_object() {
    let mut pool = Pool::new();
    let lost = pool.reserve_handle().unwrap();
    assert_eq!(pool.cancel_reservations(), 1);
    pool.shrink_to_fit();
    let later = pool.insert('b');
    assert_eq!((later.index(), pool.contains(lost), pool.fill(lost, 'a')), (lost.index(), false, Err('a')));
}

#[test]
fn spawning_from_spares_neither_creeps_nor_allocates() {
    let (mut pool, mut spares) = (Pool::new(), Spares::new());
    let mut frame = |spawns: u32| {
        pool.restock(&mut spares, 10);
        pool.retain(|_, _| false);
        (0..spawns).for_each(|number| pool.fill(spares.take().unwrap(), number).unwrap());
        assert!(pool.slot_count() <= 20);
    };
    (0..2).for_each(|_| frame(10));
    assert_eq!(allocations(|| (0..100).for_each(|number| frame(number % 11))), 0);
}

#[test]
#[cfg(feature = "parallel")]
fn objects_spawned_in_a_parallel_pass_can_refer_to_each_other() {
    use rayon::prelude::*;

    let (mut pool, mut spares) = (Pool::from_iter([Handle::DANGLING; 3000]), Spares::new());
    pool.retain(|handle, _| handle.index() % 3 != 0);
    let twins: Vec<[Handle; 2]> =
        pool.par_iter().map(|_| [(); 2].map(|()| pool.reserve_handle().unwrap())).collect();
    pool.restock(&mut spares, 2000);
    pool.par_iter_mut().for_each(|(_, partner)| *partner = spares.take().unwrap());
    let children: Vec<(Handle, Handle)> = pool.iter().map(|(parent, &child)| (child, parent)).collect();
    for (handle, partner) in twins.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]).chain(children) {
        pool.fill(handle, partner).unwrap();
    }
    assert!(pool.iter().all(|(handle, &partner)| pool[partner] == handle));
    assert_eq!((pool.len(), pool.slot_count(), spares.take(), pool.validate()), (8000, 8000, None, Ok(())));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn slots_have_the_documented_sizes() {
    fn slot<T>() -> usize {
        StaticPool::<T, 1>::new().bytes_in_use()
    }
    assert_eq!([slot::<()>(), slot::<u32>(), slot::<[f32; 2]>(), slot::<[f32; 4]>()], [8, 12, 12, 20]);
    assert_eq!([slot::<u64>(), slot::<Box<u8>>(), slot::<String>()], [16, 16, 32]);
}

#[test]
#[cfg(feature = "parallel")]
fn parallel_iterators_match_serial_ones() {
    use rayon::prelude::*;

    let mut pool: Pool<u32> = (0..10_000).collect();
    pool.retain(|_, number| *number % 7 < 4);
    pool.par_iter_mut().for_each(|(handle, number)| *number += handle.index());
    assert!(pool.iter().all(|(handle, &number)| number == 2 * handle.index()));
    assert_eq!(pool.par_iter().collect::<Vec<_>>(), pool.iter().collect::<Vec<_>>());
}
