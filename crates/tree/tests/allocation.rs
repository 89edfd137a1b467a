//! A warm frame allocates nothing.

mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::ControlFlow;

use quadrille::{Aabb, LinearQuadtree, Neighbors, Pairs};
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
                if number % 5 == 0 { tree.rebuild(boxes) } else { tree.refresh(boxes) }.unwrap();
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
