//! A grid for one game. Only targets are put in it, a grid for each layer, and each bullet looks in one cell.

use quadrille::Aabb;

use crate::bullet_hell::{BULLET_RADIUS, BulletHell, ENEMY, PLAYER, SCREEN};

const CELL: f32 = 32.0;
const COLUMNS: usize = (SCREEN[0] / CELL) as usize + 1;
const ROWS: usize = (SCREEN[1] / CELL) as usize + 1;

#[derive(Default)]
pub struct LayerGrid {
    pub pairs: Vec<[u32; 2]>,
    /// For the players and then the enemies, the targets that a bullet with its centre in each cell could touch.
    cells: Vec<Vec<(Aabb, u32)>>,
}

fn cell_of([x, y]: [f32; 2]) -> [usize; 2] {
    [((x / CELL) as usize).min(COLUMNS - 1), ((y / CELL) as usize).min(ROWS - 1)]
}

impl LayerGrid {
    pub fn find(&mut self, hell: &BulletHell) -> anyhow::Result<()> {
        self.pairs.clear();
        self.cells.resize(2 * COLUMNS * ROWS, Vec::new());
        self.cells.iter_mut().for_each(Vec::clear);
        let things = || hell.boxes.iter().zip(&hell.filters).zip(0..);
        for ((&aabb, &filter), slot) in things().take(hell.targets) {
            let reach = aabb.expanded(BULLET_RADIUS + 0.01);
            let [[left, bottom], [right, top]] = [reach.min, reach.max].map(cell_of);
            for row in bottom..=top {
                let first = (usize::from(filter == ENEMY) * ROWS + row) * COLUMNS;
                self.cells[first + left..=first + right].iter_mut().for_each(|cell| cell.push((aabb, slot)));
            }
            if filter == PLAYER {
                let enemies = things().take(hell.targets).filter(|&((_, &other), _)| other == ENEMY);
                self.pairs.extend(
                    enemies.filter(|((other, _), _)| other.overlaps(&aabb)).map(|(_, enemy)| [slot, enemy]),
                );
            }
        }
        for ((aabb, filter), slot) in things().skip(hell.targets) {
            let [column, row] = cell_of(aabb.center());
            let layer = usize::from(filter.mask == ENEMY.category);
            for &(target, other) in &self.cells[(layer * ROWS + row) * COLUMNS + column] {
                // It does not branch on the test.
                self.pairs.push([other, slot]);
                self.pairs.truncate(self.pairs.len() - usize::from(!target.overlaps(aabb)));
            }
        }
        Ok(())
    }
}
