//! The colours, and the look of the widgets.

use eframe::egui::{Color32, Context, FontId, TextStyle, Theme, vec2};

pub const BACKGROUND: Color32 = Color32::from_rgb(12, 16, 26);
const PANEL: Color32 = Color32::from_rgb(22, 28, 42);
pub const WIDGET: Color32 = Color32::from_rgb(41, 51, 73);
pub const TEXT: Color32 = Color32::from_rgb(226, 232, 244);
pub const FAINT: Color32 = Color32::from_rgb(146, 158, 182);
pub const CELL: Color32 = Color32::from_rgb(66, 80, 112);
pub const OBJECT: Color32 = Color32::from_rgb(92, 176, 255);
pub const LEAF: Color32 = Color32::from_rgb(72, 208, 170);
pub const VISITED: Color32 = Color32::from_rgb(255, 190, 84);
pub const HIT: Color32 = Color32::from_rgb(255, 98, 140);

/// A colour for a value from 0 to 1, from cold to hot.
pub fn heat(value: f32) -> Color32 {
    const STOPS: [Color32; 5] = [Color32::from_rgb(44, 62, 140), OBJECT, LEAF, VISITED, HIT];
    let place = value.clamp(0.0, 0.999) * (STOPS.len() - 1) as f32;
    STOPS[place as usize].lerp_to_gamma(STOPS[place as usize + 1], place.fract())
}

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.interaction.selectable_labels = false;
        for text in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text, FontId::proportional(14.0));
        }
        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.weak_text_color = Some(FAINT);
        visuals.selection.bg_fill = Color32::from_rgb(38, 98, 178);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.widgets.noninteractive.bg_stroke.color = WIDGET;
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        visuals.widgets.inactive.fg_stroke.color = TEXT;
        visuals.widgets.inactive.bg_fill = WIDGET;
        visuals.widgets.inactive.weak_bg_fill = WIDGET;
    });
}
