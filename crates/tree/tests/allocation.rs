//! A warm frame allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::ControlFlow;

use quadrille::{
    Aabb, Batch, BroadPhase, Bump, Changes, Circle, LinearQuadtree, Nearest, Neighbors, Pairs, Polygon,
    Proxy, Quadtree, Ray,
};
use quadrille_scenes::Scene;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[test]
fn warm_frames_of_the_linear_tree_allocate_nothing() {
    for scene in Scene::ALL {
        let mut rows = scene.boxes(20_000, 1);
        let mut motion = scene.motion(&rows, 1);
        let (mut tree, mut pairs, mut lists) = (LinearQuadtree::new(), Pairs::new(), Neighbors::new());
        let (mut hits, mut degrees) = (Vec::with_capacity(30_000), vec![0; rows.len()]);
        let mut frame = |number: usize| {
            motion.advance(&mut rows);
            let boxes: &[Aabb] = bytemuck::cast_slice(&rows);
            allocations(|| {
                if number.is_multiple_of(5) { tree.rebuild(boxes) } else { tree.refresh(boxes) }.unwrap();
                tree.pairs(&mut pairs).unwrap();
                assert!(tree.visit_pairs::<()>(|_, _| ControlFlow::Continue(())).is_continue());
                tree.query(boxes[0].union(&boxes[1]), &mut hits);
                tree.neighbors(0.1, &mut lists, &mut degrees, |_, degree, near| *degree = near.len())
                    .unwrap();
            })
        };
        assert!((0..20).map(&mut frame).sum::<usize>() > 0);
        assert_eq!((20..40).map(frame).sum::<usize>(), 0, "{scene}");
    }
}

#[test]
fn warm_frames_of_the_editable_tree_allocate_nothing() {
    for scene in Scene::ALL {
        let mut rows = scene.boxes(5000, 1);
        let mut motion = scene.motion(&rows, 1);
        let mut tree = Quadtree::try_from_iter(rows.iter().map(|&row| (row.into(), 0))).unwrap();
        let (mut pairs, mut lists, mut moves) =
            (Pairs::new(), Neighbors::new(), Vec::with_capacity(rows.len()));
        // The frames go round, or else a crowd that gathers would rightly need larger buffers.
        let frames = [(); 10].map(|()| {
            motion.advance(&mut rows);
            rows.clone()
        });
        let mut frame = |number: usize| {
            let rows = &frames[number % frames.len()];
            allocations(|| {
                moves.clear();
                moves.extend(
                    tree.iter().map(|(handle, _)| (handle, Aabb::from(rows[handle.index() as usize]))),
                );
                match number % 4 {
                    0 => moves.iter().for_each(|&(handle, aabb)| tree.update(handle, aabb).unwrap()),
                    1 => tree.linearize(),
                    _ => tree.update_many(&moves).unwrap(),
                }
                for &(handle, aabb) in moves.iter().skip(number).step_by(50) {
                    tree.remove(handle).and_then(|value| tree.insert(aabb, value).ok()).unwrap();
                }
                tree.pairs(&mut pairs).unwrap();
                tree.neighbors(0.1, &mut lists, |_, degree, near| *degree = near.len()).unwrap();
            })
        };
        assert!((0..40).map(&mut frame).sum::<usize>() > 0);
        assert_eq!((40..60).map(frame).sum::<usize>(), 0, "{scene}");
    }
}

#[test]
fn warm_queries_allocate_nothing() {
    for scene in Scene::ALL {
        let boxes: Vec<Aabb> = scene.boxes(20_000, 1).into_iter().map(Aabb::from).collect();
        let tree = Quadtree::try_from_iter(boxes.iter().map(|&aabb| (aabb, ()))).unwrap();
        let (mut ids, mut hits, mut batch, mut arena) =
            (Vec::new(), Vec::new(), Batch::new(), Bump::with_capacity(1 << 20));
        let mut frame = || {
            let mut counts = [0; 4];
            counts[0] = allocations(|| tree.batch(&boxes[..1000], &mut batch).unwrap());
            for &[a, b, c] in boxes[..90].as_chunks().0 {
                let (ray, nearest) = (Ray::segment(a.min, b.min), Nearest::new(a.min, 200));
                arena.reset();
                counts[1] += allocations(|| {
                    tree.query(a.union(&b), &mut ids);
                    tree.query(Circle::new(a.min, 30.0), &mut ids);
                    tree.query(Polygon::new([a.min, b.min, c.min]).unwrap(), &mut ids);
                    assert!(!tree.query_in(a.union(&b), &arena).is_empty());
                });
                counts[2] += allocations(|| {
                    tree.query(ray, &mut hits);
                    tree.query(nearest, &mut hits);
                    assert!(tree.closest(ray).and(tree.any(nearest)).is_some());
                });
                counts[3] += allocations(|| {
                    // These keep queues, which outgrow the stack.
                    assert!(!tree.query_in(ray, &arena).is_empty());
                    assert_eq!(tree.query_in(Nearest::new(a.min, 5000), &arena).len(), 5000);
                });
            }
            counts
        };
        frame();
        frame();
        assert_eq!(frame(), [0; 4], "{scene}");
    }
}

#[test]
fn warm_steps_and_rollbacks_allocate_nothing() {
    for scene in Scene::ALL {
        let mut rows = scene.boxes(3000, 1);
        let mut motion = scene.motion(&rows, 1);
        let (mut broad, mut changes, mut moves) = (BroadPhase::new(), Changes::new(), Vec::new());
        let proxy = |i: usize, aabb| Proxy { fixed: i % 5 == 1, sensor: i % 2 == 1, ..Proxy::moving(aabb) };
        let first_handles: Vec<_> =
            rows.iter().enumerate().map(|(i, &row)| broad.insert(proxy(i, row.into()), i).unwrap()).collect();
        let frames = [1, 100, 7, 1, 2, 100, 1, 7].map(|stride| {
            motion.advance(&mut rows);
            (stride, rows.clone())
        });
        let (start, mut handles) = (broad.clone(), first_handles.clone());
        let mut replay = || {
            broad.clone_from(&start);
            handles.clone_from(&first_handles);
            for (number, (stride, rows)) in frames.iter().enumerate() {
                moves.clear();
                moves.extend(
                    handles.iter().zip(rows).step_by(*stride).map(|(&at, &row)| (at, Aabb::from(row))),
                );
                broad.update_many(&moves).unwrap();
                for i in (number..rows.len()).step_by(100) {
                    broad.remove(handles[i]).unwrap();
                    handles[i] = broad.insert(proxy(i, rows[i].into()), i).unwrap();
                }
                broad.refilter(handles[0]).unwrap();
                broad.step(&mut changes).unwrap();
            }
        };
        assert!(allocations(&mut replay) > 0);
        assert_eq!(allocations(replay), 0, "{scene}");

        let mut copy = start.clone();
        copy.clone_from(&broad);
        assert_eq!(allocations(|| [&start, &broad].into_iter().for_each(|state| copy.clone_from(state))), 0);
    }
}

#[test]
fn a_copy_into_a_linear_tree_that_is_as_large_allocates_nothing() {
    let boxes: Vec<Aabb> = Scene::Balls.boxes(50_000, 1).into_iter().map(Aabb::from).collect();
    let [mut source, mut target] = [(); 2].map(|()| LinearQuadtree::from_boxes(&boxes).unwrap());
    source.rebuild(&boxes).unwrap();
    assert_eq!(allocations(|| target.clone_from(&source)), 0);
    [&mut source, &mut target].into_iter().for_each(|tree| tree.refresh(&boxes).unwrap());
    assert_eq!(allocations(|| target.clone_from(&source)), 0);
}

#[cfg(feature = "3d")]
#[test]
fn a_camera_culls_without_allocating() {
    use quadrille::d3;

    let boxes: Vec<d3::Aabb> = Scene::Gas.solids(20_000, 1).into_iter().map(d3::Aabb::from).collect();
    let (tree, mut seen) = (d3::LinearOctree::from_boxes(&boxes).unwrap(), Vec::with_capacity(30_000));
    let camera = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.1, 1.0], [0.0, 0.0, -1.1, 0.0]];
    assert_eq!(allocations(|| tree.query(&d3::Frustum::from_view_projection(camera).unwrap(), &mut seen)), 0);
    assert!(!seen.is_empty());
}

#[test]
fn warm_frames_with_layers_and_snapshots_allocate_nothing() {
    use quadrille::{Filter, Snapshot};

    let mut rows = Scene::Pile.boxes(3000, 1);
    let mut motion = Scene::Pile.motion(&rows, 1);
    let frames = [(); 8].map(|()| {
        motion.advance(&mut rows);
        Vec::from_iter(rows.iter().map(|&row| Aabb::from(row)))
    });
    let mut filters = Vec::from_iter((0..3000).map(|i| Filter::new(1 << (i % 40 / 39), 2 >> (i % 40 / 39))));
    let (mut broad, mut changes, mut moves) = (BroadPhase::new(), Changes::new(), Vec::new());
    let insert = |(&aabb, &filter)| broad.insert(Proxy::moving(aabb).with_filter(filter), 0).unwrap();
    let handles = Vec::from_iter(frames[0].iter().zip(&filters).map(insert));
    let (mut tree, mut pairs, mut counts) = (LinearQuadtree::new(), Pairs::new(), Vec::new());
    let mut ring = [(); 8].map(|()| Snapshot::new());
    broad.save(&mut ring[0]);
    let mut replay = || {
        broad.restore(&ring[0]);
        for (boxes, snapshot) in frames.iter().zip(&mut ring) {
            broad.save(snapshot);
            moves.clear();
            moves.extend(handles.iter().copied().zip(boxes.iter().copied()));
            broad.update_many(&moves).and(broad.step(&mut changes)).unwrap();
            filters.reverse();
            tree.refresh_filtered(boxes, &filters).and(tree.pairs_within(0.5, &mut pairs)).unwrap();
            tree.fold(&mut counts, |part, _| part.count());
        }
    };
    assert!(allocations(&mut replay) > 0);
    // Each time that a shared page changes, one more snapshot of the ring gets its own.
    (0..8).for_each(|_| replay());
    assert_eq!(allocations(replay), 0);
}

#[cfg(feature = "parallel")]
#[test]
fn warm_parallel_frames_within_a_pool_allocate_nothing() {
    let boxes: Vec<Aabb> = Scene::Balls.boxes(17_000, 1).into_iter().map(Aabb::from).collect();
    let (mut tree, mut pairs) = (LinearQuadtree::new(), Pairs::new());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let mut frames = || {
        let before: usize = pool.broadcast(|_| ALLOCATIONS.get()).iter().sum();
        pool.install(|| {
            let frame = |_| tree.par_rebuild(&boxes).and(tree.par_pairs(&mut pairs)).unwrap();
            let ((), shared) = quadrille::share_all_work(|| (0..20).for_each(frame));
            assert!(shared.len() >= 5, "{shared:?}");
        });
        pool.broadcast(|_| ALLOCATIONS.get()).iter().sum::<usize>() - before
    };
    assert!(frames() > 20);
    // Each thread's first steal may set up rayon's own memory.
    assert!(frames() < 10);
}
