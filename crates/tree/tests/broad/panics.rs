//! A panic in the engine's code leaves the broad phase valid, and loses no event.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::face::{BroadPhase, Changes, Handle, Pair, Proxy};

use super::common::{point, tiles};

/// A value whose next clone or drop panics once the shared fuse is lit.
struct Bomb(Rc<Cell<bool>>);

impl Clone for Bomb {
    fn clone(&self) -> Self {
        assert!(!self.0.take(), "in a clone");
        Self(self.0.clone())
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        assert!(!self.0.take(), "in a drop");
    }
}

/// The pairs that began, and those that ended.
fn step(broad: &mut BroadPhase<Bomb>) -> [Vec<Pair>; 2] {
    let mut changes = Changes::new();
    broad.step(&mut changes).unwrap();
    [changes.began().to_vec(), changes.ended().to_vec()]
}

/// A world with removed values to drop, and with pairs about to begin and to end.
fn busy(fuse: &Rc<Cell<bool>>) -> (BroadPhase<Bomb>, Handle) {
    let mut broad = BroadPhase::new();
    let insert = |aabb| broad.insert(Proxy::moving(aabb), Bomb(fuse.clone())).unwrap();
    let handles: Vec<Handle> = tiles(4, 0.0).into_iter().map(insert).collect();
    step(&mut broad);
    handles[..3].iter().for_each(|&handle| broad.remove(handle).unwrap());
    step(&mut broad);
    broad.remove(handles[5]).unwrap();
    broad.update(handles[15], point(1.0, 2.0)).unwrap();
    (broad, handles[15])
}

fn panics<R>(work: impl FnOnce() -> R) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}

#[test]
fn a_panicking_predicate_amendment_or_drop_consumes_nothing() {
    let fuse = Rc::default();
    let ((mut broad, mover), mut changes) = (busy(&fuse), Changes::new());
    let [began, ended] = step(&mut broad.clone());
    assert!(began.len() > 1 && ended.len() > 1);

    let mut answers = [false].into_iter();
    assert!(panics(|| broad.step_with(&mut changes, |_, _, _| answers.next().unwrap())));
    assert!(panics(|| broad.amend(mover, |proxy| {
        proxy.filter.mask = 0;
        panic!("in an amendment")
    })));
    fuse.set(true);
    assert!(panics(|| broad.step(&mut changes)));
    assert_eq!((broad.validate(), changes.began(), changes.ended()), (Ok(()), &[][..], &[][..]));

    broad.step(&mut changes).unwrap();
    assert_eq!((changes.began(), changes.ended()), (&began[..], &ended[..]));
    drop(broad);
    assert_eq!(Rc::strong_count(&fuse), 1);
}

#[test]
fn a_panicking_clone_leaves_it_empty_and_usable() {
    let fuse = Rc::default();
    let ((mut broad, mover), (mut source, _)) = (busy(&fuse), busy(&fuse));
    fuse.set(true);
    assert!(panics(|| broad.clone_from(&source)));
    assert_eq!(
        (broad.validate(), broad.len(), broad.pair_count(), broad.contains(mover)),
        (Ok(()), 0, 0, false)
    );
    broad.clone_from(&source);
    assert_eq!(step(&mut broad), step(&mut source));
    drop((broad, source));
    assert_eq!(Rc::strong_count(&fuse), 1);
}
