//! Both pools against a model, under seeded random calls, with every drop counted.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use quadrille_pool::{GenericPool, Handle, Pool, Spares, StaticPool, Storage};

/// How often each object ever made has been dropped.
type Drops = Rc<RefCell<Vec<u32>>>;

struct Object {
    number: u32,
    serial: usize,
    drops: Drops,
}

impl Object {
    fn new(number: u32, drops: &Drops) -> Self {
        drops.borrow_mut().push(0);
        Self { number, serial: drops.borrow().len() - 1, drops: drops.clone() }
    }
}

impl Clone for Object {
    fn clone(&self) -> Self {
        Self::new(self.number, &self.drops)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        self.drops.borrow_mut()[self.serial] += 1;
    }
}

#[derive(Clone, Debug)]
enum Call {
    Insert(u32),
    Remove(Index),
    Reserve,
    Fill(Index, u32),
    Cancel,
    Spawn { stock: usize, taken: usize },
    Swap(Index, Index),
    Bump { slots_per_chunk: usize },
    RemoveMultiplesOf(u32),
    Clear,
    Resize(usize),
    Save,
    Restore,
}

fn calls() -> impl Strategy<Value = Vec<Call>> {
    let call = prop_oneof![
        14 => (0..1000_u32).prop_map(Call::Insert),
        12 => any::<Index>().prop_map(Call::Remove),
        8 => Just(Call::Reserve),
        8 => (any::<Index>(), 0..1000_u32).prop_map(|(choice, number)| Call::Fill(choice, number)),
        2 => (0..5_usize, 0..5_usize).prop_map(|(stock, taken)| Call::Spawn { stock, taken }),
        1 => Just(Call::Cancel),
        4 => any::<(Index, Index)>().prop_map(|(a, b)| Call::Swap(a, b)),
        2 => (1..20_usize).prop_map(|slots_per_chunk| Call::Bump { slots_per_chunk }),
        2 => (1..5_u32).prop_map(Call::RemoveMultiplesOf),
        3 => (0..20_usize).prop_map(Call::Resize),
        1 => Just(Call::Clear),
        1 => Just(Call::Save),
        1 => Just(Call::Restore),
    ];
    prop::collection::vec(call, 0..150)
}

#[derive(Clone, Default)]
struct Model {
    live: BTreeMap<Handle, u32>,
    reserved: BTreeSet<Handle>,
    issued: BTreeSet<Handle>,
    /// The top of the free list, as far as removals have decided it.
    freed: Vec<u32>,
}

impl Model {
    /// One of the `likely` handles, or else any that is live, reserved or stale.
    fn pick<'a>(&'a self, choice: Index, likely: impl Iterator<Item = &'a Handle>) -> Handle {
        let known: Vec<&Handle> = likely.chain(&self.issued).chain([&Handle::DANGLING]).collect();
        **choice.get(&known)
    }

    fn issue(&mut self, handle: Handle) {
        assert!(self.issued.insert(handle), "{handle:?} was issued twice");
        assert!(self.freed.pop().is_none_or(|last| last == handle.index()));
    }

    fn taken(&self) -> usize {
        self.live.len() + self.reserved.len()
    }

    fn remove(&mut self, handle: Handle) -> Option<u32> {
        self.live.remove(&handle).inspect(|_| self.freed.push(handle.index()))
    }

    fn entries(&self) -> impl Iterator<Item = (Handle, u32)> {
        self.live.iter().map(|(&handle, &number)| (handle, number))
    }

    fn compare<S: Storage<Object> + Clone>(&self, pool: &mut GenericPool<Object, S>) {
        pool.validate().unwrap();
        assert_eq!((pool.len(), pool.is_empty()), (self.live.len(), self.live.is_empty()));
        assert!(pool.slot_count() <= pool.capacity());
        assert!(pool.iter().map(|(handle, object)| (handle, object.number)).eq(self.entries()));
        assert!(pool.iter_mut().map(|(handle, object)| (handle, object.number)).eq(self.entries()));
        assert!(pool.values().map(|object| object.number).eq(self.live.values().copied()));
        assert!(pool.values_mut().map(|object| object.number).eq(self.live.values().copied()));

        // `next` and `fold` are separate loops, and one may take over from the other.
        let mut handles = pool.handles();
        let mut seen: Vec<Handle> = handles.by_ref().take(2).collect();
        assert_eq!(handles.len(), self.live.len() - seen.len());
        handles.for_each(|handle| seen.push(handle));
        assert!(seen.iter().eq(self.live.keys()));
        assert_eq!(
            (0..=pool.slot_count() as u32).filter_map(|at| pool.handle_at(at)).collect::<Vec<_>>(),
            seen
        );

        // Asking records the reservations, and the next call must also meet a pool where they are not.
        let mut copy = pool.clone();
        // The handle after an issued one is the likeliest forgery: a vacant slot holds its generation.
        let forged = self.issued.iter().filter_map(|handle| Handle::from_bits(handle.to_bits() + 1));
        for handle in self.issued.iter().copied().chain(forged) {
            let expected = self.live.get(&handle).copied();
            assert_eq!(pool.get(handle).map(|object| object.number), expected);
            assert_eq!(pool.get_mut(handle).map(|object| object.number), expected);
            assert_eq!(pool.contains(handle), expected.is_some());
            assert!(expected.is_some() || copy.remove(handle).is_none());
            assert_eq!(copy.can_fill(handle), self.reserved.contains(&handle));
        }
        copy.validate().unwrap();
    }
}

fn follow<S: Storage<Object> + Clone>(
    mut pool: GenericPool<Object, S>,
    limit: usize,
    resize: fn(&mut GenericPool<Object, S>, &Model, usize),
    calls: Vec<Call>,
) {
    let drops = Drops::default();
    let mut model = Model::default();
    let mut spares = Spares::new();
    let mut saved = (pool.clone(), model.clone(), spares.clone());
    for call in calls {
        match call {
            Call::Insert(number) => match pool.try_insert(Object::new(number, &drops)) {
                Ok(handle) => {
                    model.issue(handle);
                    model.live.insert(handle, number);
                }
                Err(object) => assert_eq!((object.number, model.taken()), (number, limit)),
            },
            Call::Reserve => match pool.reserve_handle() {
                Some(handle) => {
                    model.issue(handle);
                    model.reserved.insert(handle);
                }
                None => assert_eq!(model.taken(), limit),
            },
            Call::Fill(choice, number) => {
                let handle = model.pick(choice, model.reserved.iter().cycle().take(model.issued.len()));
                let refused =
                    pool.fill(handle, Object::new(number, &drops)).err().map(|object| object.number);
                assert_eq!(refused, (!model.reserved.remove(&handle)).then_some(number));
                if refused.is_none() {
                    model.live.insert(handle, number);
                }
            }
            Call::Cancel => {
                assert_eq!(pool.cancel_reservations(), model.reserved.len());
                if !std::mem::take(&mut model.reserved).is_empty() {
                    model.freed.clear();
                }
            }
            Call::Spawn { stock, taken } => {
                let contents = |spares: Spares| std::iter::from_fn(move || spares.take());
                let kept: Vec<Handle> =
                    contents(spares.clone()).filter(|handle| model.reserved.contains(handle)).collect();
                pool.restock(&mut spares, stock);
                let held: Vec<Handle> = contents(spares.clone()).collect();
                let added = held.strip_prefix(kept.as_slice()).unwrap();
                assert_eq!(added.len(), stock.saturating_sub(kept.len()).min(limit - model.taken()));
                added.iter().for_each(|&handle| model.issue(handle));
                model.reserved.extend(added);
                (0..taken).for_each(|at| assert_eq!(spares.take(), held.get(at).copied()));
            }
            Call::Remove(choice) => {
                let handle = model.pick(choice, model.live.keys());
                assert_eq!(pool.remove(handle).map(|object| object.number), model.remove(handle));
            }
            Call::Swap(a, b) => {
                let (a, b) = (model.pick(a, model.live.keys()), model.pick(b, model.live.keys()));
                let both = pool.get_disjoint_mut([a, b]);
                assert_eq!(both.is_some(), a != b && [a, b].iter().all(|at| model.live.contains_key(at)));
                if let Some([first, second]) = both {
                    std::mem::swap(first, second);
                    model.live.extend([(a, model.live[&b]), (b, model.live[&a])]);
                }
            }
            Call::Bump { slots_per_chunk } => {
                for (chunk, entries) in pool.chunks_mut(slots_per_chunk).enumerate() {
                    for (handle, object) in entries {
                        assert_eq!(handle.index() as usize / slots_per_chunk, chunk);
                        object.number += handle.generation();
                    }
                }
                model.live.iter_mut().for_each(|(handle, number)| *number += handle.generation());
            }
            Call::RemoveMultiplesOf(divisor) => {
                pool.retain(|_, object| object.number % divisor != 0);
                for (handle, _) in model.clone().entries().filter(|(_, number)| number % divisor == 0) {
                    model.remove(handle);
                }
            }
            Call::Clear => {
                pool.clear();
                model.live.clear();
                model.reserved.clear();
                model.freed = (0..pool.slot_count() as u32).rev().collect();
            }
            Call::Resize(room) => {
                resize(&mut pool, &model, room);
                model.freed.clear();
            }
            Call::Save => saved = (pool.clone(), model.clone(), spares.clone()),
            Call::Restore => {
                pool.clone_from(&saved.0);
                (model, spares) = (saved.1.clone(), saved.2.clone());
            }
        }
        model.compare(&mut pool);
        assert_eq!(pool.is_full(), model.taken() == limit);
        assert_eq!(drops.borrow().iter().filter(|&&count| count == 0).count(), pool.len() + saved.0.len());
    }
    // The iterator is dropped with objects still in it.
    assert!(
        pool.into_iter().map(|(handle, object)| (handle, object.number)).take(3).eq(model.entries().take(3))
    );
    drop(saved);
    assert!(drops.borrow().iter().all(|&count| count == 1));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_pool_follows_the_model(calls in calls()) {
        let resize = |pool: &mut Pool<Object>, model: &Model, room: usize| {
            pool.shrink_to_fit();
            let end = model.live.keys().chain(&model.reserved).max().map_or(0, |last| last.index() as usize + 1);
            assert_eq!(pool.slot_count(), end);
            pool.reserve(room);
            assert!(pool.capacity() >= model.taken() + room);
        };
        follow(Pool::new(), Pool::<Object>::MAX_SLOTS, resize, calls);
    }

    #[test]
    fn a_static_pool_follows_the_model(calls in calls()) {
        follow(StaticPool::<Object, 6>::new(), 6, |_, _, _| (), calls);
    }

    #[test]
    fn handles_survive_as_bits_and_sort_by_index_then_generation(parts: [(u32, u32); 2], shift in 0..32_u32) {
        let parts = parts.map(|(index, generation)| (index >> shift, generation >> shift));
        let handles = parts.map(|(index, generation)| {
            let bits = u64::from(index) << 32 | u64::from(generation);
            let handle = Handle::from_bits(bits);
            let expected = (generation != 0).then_some((index, generation, bits));
            assert_eq!(handle.map(|handle| (handle.index(), handle.generation(), handle.to_bits())), expected);
            handle
        });
        if let [Some(a), Some(b)] = handles {
            assert_eq!((a.cmp(&b), a == b), (parts[0].cmp(&parts[1]), parts[0] == parts[1]));
            assert!(a <= Handle::DANGLING);
        }
    }
}
