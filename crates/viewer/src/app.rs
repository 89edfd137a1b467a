//! The window: the tabs, the side panel, the picture, and the bar of times.

use std::time::Duration;

use anyhow::Result;
use eframe::egui::{
    Align, CentralPanel, Frame, Key, Layout, Panel, RichText, ScrollArea, Ui, ViewportCommand,
};

use crate::{
    camera::Camera,
    canvas::Canvas,
    data::Data,
    meter::Meter,
    modes::{Cost, Mode, Name},
    panel, theme,
};

const TABS: [(Name, &str, Key); 4] = [
    (Name::Viewport, "Viewport", Key::Num1),
    (Name::Balls, "Balls", Key::Num2),
    (Name::Flock, "Flock", Key::Num3),
    (Name::Explain, "Explain", Key::Num4),
];

pub struct App<'a> {
    data: Option<Data>,
    current: Name,
    /// A mode starts when it is first shown, and waits while another is.
    tabs: [Option<Tab>; TABS.len()],
    last_frame: Option<u64>,
    /// An error closes the window, and is left here.
    outcome: &'a mut Result<()>,
}

struct Tab {
    mode: Box<dyn Mode>,
    camera: Option<Camera>,
    /// What the last frame cost. The rest of that frame's time is known only in the next.
    cost: Option<Cost>,
    index: Meter,
    simulation: Meter,
    drawing: Meter,
}

impl<'a> App<'a> {
    pub fn new(
        data: Option<Data>,
        current: Name,
        last_frame: Option<u64>,
        outcome: &'a mut Result<()>,
    ) -> Self {
        Self { data, current, tabs: Default::default(), last_frame, outcome }
    }

    fn show(&mut self, ui: &mut Ui, last_frame_time: Option<f32>) -> Result<()> {
        let margins = Frame::side_top_panel(ui.style()).inner_margin(10);
        let fit =
            Panel::top("tabs").frame(margins).show(ui, |ui| ui.horizontal(|ui| self.top_bar(ui)).inner).inner;
        let tab = match &mut self.tabs[self.current as usize] {
            Some(tab) => tab,
            empty => empty.insert(Tab::new(self.current.start(self.data.as_ref())?)),
        };
        tab.account(last_frame_time);
        Panel::bottom("times").frame(margins).show(ui, |ui| ui.horizontal(|ui| tab.bottom_bar(ui)));
        let side = Panel::left("controls").frame(margins).resizable(false).exact_size(296.0);
        side.show(ui, |ui| ScrollArea::vertical().show(ui, |ui| tab.mode.controls(ui)).inner).inner?;
        CentralPanel::no_frame().show(ui, |ui| tab.picture(ui, fit)).inner
    }

    /// Returns whether the user asks to see the whole world.
    fn top_bar(&mut self, ui: &mut Ui) -> bool {
        ui.label(RichText::new("Quadrille").size(19.0).color(theme::OBJECT));
        ui.add_space(12.0);
        for (name, title, key) in TABS {
            let tab = ui.selectable_label(self.current == name, format!("{}  {title}", key.name()));
            if tab.clicked() || panel::pressed(ui, key) {
                self.current = name;
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| panel::button(ui, "Show all", Key::F)).inner
    }
}

impl eframe::App for App<'_> {
    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        if self.outcome.is_ok() {
            *self.outcome = self.show(ui, frame.info().cpu_usage);
        }
        if self.last_frame.is_some() {
            ui.ctx().request_repaint();
        }
        if self.outcome.is_err() || self.last_frame.is_some_and(|last| ui.ctx().cumulative_frame_nr() >= last)
        {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
    }
}

impl Tab {
    fn new(mode: Box<dyn Mode>) -> Self {
        let [index, simulation, drawing] = Default::default();
        Self { mode, camera: None, cost: None, index, simulation, drawing }
    }

    /// Whatever of the last frame was not the mode's own cost went into drawing it.
    fn account(&mut self, seconds: Option<f32>) {
        if let Some((cost, seconds)) = self.cost.take().zip(seconds) {
            self.index.add(cost.index);
            self.simulation.add(cost.simulation);
            self.drawing.add(Duration::from_secs_f32(seconds).saturating_sub(cost.index + cost.simulation));
        }
    }

    fn bottom_bar(&self, ui: &mut Ui) {
        for (name, meter, color) in [
            ("index", &self.index, theme::LEAF),
            ("physics", &self.simulation, theme::TEXT),
            ("drawing", &self.drawing, theme::TEXT),
        ] {
            if meter.median() != Some(Duration::ZERO) {
                ui.allocate_ui([122.0, 18.0].into(), |ui| panel::reading(ui, name, &meter.text(), color));
                ui.separator();
            }
        }
        let pan = if self.mode.uses_left_button() { "Right-drag" } else { "Drag" };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.weak(format!("{pan} to pan, scroll to zoom"))
        });
    }

    fn picture(&mut self, ui: &mut Ui, fit: bool) -> Result<()> {
        let screen = ui.available_rect_before_wrap();
        let camera = match self.camera {
            _ if fit => Camera::framing(self.mode.world(), screen),
            None => Camera::framing(self.mode.first_view(), screen),
            Some(camera) => camera,
        };
        let canvas = Canvas::new(ui, camera, !self.mode.uses_left_button());
        self.camera = Some(canvas.camera);
        self.cost = Some(self.mode.frame(&canvas)?);
        Ok(())
    }
}
