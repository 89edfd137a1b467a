//! A pool that is saved and loaded goes on as before, and no input loads as a broken one.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quadrille_pool::{GenericPool, Handle, Pool, Spares, StaticPool, Storage};

/// Later releases must load this as it is.
const VERSION_1: &str = include_str!("pool_version_1.json");

/// Does one thing to a pool, and gives the handle that came of it.
fn act(
    pool: &mut GenericPool<u8, impl Storage<u8>>,
    known: &[Handle],
    (action, pick): (u8, u8),
) -> Option<Handle> {
    let handle = known.iter().rev().nth(usize::from(pick % 8)).copied().unwrap_or(Handle::DANGLING);
    match action % 12 {
        0..3 => pool.try_insert(pick).ok(),
        3..6 => pool.reserve_handle(),
        6..10 => pool.remove(handle).map(|_| handle),
        10 => pool.fill(handle, pick).ok().map(|()| handle),
        _ => Handle::from_bits(pool.cancel_reservations() as u64),
    }
}

/// Runs the actions on a pool that is reloaded before each, and on one that is not.
fn goes_on_alike<S: Storage<u8>>(actions: &[(u8, u8)], shrink: fn(&mut GenericPool<u8, S>))
where
    GenericPool<u8, S>: Default,
{
    let (mut pools, mut known) = ([GenericPool::default(), GenericPool::default()], Vec::new());
    for &action in actions {
        pools[1] = serde_json::from_str(&serde_json::to_string(&pools[1]).unwrap()).unwrap();
        pools[1] = postcard::from_bytes(&postcard::to_allocvec(&pools[1]).unwrap()).unwrap();
        let [plain, reloaded] = pools.each_mut().map(|pool| act(pool, &known, action));
        assert_eq!(plain, reloaded);
        assert!(pools[0].iter().eq(&pools[1]));
        known.extend(plain);
        if action.1 < 16 {
            pools.iter_mut().for_each(shrink);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_loaded_pool_issues_the_same_handles(actions: Vec<(u8, u8)>) {
        goes_on_alike(&actions, Pool::shrink_to_fit);
        goes_on_alike(&actions, |_: &mut StaticPool<u8, 6>| ());
    }
}

#[test]
fn version_1_loads_with_its_reserved_and_retired_slots() {
    fn case(mut pool: GenericPool<u8, impl Storage<u8>>, last: Option<[u32; 2]>) {
        let handle = |index: u64, generation: u64| Handle::from_bits(index << 32 | generation).unwrap();
        assert_eq!(serde_json::to_string(&pool).unwrap(), VERSION_1.trim());
        assert!(pool.iter().eq([(handle(0, 1), &7), (handle(5, 4_294_967_294), &9)]));
        assert_eq!([pool.fill(handle(2, 3), 0), pool.fill(handle(4, 5), 0)], [Ok(()); 2]);
        assert_eq!(pool.remove(handle(5, 4_294_967_294)), Some(9));
        let issued = [(); 2].map(|()| pool.try_insert(0).ok().map(|new| [new.index(), new.generation()]));
        assert_eq!(issued, [Some([1, 2]), last]);
    }
    case(serde_json::from_str::<Pool<u8>>(VERSION_1).unwrap(), Some([6, 8]));
    case(serde_json::from_str::<StaticPool<u8, 6>>(VERSION_1).unwrap(), None);
    case(postcard::from_bytes::<Pool<u8>>(include_bytes!("pool_version_1.postcard")).unwrap(), Some([6, 8]));
}

#[test]
fn each_kind_of_damage_is_named() {
    for (good, bad, message) in [
        ("[1,{\"slots\"", "[2,{\"other\"", "newer format version 2"),
        ("[1,{", "[0,{", "version 0"),
        ("[2,null]", "[2,4]", "does not end"),
        ("[2,null]", "[2,1]", "slot 1 cannot be used"),
        ("[5,1]", "[5,2]", "does not end"),
        ("[5,1]", "[5,3]", "misses a free slot"),
        ("[5,1]", "[5,99]", "misses a free slot"),
        ("\"reserved\":3", "\"reserved\":4294967295", "slot 2 cannot be used"),
        ("4294967294", "4294967295", "a retired slot is in use"),
        ("[1,7]", "[0,7]", "nonzero"),
        ("\"last_reserved\":4", "\"last_reserved\":0", "is not free"),
        ("\"last_reserved\":4", "\"last_reserved\":4000000000", "does not exist"),
        ("\"fresh_generation\":8", "\"fresh_generation\":4294967295", "worn out"),
    ] {
        let error = serde_json::from_str::<Pool<u8>>(&VERSION_1.replace(good, bad)).unwrap_err();
        assert!(error.to_string().contains(message), "{bad}: {error}");
    }
    let small = serde_json::from_str::<StaticPool<u8, 5>>(VERSION_1).unwrap_err();
    let large = serde_json::from_str::<StaticPool<u8, 7>>(VERSION_1).unwrap_err();
    assert!(small.to_string().contains("the 5 that fit") && large.to_string().contains("this pool has 7"));
    assert!(serde_json::from_str::<Handle>("4294967296").is_err());
}

#[test]
fn any_changed_byte_is_refused_or_gives_a_pool_that_works() {
    let bytes = include_bytes!("pool_version_1.postcard");
    for (at, byte) in (0..bytes.len()).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
        let mut damaged = *bytes;
        damaged[at] = byte;
        let Ok(mut pool) = postcard::from_bytes::<Pool<u8>>(&damaged) else { continue };
        let known: Vec<Handle> = pool.handles().collect();
        for action in [3, 6, 0, 0, 0, 11, 0] {
            act(&mut pool, &known, (action, 0));
            assert_eq!(pool.validate(), Ok(()));
        }
    }
}

#[test]
fn a_claimed_length_allocates_nothing() {
    let bytes = postcard::to_allocvec(&(1, usize::MAX / 64)).unwrap();
    let usage = allocation_counter::measure(|| assert!(postcard::from_bytes::<Pool<u8>>(&bytes).is_err()));
    assert_eq!(usage.bytes_total, 0);
}

#[test]
fn spares_keep_what_is_left() {
    let (mut pool, mut spares) = (Pool::<u8>::new(), Spares::new());
    pool.restock(&mut spares, 2);
    assert!(spares.take().is_some());
    assert_eq!(serde_json::to_string(&spares).unwrap(), "[4294967297]");
    let loaded: Spares = serde_json::from_str("[4294967297]").unwrap();
    assert_eq!([loaded.take(), loaded.take()], [spares.take(), None]);
}
