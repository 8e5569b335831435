//! The map, to pan, zoom and pick actors in.

use eframe::egui::{self, CursorIcon, Rect, Response, Role, Sense, TextureHandle, Ui, WidgetInfo};
use sidle::format::{Catalog, Color, printable};
use sidle::{ActorView, IVec2, Sim, Vec2};
use sidle_harness::{ActorPath, Timeline};
use sidle_view::{
    Appearance, BACKDROP, Camera, Path, PathKind, Projection, Scene, Viewport, paint,
};

use crate::canvas::EguiCanvas;
use crate::theme;

/// A map that only fits with fewer pixels to a cell than this opens close up instead.
const LEGIBLE: f32 = 9.0;
const CLOSE_UP: f32 = 22.0;
/// A fitted map is no nearer than this, and has this margin in pixels.
const NEAREST_FIT: f32 = 64.0;
const MARGIN: f32 = 20.0;

/// What decides the part of the map that shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Framing {
    #[default]
    Whole,
    Following,
    /// Panning and zooming.
    Free,
}

#[derive(Default)]
pub struct MapView {
    framing: Framing,
    projection: Option<Projection>,
    camera: Camera,
    texture: Option<TextureHandle>,
}

impl MapView {
    pub fn framing(&self) -> Framing {
        self.framing
    }

    pub fn frame(&mut self, framing: Framing) {
        self.framing = framing;
        if let Some(projection) =
            self.projection.as_mut().filter(|projection| projection.zoom < LEGIBLE)
        {
            projection.zoom = CLOSE_UP;
        }
    }

    pub fn projection(&self) -> Option<Projection> {
        self.projection
    }

    /// The first player, or else the first actor.
    pub fn player<'s>(&mut self, sim: &'s Sim) -> Option<ActorView<'s>> {
        self.camera.follow(sim, IVec2::ONE);
        self.camera.subject(sim)
    }

    /// Takes all the room that there is, and gives it.
    pub fn show(&mut self, ui: &mut Ui, timeline: &mut Timeline) -> Rect {
        let (response, painter) =
            ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Map"));
        let area = response.rect;
        let projection = self.aim(vector(area.size()).max(Vec2::ONE), timeline);
        let projection = self.handle(projection, ui, &response);
        self.projection = Some(projection);
        timeline.interest.area =
            [Vec2::ZERO, projection.size].map(|corner| projection.position(corner));
        let scene = scene(timeline, projection.viewport(timeline.sim().level().map()));
        painter.rect_filled(area, 0.0, theme::color(BACKDROP));
        paint(&scene, projection, &mut EguiCanvas::new(&painter, &mut self.texture));
        if let Some(pointer) = response.hover_pos().filter(|_| !response.dragged()) {
            let at = projection.position(vector(pointer - area.min));
            let actor =
                scene.actor_near(at, 8.0 / projection.zoom).and_then(|it| timeline.sim().view(it));
            let name = actor.map(|actor| actor.name().to_string());
            if let Some(name) = &name {
                ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
                response.clone().on_hover_text_at_pointer(printable(name));
            }
            if response.clicked() {
                timeline.interest.selected = name;
            }
        }
        area
    }

    fn aim(&mut self, size: Vec2, timeline: &Timeline) -> Projection {
        let sim = timeline.sim();
        let whole = Projection::fitting(Viewport::whole(sim.level().map()), size - 2.0 * MARGIN);
        let whole = Projection { size, zoom: whole.zoom.min(NEAREST_FIT), ..whole };
        let selected = timeline.interest.selected.as_ref().and_then(|name| sim.actor(name));
        let subject = selected.or_else(|| self.camera.subject(sim)).map(|actor| {
            timeline.share().map_or(actor.pose(), |share| actor.smooth_pose(share)).at
        });
        let projection = Projection {
            size,
            ..self.projection.unwrap_or_else(|| match subject {
                Some(centre) if whole.zoom < LEGIBLE => {
                    self.framing = Framing::Following;
                    Projection { centre, zoom: CLOSE_UP, size }
                }
                _ => whole,
            })
        };
        match (self.framing, subject) {
            (Framing::Whole, _) => whole,
            (Framing::Following, Some(at)) => projection.following(at),
            _ => projection,
        }
    }

    fn handle(&mut self, mut projection: Projection, ui: &Ui, response: &Response) -> Projection {
        if response.drag_delta() != egui::Vec2::ZERO {
            projection.centre -= vector(response.drag_delta()) / projection.zoom;
            self.framing = Framing::Free;
        }
        let factor =
            ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 400.0).exp2());
        if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
            projection = projection.zoomed(factor, vector(pointer - response.rect.min));
            if self.framing == Framing::Whole {
                self.framing = Framing::Free;
            }
        }
        projection
    }
}

fn vector(vector: egui::Vec2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

/// The present, with what the timeline knows of the past, the future and the run before a save.
fn scene(timeline: &mut Timeline, viewport: Viewport) -> Scene {
    let (sim, share) = (timeline.sim(), timeline.share());
    let (mut scene, catalog) =
        (Scene::for_picture(sim.world(), viewport, share), sim.level().catalog());
    for way in timeline.former_paths() {
        scene.ghosts.extend(way.at.map(|at| (at, color(&way, catalog))));
        scene.paths.extend(paths(way, [PathKind::Former; 2], catalog));
    }
    scene.paths.extend(
        timeline.paths().flat_map(|way| paths(way, [PathKind::Past, PathKind::Future], catalog)),
    );
    scene.paths.sort_by_key(|path| path.kind);
    let selected = timeline.interest.selected.as_ref().and_then(|name| sim.actor(name));
    if let Some(actor) = selected.map(|actor| actor.entity()) {
        scene.select(timeline.sim_mut(), actor, share);
    }
    scene
}

fn paths(
    way: ActorPath,
    [behind, ahead]: [PathKind; 2],
    catalog: &Catalog,
) -> impl Iterator<Item = Path> + use<> {
    let (color, on_grid) = (color(&way, catalog), way.on_grid);
    let path = move |kind| move |points| Path { color, kind, on_grid, points };
    way.behind.into_iter().map(path(behind)).chain(way.ahead.into_iter().map(path(ahead)))
}

/// Grey, if the latest save has done away with its behaviour.
fn color(way: &ActorPath, catalog: &Catalog) -> Color {
    let appearance = Appearance::of_behaviour(way.behaviour, catalog);
    appearance.map_or(Color([150; 3]), |appearance| appearance.color)
}
