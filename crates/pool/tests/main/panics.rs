//! A panic in the user's code leaves the pool valid, and drops every object once.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use quadrille_pool::{GenericPool, Pool, StaticPool, Storage};

thread_local! {
    /// The number of calls of `burn` that pass before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
    /// Objects made, less objects dropped.
    static ALIVE: Cell<isize> = const { Cell::new(0) };
}

fn burn() {
    if FUSE.replace(FUSE.get().and_then(|left| left.checked_sub(1))) == Some(0) {
        resume_unwind(Box::new("the fuse ran out"));
    }
}

/// May panic when it is made, cloned or dropped.
struct Bomb;

impl Bomb {
    fn new() -> Self {
        burn();
        ALIVE.set(ALIVE.get() + 1);
        Self
    }
}

impl Clone for Bomb {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
        burn();
    }
}

type Call<'a, S> = &'a dyn Fn(&mut GenericPool<Bomb, S>);

/// Lets each call panic at each point where it runs the user's code.
fn panic_everywhere<S: Storage<Bomb> + Clone>(empty: GenericPool<Bomb, S>) {
    let with_holes = |count: u32, stride: u32| {
        let mut pool = empty.clone();
        pool.extend((0..count).map(|_| Bomb::new()));
        pool.retain(|handle, _| handle.index() % stride != 0);
        (0..4).for_each(|_| _ = pool.reserve_handle());
        pool
    };
    let (shorter, longer) = (with_holes(5, 2), with_holes(14, 4));
    let calls: [Call<'_, S>; 7] = [
        &|pool| (0..6).for_each(|_| _ = pool.insert_with(|_| Bomb::new())),
        &|pool| {
            pool.retain(|handle, _| {
                burn();
                handle.index() % 2 == 0
            })
        },
        &|pool| pool.clear(),
        &|pool| pool.clone_from(&shorter),
        &|pool| pool.clone_from(&longer),
        &|pool| drop(pool.clone()),
        &|pool| pool.clone().into_iter().take(2).for_each(drop),
    ];
    let others = ALIVE.get();
    for call in calls {
        for fuse in 0.. {
            let mut pool = with_holes(9, 3);
            FUSE.set(Some(fuse));
            let outcome = catch_unwind(AssertUnwindSafe(|| call(&mut pool)));
            FUSE.set(None);
            pool.validate().unwrap();
            assert_eq!(ALIVE.get() - others, pool.len() as isize);
            drop(pool);
            assert_eq!(ALIVE.get(), others);
            if outcome.is_ok() {
                assert!(fuse > 0, "the call never panicked");
                break;
            }
        }
    }
}

#[test]
fn a_pool_survives_panics() {
    panic_everywhere(Pool::new());
}

#[test]
fn a_static_pool_survives_panics() {
    panic_everywhere(StaticPool::<Bomb, 20>::new());
}
