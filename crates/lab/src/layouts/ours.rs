//! Quadrille's own two layouts, driven through its public interface as a user would.

use quadrille::{Aabb, Handle, LinearQuadtree, Pairs, Quadtree, Search, WholeTree};
use quadrille_scenes::Rng;

use super::inspect::Numbered;
use super::{Error, Inspect, Layout, Work};

#[derive(Default)]
pub struct Linear {
    tree: LinearQuadtree,
    pairs: Pairs,
}

/// A box's id is the index of its handle, since a new pool hands them out in order.
#[derive(Default)]
pub struct Editable {
    tree: Quadtree<()>,
    pairs: Pairs<[Handle; 2]>,
    hits: Vec<Handle>,
}

/// The calls that read alike in both.
macro_rules! searches {
    () => {
        fn pairs(&mut self) -> Result<usize, Error> {
            self.tree.pairs(&mut self.pairs)?;
            Ok(self.pairs.len())
        }

        fn found_pairs(&self) -> Vec<[u32; 2]> {
            self.pairs.iter().map(|pair| pair.map(Numbered::number)).collect()
        }

        fn query_work(&mut self, window: Aabb) -> Work {
            query_work(&self.tree, window)
        }

        fn pair_work(&mut self) -> Work {
            let work = self.tree.pair_work();
            Work { visits: work.visits, box_tests: work.box_tests }
        }

        fn bytes(&self) -> usize {
            self.tree.stats().bytes
        }

        fn tree(&self) -> Option<&dyn Inspect> {
            Some(&*self.tree)
        }
    };
}

impl Layout for Linear {
    fn build(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        Ok(self.tree.rebuild(boxes)?)
    }

    fn query(&mut self, window: Aabb, hits: &mut Vec<u32>) {
        self.tree.query(window, hits);
    }

    searches!();
}

impl Layout for Editable {
    fn build(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        let mut tree = Quadtree::with_capacity(boxes.len());
        boxes.iter().try_for_each(|&aabb| tree.insert(aabb, ()).map(drop))?;
        self.tree = tree;
        Ok(())
    }

    /// Batch by batch, every box jumps to the place of another and comes back.
    fn churn(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        const BATCHES: usize = 4;
        let homes: Vec<_> = self.tree.iter().map(|(handle, ())| handle).zip(boxes.iter().copied()).collect();
        let mut rng = Rng::new(1);
        for first in 0..BATCHES {
            let batch = || homes.iter().skip(first).step_by(BATCHES);
            batch().try_for_each(|&(handle, _)| self.tree.update(handle, boxes[rng.below(boxes.len())]))?;
            batch().try_for_each(|&(handle, home)| self.tree.update(handle, home))?;
        }
        Ok(())
    }

    fn query(&mut self, window: Aabb, hits: &mut Vec<u32>) {
        self.tree.query(window, &mut self.hits);
        hits.clear();
        hits.extend(self.hits.iter().map(|handle| handle.index()));
    }

    searches!();
}

fn query_work(tree: &Search<impl WholeTree>, window: Aabb) -> Work {
    let mut work = Work::default();
    tree.traced(|part| work += Work { visits: 1, box_tests: part.boxes().count() as u64 })
        .query(window, &mut Vec::new());
    work
}
