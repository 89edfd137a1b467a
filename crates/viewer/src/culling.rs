//! Three indexes over the same boxes, which take turns to find those in view.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::Result;
use quadrille::{Aabb, LinearQuadtree};
use quadrille_lab::layouts::{Inspect, Layout, Name, Settings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Index {
    Scan,
    Strict,
    Quadrille,
}

pub struct Culling {
    boxes: Arc<[Aabb]>,
    pub tree: LinearQuadtree,
    scan: Background,
    strict: Background,
}

impl Culling {
    pub fn new(boxes: Arc<[Aabb]>) -> Result<Self> {
        let mut tree = LinearQuadtree::new();
        tree.par_rebuild(&boxes)?;
        Ok(Self { boxes, tree, scan: Background::new(Name::Scan), strict: Background::new(Name::Strict) })
    }

    /// Starts to build an index if need be, and tells whether it is ready, or else why it never will be.
    pub fn prepare(&mut self, index: Index, settings: Settings) -> Result<bool, String> {
        match index {
            Index::Scan => self.scan.prepare(&self.boxes, Settings::default()),
            Index::Strict => self.strict.prepare(&self.boxes, settings),
            Index::Quadrille => Ok(true),
        }
    }

    /// Replaces `hits` with the boxes in view. Quadrille stands in for an index that is not built.
    pub fn query(&mut self, index: Index, view: Aabb, hits: &mut Vec<u32>) {
        match (index, &mut self.scan.built, &mut self.strict.built) {
            (Index::Scan, Some(Ok(layout)), _) | (Index::Strict, _, Some(Ok(layout))) => {
                layout.query(view, hits)
            }
            _ => self.tree.query(view, hits),
        }
    }

    /// The cells of an index, if it is a tree and is built.
    pub fn cells(&self, index: Index) -> Option<&dyn Inspect> {
        match index {
            Index::Scan => None,
            Index::Strict => self.strict.built.as_ref()?.as_ref().ok()?.tree(),
            Index::Quadrille => Some(&*self.tree),
        }
    }
}

type Built = Result<Box<dyn Layout>, String>;

/// A textbook layout. It may take seconds to build, so a thread does that, one build at a time.
struct Background {
    name: Name,
    /// Those of the last build that was started.
    settings: Option<Settings>,
    building: Option<JoinHandle<Built>>,
    built: Option<Built>,
}

impl Background {
    fn new(name: Name) -> Self {
        Self { name, settings: None, building: None, built: None }
    }

    fn prepare(&mut self, boxes: &Arc<[Aabb]>, settings: Settings) -> Result<bool, String> {
        if let Some(thread) = self.building.take_if(|thread| thread.is_finished()) {
            self.built = Some(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        if self.building.is_none() && self.settings.replace(settings) != Some(settings) {
            let (name, boxes, old) = (self.name, Arc::clone(boxes), self.built.take());
            self.building = Some(thread::spawn(move || {
                // Freeing millions of nodes takes time too.
                drop(old);
                name.check_build(&boxes, settings).map_err(|reason| reason.to_string())?;
                let mut layout = name.layout(settings);
                layout.build(&boxes).map_err(|error| error.to_string())?;
                Ok(layout)
            }));
        }
        match &self.built {
            Some(Err(reason)) => Err(reason.clone()),
            built => Ok(built.is_some()),
        }
    }
}

#[cfg(test)]
mod tests {
    use quadrille_scenes::{Scene, oracle};

    use super::*;

    fn wait(culling: &mut Culling, index: Index, settings: Settings) {
        while !culling.prepare(index, settings).unwrap() {
            thread::yield_now();
        }
    }

    #[test]
    fn every_index_finds_what_brute_force_finds_before_and_after_it_is_built() {
        let (boxes, view) = (Scene::Viewport.boxes(2000, 1), [500.0, 900.0, 2000.0, 1800.0]);
        let mut culling = Culling::new(bytemuck::cast_slice(&boxes).into()).unwrap();
        for index in [Index::Scan, Index::Strict, Index::Quadrille] {
            for _ in 0..2 {
                let mut hits = vec![7];
                culling.query(index, bytemuck::cast(view), &mut hits);
                hits.sort_unstable();
                assert_eq!(hits, oracle::window(&boxes, view), "{index:?}");
                wait(&mut culling, index, Settings::default());
            }
        }
    }

    #[test]
    fn settings_that_change_during_a_build_win() {
        let mut culling = Culling::new(bytemuck::cast_slice(&Scene::Balls.boxes(2000, 1)).into()).unwrap();
        assert_eq!(culling.prepare(Index::Strict, Settings::default()), Ok(false));
        wait(&mut culling, Index::Strict, Settings { capacity: 0, depth: 1 });
        assert_eq!(culling.cells(Index::Strict).unwrap().cells().len(), 5);
    }
}
