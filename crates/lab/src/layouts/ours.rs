//! Quadrille's own two layouts, driven through its public interface as a user would.

use quadrille::generic::{Search, WholeTree};
use quadrille::{Handle, Pairs};
use quadrille_scenes::Rng;

use super::inspect::Numbered;
use super::{Error, Inspect, Layout, Work};
use crate::face::{EditableTree, Face, LinearTree};

#[derive(Default)]
pub struct Linear<B: Face> {
    tree: B::Linear,
    pairs: Pairs,
}

/// A box's id is the index of its handle, since a new pool hands them out in order.
#[derive(Default)]
pub struct Editable<B: Face> {
    tree: B::Editable,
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

        fn query_work(&mut self, window: B) -> Work {
            query_work(&self.tree, window)
        }

        fn pair_work(&mut self) -> Work {
            let work = self.tree.pair_work();
            Work { visits: work.visits, box_tests: work.box_tests }
        }

        fn bytes(&self) -> usize {
            self.tree.stats().bytes
        }

        fn tree(&self) -> Option<&dyn Inspect<B>> {
            Some(&*self.tree)
        }
    };
}

impl<B: Face> Layout<B> for Linear<B> {
    fn build(&mut self, boxes: &[B]) -> Result<(), Error> {
        Ok(self.tree.rebuild(boxes)?)
    }

    fn query(&mut self, window: B, hits: &mut Vec<u32>) {
        window.find(&self.tree, hits);
    }

    searches!();
}

impl<B: Face> Layout<B> for Editable<B> {
    fn build(&mut self, boxes: &[B]) -> Result<(), Error> {
        let mut tree = B::Editable::with_capacity(boxes.len());
        boxes.iter().try_for_each(|&aabb| tree.insert(aabb).map(drop))?;
        self.tree = tree;
        Ok(())
    }

    /// Batch by batch, every box jumps to the place of another and comes back.
    fn churn(&mut self, boxes: &[B]) -> Result<(), Error> {
        const BATCHES: usize = 4;
        let homes: Vec<_> = self.tree.handles().zip(boxes.iter().copied()).collect();
        let mut rng = Rng::new(1);
        for first in 0..BATCHES {
            let batch = || homes.iter().skip(first).step_by(BATCHES);
            batch().try_for_each(|&(handle, _)| self.tree.update(handle, boxes[rng.below(boxes.len())]))?;
            batch().try_for_each(|&(handle, home)| self.tree.update(handle, home))?;
        }
        Ok(())
    }

    fn query(&mut self, window: B, hits: &mut Vec<u32>) {
        window.find(&self.tree, &mut self.hits);
        hits.clear();
        hits.extend(self.hits.iter().map(|handle| handle.index()));
    }

    searches!();
}

fn query_work<B: Face>(tree: &Search<impl WholeTree<B>, B>, window: B) -> Work {
    let mut work = Work::default();
    let traced = tree.traced(|part| work += Work { visits: 1, box_tests: part.boxes().count() as u64 });
    window.find(&traced, &mut Vec::new());
    work
}
