//! A snapshot restores just what a whole copy would, whatever happened on either side in between.

use proptest::prelude::*;

use super::common::{Maker, any_filters, config, tiles};
use super::face::{Aabb, BroadPhase, Changes, Handle, Proxy, Snapshot};
use super::world::play;

/// All that can be seen of a broad phase, and what it does next.
fn shown(broad: &BroadPhase<u32>) -> impl PartialEq + use<> {
    broad.validate().unwrap();
    let proxies =
        broad.iter().map(|(at, &value)| (at, value, broad.proxy(at), Vec::from_iter(broad.pairs_of(at))));
    let mut in_tree_order = Vec::new();
    broad.query(Aabb::EVERYWHERE, &mut in_tree_order);
    let (mut later, mut changes) = (broad.clone(), Changes::new());
    let next = [(); 3].map(|()| later.insert(Proxy::moving(Aabb::default()), 0).unwrap());
    later.step(&mut changes).unwrap();
    (Vec::from_iter(proxies), in_tree_order, next, changes.began().to_vec(), changes.ended().to_vec())
}

fn meddle(broad: &mut BroadPhase<u32>, maker: &mut Maker, has_filters: bool) {
    let handles: Vec<Handle> = broad.iter().map(|(handle, _)| handle).collect();
    let count = [1, 1, 5, 40, 300][maker.rng.below(5)];
    let some = handles.iter().copied().skip(maker.rng.below(handles.len().max(1))).take(count);
    match maker.rng.below(40) {
        0..10 => {
            for filter in any_filters(&mut maker.rng, count) {
                let proxy = Proxy { fixed: maker.rng.below(8) > 0, ..Proxy::moving(maker.aabb()) };
                broad.insert(if has_filters { proxy.with_filter(filter) } else { proxy }, 0).unwrap();
            }
        }
        10..15 => some.for_each(|handle| broad.remove(handle).unwrap()),
        15..19 => some.for_each(|handle| broad.update(handle, maker.aabb()).unwrap()),
        19..22 => broad.update_many(&Vec::from_iter(some.map(|handle| (handle, maker.aabb())))).unwrap(),
        22..24 => some.for_each(|handle| broad[handle] += 1),
        24..26 => some.for_each(|handle| *broad.get_mut(handle).unwrap() += 2),
        26..28 => some.for_each(|handle| broad.amend(handle, |proxy| proxy.fixed ^= true).unwrap()),
        28 => {
            [BroadPhase::linearize, BroadPhase::shrink_to_fit, BroadPhase::clear][maker.rng.below(3)](broad)
        }
        _ => broad.step(&mut Changes::new()).unwrap(),
    }
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn a_ring_of_snapshots_serves_two_broad_phases(seed: u64) {
        let mut maker = Maker::new(seed);
        let mut worlds = [BroadPhase::new(), BroadPhase::new()];
        let mut ring = [(); 3].map(|()| (Snapshot::new(), shown(&worlds[0])));
        for round in 0..120 {
            let [first, second] = &mut worlds;
            let (broad, other) = if maker.rng.below(6) == 0 { (second, first) } else { (first, second) };
            (0..maker.rng.below(4)).for_each(|_| meddle(broad, &mut maker, round > 60));
            let (snapshot, expected) = &mut ring[maker.rng.below(3)];
            match maker.rng.below(20) {
                0 => {
                    other.clone_from(broad);
                    prop_assert!(shown(other) == shown(broad));
                }
                1 => snapshot.shrink_to_fit(),
                2..8 => {
                    broad.restore(snapshot);
                    prop_assert!(shown(broad) == *expected, "round {round}");
                }
                _ => {
                    broad.save(snapshot);
                    *expected = shown(broad);
                }
            }
        }
    }
}

#[test]
fn a_detour_that_is_rolled_back_changes_no_report() {
    for seed in 0..6 {
        let (mut snapshot, mut maker) = (Snapshot::new(), Maker::new(seed));
        let with_detours = play(seed, 300, |broad| {
            broad.save(&mut snapshot);
            let handles: Vec<Handle> = broad.iter().map(|(handle, _)| handle).step_by(29).collect();
            for handle in handles {
                broad.remove(handle).and(broad.insert(Proxy::moving(maker.aabb()), 0)).unwrap();
            }
            broad.step(&mut Changes::new()).unwrap();
            broad.restore(&snapshot);
        });
        assert!(with_detours == play(seed, 300, |_| ()));
        let mut broad = BroadPhase::new();
        snapshot.clear();
        broad.restore(&snapshot);
        assert!(broad.is_empty() && snapshot.bytes() > 0);
    }
}

#[test]
fn a_ring_of_snapshots_holds_a_level_once() {
    let (mut broad, mut changes, tiles) = (BroadPhase::new(), Changes::new(), tiles(200, 0.0));
    tiles.iter().for_each(|&tile| _ = broad.insert(Proxy::fixed(tile), 0_u32).unwrap());
    let actors = [(); 5].map(|()| broad.insert(Proxy::moving(tiles[0]), 0).unwrap());
    let mut ring = [(); 8].map(|()| Snapshot::new());
    for frame in 0..40 {
        actors.iter().zip(&tiles[frame..]).for_each(|(&actor, &tile)| broad.update(actor, tile).unwrap());
        broad.step(&mut changes).unwrap();
        broad.save(&mut ring[frame % 8]);
    }
    let (held, world) = (ring.iter().map(Snapshot::bytes).sum::<usize>(), broad.stats().bytes);
    assert!(held > world / 2 && held < 3 * world, "{held} bytes for a world of {world}");
}
