//! The widgets that the modes' side panels share.

use eframe::egui::{Align, Button, Color32, Key, Layout, RichText, Slider, Ui};
use indicatif::HumanCount;
use quadrille_lab::layouts::Settings;

use crate::theme;

/// Whether a key was just pressed, other than to type into a field or to work the widget in focus.
pub fn pressed(ui: &Ui, key: Key) -> bool {
    let taken =
        if key == Key::Space { ui.ctx().egui_wants_keyboard_input() } else { ui.ctx().text_edit_focused() };
    !taken && ui.input(|input| input.key_pressed(key))
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(title.to_uppercase()).size(11.5).color(theme::FAINT));
}

/// A row of buttons of which one is chosen, under a title. The key steps through them.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, title: &str, key: Key, value: &mut T, options: &[(T, &str)]) {
    section(ui, &format!("{title}  ({})", key.name()));
    if pressed(ui, key) {
        let at = options.iter().position(|(option, _)| option == value).unwrap_or(0);
        *value = options[(at + 1) % options.len()].0;
    }
    ui.horizontal_wrapped(|ui| {
        for &(option, name) in options {
            if ui.add(Button::new(name).selected(option == *value)).clicked() {
                *value = option;
            }
        }
    });
}

/// Whether the button was clicked, or its key pressed.
pub fn button(ui: &mut Ui, name: &str, key: Key) -> bool {
    ui.button(format!("{name} ({})", key.name())).clicked() || pressed(ui, key)
}

pub fn toggle(ui: &mut Ui, name: &str, key: Key, value: &mut bool) {
    *value ^= pressed(ui, key);
    ui.checkbox(value, format!("{name} ({})", key.name()));
}

/// The sliders of a textbook tree. Gives whether one was moved.
pub fn settings(ui: &mut Ui, settings: &mut Settings, max_capacity: usize, max_depth: usize) -> bool {
    let before = *settings;
    ui.add(Slider::new(&mut settings.capacity, 0..=max_capacity).text("capacity"));
    ui.add(Slider::new(&mut settings.depth, 0..=max_depth).text("depth limit"));
    *settings != before
}

/// A name on the left, and its value on the right.
pub fn reading(ui: &mut Ui, name: &str, value: &str, color: Color32) {
    ui.horizontal(|ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.colored_label(color, value));
    });
}

pub fn count(ui: &mut Ui, name: &str, count: usize, color: Color32) {
    reading(ui, name, &HumanCount(count as u64).to_string(), color);
}
