//! Viewport: a million rectangles, or a file's boxes, culled to the view by each index in turn.

use anyhow::Result;
use eframe::egui::{Key, ProgressBar, TextureHandle, Ui};
use quadrille::Aabb;
use quadrille_lab::layouts::Settings;
use quadrille_scenes::Scene;

use super::{Cost, Mode, SEED};
use crate::{
    camera::Camera,
    canvas::Canvas,
    culling::{Culling, Index},
    data::Data,
    meter::Meter,
    panel, theme,
};

const INDEXES: [(Index, &str); 3] =
    [(Index::Scan, "scan"), (Index::Strict, "strict"), (Index::Quadrille, "Quadrille")];

/// With more boxes in view than this, their coverage is drawn. An outlined box is ten triangles.
const MOST_BOXES: usize = 60_000;

pub struct Viewport {
    data: Data,
    first_view: Option<Aabb>,
    culling: Culling,
    index: Index,
    settings: Settings,
    show_leaves: bool,
    visible: Vec<u32>,
    /// The view that the times and the coverage are of.
    camera: Option<Camera>,
    times: [Meter; INDEXES.len()],
    coverage: Option<TextureHandle>,
}

impl Viewport {
    pub fn new(file: Option<&Data>) -> Result<Self> {
        let data = file.cloned().unwrap_or_else(|| Data {
            name: "random rectangles".to_owned(),
            boxes: bytemuck::cast_slice(&Scene::Viewport.boxes(1_000_000, SEED)).into(),
        });
        let culling = Culling::new(data.boxes.clone())?;
        let middle = culling.tree.bounds().unwrap_or_default().center();
        Ok(Self {
            data,
            first_view: file.is_none().then(|| Aabb::from_center_half_size(middle, [1500.0; 2])),
            culling,
            index: Index::Quadrille,
            settings: Settings::default(),
            show_leaves: false,
            visible: Vec::new(),
            camera: None,
            times: Default::default(),
            coverage: None,
        })
    }

    fn show_times(&self, ui: &mut Ui) {
        panel::section(ui, "Query time, for this view");
        let slowest = self.times.iter().filter_map(Meter::median).max().unwrap_or_default();
        for ((index, name), meter) in INDEXES.into_iter().zip(&self.times) {
            let color = if index == self.index { theme::LEAF } else { theme::FAINT };
            panel::reading(ui, name, &meter.text(), color);
            if let Some(time) = meter.median() {
                ui.add(ProgressBar::new(time.div_duration_f32(slowest)).desired_height(5.0).fill(color));
            }
        }
        ui.weak("Press S to time the next index.");
    }
}

impl Mode for Viewport {
    fn world(&self) -> Aabb {
        self.culling.tree.bounds().unwrap_or_default()
    }

    fn first_view(&self) -> Aabb {
        self.first_view.unwrap_or_else(|| self.world())
    }

    fn controls(&mut self, ui: &mut Ui) -> Result<()> {
        ui.weak("Each frame asks an index for the boxes in view: a scan of them all, a textbook quadtree, or Quadrille.");
        panel::choice(ui, "Index", Key::S, &mut self.index, &INDEXES);
        if self.index == Index::Strict && panel::settings(ui, &mut self.settings, 256, 20) {
            self.times[Index::Strict as usize] = Meter::default();
        }
        panel::toggle(ui, "Show leaves", Key::L, &mut self.show_leaves);
        panel::section(ui, "Boxes");
        ui.weak(&self.data.name);
        panel::count(ui, "in all", self.data.boxes.len(), theme::TEXT);
        panel::count(ui, "in view", self.visible.len(), theme::OBJECT);
        self.show_times(ui);
        match self.culling.prepare(self.index, self.settings) {
            Ok(true) => {}
            Ok(false) => _ = ui.colored_label(theme::VISITED, "Building. Quadrille stands in meanwhile."),
            Err(reason) => _ = ui.colored_label(theme::HIT, format!("Not built: {reason}.")),
        }
        if self.visible.len() > MOST_BOXES {
            ui.weak("These are too many to draw one by one, so colour shows how many cover each pixel.");
        }
        Ok(())
    }

    fn frame(&mut self, canvas: &Canvas) -> Result<Cost> {
        if self.camera.replace(canvas.camera) != Some(canvas.camera) {
            (self.times, self.coverage) = Default::default();
        }
        let (mut cost, ready) = (Cost::default(), self.culling.prepare(self.index, self.settings));
        cost.indexing(|| self.culling.query(self.index, canvas.camera.view(), &mut self.visible));
        let meter = &mut self.times[self.index as usize];
        if ready.is_ok() && !meter.is_full() {
            canvas.animate();
        }
        if ready == Ok(true) {
            meter.add(cost.index);
        }

        if self.visible.len() > MOST_BOXES {
            canvas.fill(self.coverage.get_or_insert_with(|| canvas.coverage(&self.culling.tree)));
        } else {
            // In one order, the picture is the same whichever index found them.
            self.visible.sort_unstable();
            let color = |id: u32| theme::OBJECT.lerp_to_gamma(theme::LEAF, (id % 8) as f32 / 7.0);
            canvas.boxes(self.visible.iter().map(|&id| (self.data.boxes[id as usize], color(id))));
        }
        if let Some(tree) = self.culling.cells(self.index).filter(|_| self.show_leaves) {
            canvas.leaves(tree);
        }
        Ok(cost)
    }
}
