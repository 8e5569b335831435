//! The window's colours, type and spacing.

use eframe::egui::{
    Color32, Context, CornerRadius, FontDefinitions, FontFamily, FontId, Frame, Margin, RichText,
    Stroke, TextStyle, Theme, Ui, vec2,
};
use sidle::Outcome;
use sidle::format::Color;

pub const PANEL: Color32 = Color32::from_rgb(25, 25, 32);
pub const WELL: Color32 = Color32::from_rgb(38, 38, 49);
pub const TEXT: Color32 = Color32::from_rgb(222, 222, 232);
pub const FAINT: Color32 = Color32::from_rgb(150, 150, 170);
pub const ACCENT: Color32 = Color32::from_rgb(125, 160, 255);
pub const GOOD: Color32 = Color32::from_rgb(110, 220, 130);
pub const BAD: Color32 = Color32::from_rgb(255, 110, 110);
pub const TOUCH: Color32 = Color32::from_rgb(255, 200, 90);
pub const STATE: Color32 = Color32::from_rgb(200, 150, 255);

pub fn apply(window: &Context) {
    let mut fonts = FontDefinitions::default();
    // The fixed-width font has the arrows and triangles.
    let fixed = fonts.families[&FontFamily::Monospace].clone();
    fonts.families.entry(FontFamily::Proportional).or_default().extend(fixed.into_iter().take(1));
    window.set_fonts(fonts);
    window.set_theme(Theme::Dark);
    window.style_mut_of(Theme::Dark, |style| {
        style.text_styles.extend([
            (TextStyle::Body, FontId::proportional(14.0)),
            (TextStyle::Button, FontId::proportional(14.0)),
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Heading, FontId::proportional(20.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]);
        (style.spacing.item_spacing, style.spacing.button_padding) =
            (vec2(6.0, 5.0), vec2(10.0, 4.0));
        let (visuals, line) = (&mut style.visuals, Stroke::new(1.0, Color32::from_rgb(48, 48, 62)));
        (visuals.panel_fill, visuals.window_fill, visuals.window_stroke) = (PANEL, PANEL, line);
        (visuals.selection.bg_fill, visuals.slider_trailing_fill) =
            (Color32::from_rgb(62, 84, 150), true);
        visuals.selection.stroke.color = Color32::WHITE;
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.noninteractive.bg_stroke) = (TEXT, line);
        (widgets.inactive.fg_stroke.color, widgets.inactive.weak_bg_fill) = (TEXT, WELL);
        widgets.inactive.bg_fill = line.color;
        for widget in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active] {
            widget.corner_radius = CornerRadius::same(5);
        }
    });
}

pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(12, 8))
}

/// For what lies over the map.
pub fn card(edge: Color32) -> Frame {
    panel().corner_radius(6).stroke(Stroke::new(1.0, edge))
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(10.0);
    ui.label(RichText::new(title.to_uppercase()).small().extra_letter_spacing(1.0).color(ACCENT));
}

pub fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(FAINT)
}

pub fn color(Color([red, green, blue]): Color) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn outcome(outcome: Outcome) -> Color32 {
    if outcome == Outcome::Won { GOOD } else { BAD }
}

/// A tick as a time, such as `7.80 s`.
pub fn seconds(tick: u32, sim: &sidle::Sim) -> String {
    format!("{:.2} s", f64::from(tick) / f64::from(sim.level().tick_rate()))
}
