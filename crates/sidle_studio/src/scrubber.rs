//! The timeline along the bottom.

use eframe::egui::{
    Align, Align2, Color32, FontId, Layout, Painter, Rect, RichText, Sense, Ui, WidgetInfo, pos2,
    vec2,
};
use sidle::Outcome;
use sidle::format::Replay;
use sidle_harness::{Mark, MarkKind, Timeline};

use crate::theme::{self, ACCENT, FAINT, STATE, TEXT, TOUCH, WELL};

const HEIGHT: f32 = 54.0;
/// The room for the times, over the bar.
const RULER: f32 = 16.0;
/// A click this near to a mark goes to it, in pixels.
const SNAP: f32 = 4.0;

/// Where ticks lie on the bar.
#[derive(Clone, Copy)]
struct TickScale {
    bar: Rect,
    ticks: u32,
}

impl TickScale {
    fn x(self, tick: u32) -> f32 {
        self.bar.left() + self.bar.width() * (tick as f32 / self.ticks as f32)
    }

    fn tick(self, x: f32) -> u32 {
        (((x - self.bar.left()) / self.bar.width()).clamp(0.0, 1.0) * self.ticks as f32).round()
            as u32
    }

    /// A stroke at a tick, in one of the bar's three lanes.
    fn lane(self, tick: u32, lane: f32) -> Rect {
        let height = self.bar.height() / 3.0;
        let middle = pos2(self.x(tick), self.bar.top() + (lane + 0.5) * height);
        Rect::from_center_size(middle, vec2(3.0, height - 3.0))
    }
}

pub fn show(ui: &mut Ui, timeline: &mut Timeline) {
    ui.horizontal(|ui| heading(ui, timeline));
    let (response, painter) =
        ui.allocate_painter(vec2(ui.available_width(), HEIGHT), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::slider(true, timeline.goal().into(), "Timeline"));
    let former = timeline.former_ending();
    // It grows in steps, so that marks stay put while it plays.
    let step = Replay::SECONDS * timeline.sim().level().tick_rate();
    let ends = former.iter().chain(timeline.ending()).map(|mark| mark.tick);
    let last = ends.fold(timeline.length(), u32::max).max(1);
    let mut bar = response.rect.shrink2(vec2(6.0, 0.0));
    bar.min.y += RULER;
    let scale = TickScale { bar, ticks: last.div_ceil(step).saturating_mul(step) };

    ruler(&painter, scale, timeline.sim().level().tick_rate());
    painter.rect_filled(bar, 4.0, WELL.gamma_multiply(0.5));
    painter.rect_filled(bar.with_max_x(scale.x(timeline.length())), 4.0, WELL);
    painter.rect_filled(bar.with_max_x(scale.x(timeline.now())), 4.0, ACCENT.gamma_multiply(0.16));
    marks(&painter, scale, timeline, former);
    let head = scale.x(timeline.goal());
    painter.vline(head, bar.y_range(), (2.0, Color32::WHITE));
    painter.circle_filled(pos2(head, bar.top()), 4.5, Color32::WHITE);

    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    let distance = |mark: &&Mark| (scale.x(mark.tick) - pointer.x).abs();
    let near = timeline.marks().iter().filter(|mark| distance(mark) <= SNAP && !response.dragged());
    let nearest = near.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let tick = nearest.map_or(scale.tick(pointer.x), |mark| mark.tick);
    let told =
        timeline.marks().iter().filter(|mark| mark.tick == tick).map(|mark| mark.text.clone());
    let tip: Vec<_> = [theme::seconds(tick, timeline.sim())].into_iter().chain(told).collect();
    if response.is_pointer_button_down_on() || response.clicked() {
        timeline.seek(tick);
    }
    response.on_hover_text_at_pointer(tip.join("\n"));
}

fn heading(ui: &mut Ui, timeline: &Timeline) {
    ui.label(RichText::new(theme::seconds(timeline.now(), timeline.sim())).monospace().size(15.0));
    if let Some(turn) = timeline.sim().run().turn() {
        ui.label(RichText::new(format!("turn {turn}")).monospace());
    }
    ui.label(theme::faint(format!("tick {}", timeline.now())).monospace());
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        for (name, color) in [("state change", STATE), ("touch", TOUCH), ("input", FAINT)] {
            ui.label(theme::faint(name).small());
            let (swatch, _) = ui.allocate_exact_size(vec2(3.0, 10.0), Sense::hover());
            ui.painter().rect_filled(swatch, 1.0, color);
            ui.add_space(8.0);
        }
    });
}

fn ruler(painter: &Painter, scale: TickScale, tick_rate: u32) {
    let mut spacings = [1, 2, 5, 10, 30, 60, 300, 600, 3600, 36_000]
        .into_iter()
        .map(|seconds| seconds * tick_rate);
    let Some(spacing) = spacings.find(|&ticks| scale.x(ticks) - scale.x(0) >= 56.0) else { return };
    for tick in (0..scale.ticks).step_by(spacing as usize) {
        let (foot, seconds) = (pos2(scale.x(tick), scale.bar.top()), tick / tick_rate);
        let text = format!("{}:{:02}", seconds / 60, seconds % 60);
        painter.vline(foot.x, foot.y - 6.0..=foot.y, (1.0, FAINT.gamma_multiply(0.5)));
        painter.text(
            foot + vec2(4.0, -2.0),
            Align2::LEFT_BOTTOM,
            text,
            FontId::monospace(10.0),
            FAINT,
        );
    }
}

fn marks(painter: &Painter, scale: TickScale, timeline: &Timeline, former: Option<Mark>) {
    let mut taken = [f32::MIN; 3];
    let mut stroke = |tick, lane: u8, color| {
        // However many there are, no pixel is drawn twice.
        if scale.x(tick) >= taken[usize::from(lane)] + 1.0 {
            taken[usize::from(lane)] = scale.x(tick);
            painter.rect_filled(scale.lane(tick, lane.into()), 1.0, color);
        }
    };
    timeline.inputs().iter().for_each(|(tick, _)| stroke(*tick, 0, FAINT));
    if let Some(Mark { tick, kind: MarkKind::End(outcome), text, .. }) = former {
        flag(painter, scale, tick, &format!("was {text}"), outcome, false);
    }
    for mark in timeline.marks() {
        match mark.kind {
            MarkKind::Touch => stroke(mark.tick, 1, TOUCH),
            MarkKind::State => stroke(mark.tick, 2, STATE),
            MarkKind::End(outcome) => flag(painter, scale, mark.tick, &mark.text, outcome, true),
        }
    }
}

/// The present run's ending is a flag at the top of the bar, and the former one's a faint one at the bottom.
fn flag(
    painter: &Painter,
    scale: TickScale,
    tick: u32,
    text: &str,
    outcome: Outcome,
    is_present: bool,
) {
    let color = theme::outcome(outcome).gamma_multiply(if is_present { 1.0 } else { 0.45 });
    let ink = if is_present { Color32::BLACK } else { TEXT };
    let (x, words) =
        (scale.x(tick), painter.layout_no_wrap(text.into(), FontId::monospace(11.0), ink));
    let size = words.size() + vec2(10.0, 2.0);
    let left = if x + size.x > scale.bar.right() { x - size.x } else { x };
    let top = if is_present { scale.bar.top() } else { scale.bar.bottom() - size.y };
    painter.vline(x, scale.bar.y_range(), (2.0, color));
    painter.rect_filled(Rect::from_min_size(pos2(left, top), size), 2.0, color);
    painter.galley(pos2(left + 5.0, top + 1.0), words, ink);
}
