//! Memory comes back: from `shrink_to_fit`, from a refused call, and in copies.

use quadrille::{
    Aabb, Batch, BroadPhase, Changes, Handle, LinearQuadtree, Neighbors, Pairs, Proxy, Quadtree, Spares,
    Stats,
};

const COUNT: usize = 40_000;

/// Unit tiles, each of which touches eight others.
fn tiles() -> Vec<Aabb> {
    (0..COUNT).map(|i| Aabb::from_position_size([(i % 200) as f32, (i / 200) as f32], [1.0; 2])).collect()
}

fn held(stats: Stats) -> usize {
    stats.bytes + stats.scratch_bytes
}

#[test]
fn a_linear_tree_keeps_working_memory_only_while_it_is_refreshed() {
    let boxes = tiles();
    let mut tree = LinearQuadtree::new();
    (0..2).for_each(|_| tree.refresh(&boxes).unwrap());
    assert!(tree.stats().scratch_bytes > 16 * COUNT);
    let copy = tree.clone();
    tree.shrink_to_fit();
    for lean in [&LinearQuadtree::from_boxes(&boxes).unwrap(), &copy, &tree] {
        assert!(lean.stats().scratch_bytes < COUNT, "{:?}", lean.stats());
        assert_eq!((lean.validate(), lean.any([5.5, 0.5])), (Ok(()), Some(5)));
    }
    tree.clear();
    assert_eq!((tree.len(), tree.any(Aabb::EVERYWHERE), tree.validate()), (0, None, Ok(())));
    tree.shrink_to_fit();
    assert!(held(tree.stats()) < 4000, "{:?}", tree.stats());
}

#[test]
fn an_editable_tree_shrinks_to_what_is_left() {
    let mut tree = Quadtree::try_from_iter(tiles().into_iter().zip(0..)).unwrap();
    tree.retain(|_, &mut number| number < 100);
    tree.shrink_to_fit();
    assert!(held(tree.stats()) < 20_000, "{:?}", tree.stats());
}

#[test]
fn a_broad_phase_shrinks_to_what_is_left_and_goes_on() {
    let (mut broad, mut changes) = (BroadPhase::new(), Changes::new());
    let handles: Vec<Handle> =
        tiles().iter().map(|&aabb| broad.insert(Proxy::moving(aabb), 7).unwrap()).collect();
    broad.step(&mut changes).unwrap();
    handles[100..].iter().for_each(|&handle| broad.remove(handle).unwrap());
    for readable in [Some(&7), Some(&7), None] {
        let pairs: Vec<_> = broad.pairs().collect();
        broad.shrink_to_fit();
        assert_eq!((broad.validate(), broad.get(handles[100])), (Ok(()), readable));
        assert!(broad.pairs().eq(pairs));
        broad.step(&mut changes).unwrap();
    }
    changes.shrink_to_fit();
    assert!(held(broad.stats()) + changes.bytes() < 50_000, "{:?}", broad.stats());

    let cover = broad.insert(Proxy::fixed(Aabb::new([0.0; 2], [200.0; 2])), 8).unwrap();
    broad.step(&mut changes).unwrap();
    assert_eq!((changes.began().len(), broad.pair_count(), broad.validate()), (100, 199, Ok(())));
    assert!(handles[100..].iter().all(|&handle| handle != cover && !broad.contains(handle)));

    broad.clear();
    let fresh = broad.insert(Proxy::moving(Aabb::default()), 9).unwrap();
    broad.step(&mut changes).unwrap();
    assert_eq!((broad.len(), broad.pair_count(), changes.ended().len()), (1, 0, 0));
    assert_eq!((broad.get(handles[0]), broad[fresh], broad.validate()), (None, 9, Ok(())));
}

#[test]
fn a_refused_call_keeps_nothing_of_what_it_found() {
    const LIMIT: usize = 200_000;
    let heap = [Aabb::default(); 2000];
    let tree = LinearQuadtree::from_boxes(&heap).unwrap();
    let mut broad = BroadPhase::new();
    heap.iter().for_each(|&aabb| _ = broad.insert(Proxy::moving(aabb), ()).unwrap());

    let (mut pairs, mut neighbors) = (Pairs::with_limit(LIMIT), Neighbors::with_limit(LIMIT));
    let (mut batch, mut changes) = (Batch::with_limit(LIMIT), Changes::with_limit(LIMIT));
    assert!(tree.pairs(&mut pairs).is_err() && tree.batch(&heap, &mut batch).is_err());
    assert!(tree.neighbors(0.0, &mut neighbors, &mut [(); 2000], |_, _, _| ()).is_err());
    assert!(broad.step(&mut changes).is_err());
    let bytes = [pairs.bytes(), neighbors.bytes(), batch.bytes(), changes.bytes()];
    assert!(bytes.iter().all(|&bytes| bytes < LIMIT), "{bytes:?}");
}

#[test]
fn buffers_keep_their_answers_when_shrunk_and_nothing_once_cleared() {
    let boxes = tiles();
    let tree = LinearQuadtree::from_boxes(&boxes).unwrap();
    let (mut pairs, mut neighbors, mut batch) = (Pairs::new(), Neighbors::new(), Batch::new());
    tree.pairs(&mut pairs).unwrap();
    tree.neighbors(0.0, &mut neighbors, &mut [(); COUNT], |_, _, _| ()).unwrap();
    tree.batch(&boxes, &mut batch).unwrap();
    tree.batch(&boxes[..50], &mut batch).unwrap();

    let answers = format!("{pairs:?} {batch:?}");
    pairs.shrink_to_fit();
    batch.shrink_to_fit();
    assert!(format!("{pairs:?} {batch:?}") == answers);
    assert!(pairs.bytes() == 8 * pairs.len() && batch.bytes() < 5000);

    pairs.clear();
    neighbors.clear();
    batch.clear();
    pairs.shrink_to_fit();
    neighbors.shrink_to_fit();
    batch.shrink_to_fit();
    assert_eq!([pairs.bytes(), neighbors.bytes(), batch.bytes()], [0; 3]);
}

#[test]
fn spares_keep_the_handles_that_are_left_when_shrunk() {
    let (mut tree, mut spares) = (Quadtree::<()>::new(), Spares::new());
    tree.restock(&mut spares, 3);
    let first = spares.take().unwrap();
    spares.shrink_to_fit();
    assert_eq!(spares.take().map(Handle::index), Some(first.index() + 1));
    spares.clear();
    assert_eq!((spares.take(), tree.cancel_reservations()), (None, 3));
}
