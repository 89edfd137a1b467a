//! Tests of states that the public interface reaches slowly or never: worn slots and broken lists.

use alloc::vec::Vec;
use core::num::NonZeroU32;

use crate::slot::{END, FIRST, Occupant, RETIRED, Slot};
use crate::{GenericPool, Handle, Pool, StaticPool, Storage};

/// Leaves slot 0 of an empty pool `left` occupants from retirement.
fn wear_first_slot(pool: &mut GenericPool<u32, impl Storage<u32>>, left: u32) {
    pool.insert(0);
    let generation = NonZeroU32::new(RETIRED.get() - left).unwrap();
    pool.slots.as_mut()[0] = Slot::Vacant { generation, next: END };
    pool.relink();
}

#[test]
fn a_slot_whose_generations_run_out_is_retired() {
    fn case(mut pool: GenericPool<u32, impl Storage<u32>>) {
        wear_first_slot(&mut pool, 3);
        let mut old: Vec<Handle> = Vec::new();
        for number in 0..5 {
            let handle = pool.insert(number);
            assert!(old.iter().all(|&stale| !pool.contains(stale)));
            assert_eq!((pool.remove(handle), pool.validate()), (Some(number), Ok(())));
            old.push(handle);
        }
        assert!(old.iter().map(|handle| handle.index()).eq([0, 0, 0, 1, 1]));
        pool.clear();
        assert_eq!((pool.insert(5).index(), pool.ledger.retired), (1, 1));
    }
    case(Pool::new());
    case(StaticPool::<u32, 2>::new());
}

#[test]
fn cancelling_the_last_generation_retires_the_slot() {
    let mut pool = StaticPool::<u32, 1>::new();
    wear_first_slot(&mut pool, 1);
    let handle = pool.reserve_handle().unwrap();
    assert_eq!((pool.cancel_reservations(), pool.ledger.retired), (1, 1));
    assert_eq!((pool.fill(handle, 7), pool.reserve_handle(), pool.validate()), (Err(7), None, Ok(())));
}

#[test]
fn reservations_stop_at_the_most_slots() {
    let mut pool = Pool::<u32>::new();
    pool.cursor.set(END - 2);
    assert_eq!(pool.reserve_handle().map(Handle::index), Some(END - 1));
    assert_eq!((pool.reserve_handle(), pool.is_full()), (None, true));
}

#[test]
fn a_static_pool_of_retired_slots_is_full() {
    let mut pool = StaticPool::<u32, 1>::new();
    wear_first_slot(&mut pool, 0);
    assert_eq!((pool.len(), pool.try_insert(7)), (0, Err(7)));
}

#[test]
fn a_shrink_keeps_worn_slots_so_that_new_ones_start_young() {
    for left in [0, 1] {
        let mut pool = Pool::new();
        wear_first_slot(&mut pool, left);
        pool.shrink_to_fit();
        pool.reserve(10);
        let capacity = pool.capacity();
        pool.extend(0..10);
        assert_eq!(pool.handle_at(1).map(Handle::generation), Some(1));
        assert_eq!((pool.capacity(), pool.validate()), (capacity, Ok(())));
    }
}

#[test]
fn validation_finds_each_kind_of_damage() {
    let damages: [fn(&mut StaticPool<u32, 3>); 8] = [
        |pool| pool.ledger.reserved += 1,
        |pool| pool.cursor.set(0),
        |pool| pool.ledger.used += 1,
        |pool| pool.ledger.retired += 1,
        |pool| pool.ledger.free = 0,
        |pool| pool.ledger.free = 2,
        |pool| pool.slots[2] = Slot::Vacant { generation: FIRST, next: 1 },
        |pool| pool.slots[0] = Slot::Used(Occupant { generation: RETIRED, value: 0 }),
    ];
    for damage in damages {
        let mut pool = StaticPool::from_iter([0]);
        assert_eq!(pool.validate(), Ok(()));
        damage(&mut pool);
        assert!(pool.validate().is_err());
    }
}
