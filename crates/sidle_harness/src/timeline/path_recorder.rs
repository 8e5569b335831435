//! A second engine, which runs a few seconds ahead of the present and notes where actors go.
//!
//! Invariant: while play goes forward it runs each tick once. Only a jump, an input or a new view
//! of a crowd sends it back.

use std::time::Instant;

use sidle::format::ActorName;
use sidle::{ActorView, Sim, Vec2};

use super::playthrough::Playthrough;
use super::tracks::Tracks;

/// With more than this in view, only players and the selected actor are followed.
const MOST_FOLLOWED: usize = 2000;
const MOST_PLAYERS: usize = 16;

/// What a viewer wants to know about.
#[derive(Clone, Debug, PartialEq)]
pub struct Interest {
    /// The top left and the bottom right of what is in view.
    pub area: [Vec2; 2],
    /// The name of the selected actor.
    pub selected: Option<String>,
    /// How many seconds of the past paths show.
    pub behind: f64,
    /// How many of the future.
    pub ahead: f64,
}

impl Default for Interest {
    fn default() -> Self {
        Self { area: [Vec2::MIN, Vec2::MAX], selected: None, behind: 4.0, ahead: 3.0 }
    }
}

impl Interest {
    /// The first tick that paths show, the present one and the last.
    pub(super) fn window(&self, playthrough: &Playthrough, seconds: f64) -> [u32; 3] {
        [seconds - self.behind, seconds, seconds + self.ahead]
            .map(|seconds| playthrough.ticks(seconds))
    }
}

#[derive(Default)]
pub(super) struct PathRecorder {
    sim: Option<Sim>,
    window: PathWindow,
    /// The inputs after this tick have changed.
    branched: Option<u32>,
}

#[derive(Default)]
struct PathWindow {
    tracks: Tracks,
    /// The ticks that the tracks are for.
    noted: std::ops::Range<u32>,
    /// In a crowd, where actors must be to be followed.
    area: Option<[Vec2; 2]>,
    selected: Option<String>,
    followed: Vec<ActorName>,
    /// The tick on which to look for newcomers.
    next_look: u32,
}

impl PathRecorder {
    pub fn tracks(&self) -> &Tracks {
        &self.window.tracks
    }

    pub fn branch(&mut self, now: u32) {
        self.branched = Some(self.branched.map_or(now, |earlier| earlier.min(now)));
    }

    /// Says whether it has covered the window around this moment by the deadline.
    pub fn work(
        &mut self,
        playthrough: &mut Playthrough,
        seconds: f64,
        wanted: &Interest,
        deadline: Instant,
    ) -> bool {
        if Instant::now() >= deadline {
            return false;
        }
        let (Some(sim), window) = (playthrough.engine_in(&mut self.sim), &mut self.window) else {
            return true;
        };
        let [first, _, last] =
            wanted.window(playthrough, seconds).map(|tick| playthrough.within(tick));
        if let Some(now) = self.branched.take() {
            window.tracks.forget_after(now);
            (window.noted.end, window.next_look) = (window.noted.end.min(now + 1), 0);
            if sim.run().tick() > now {
                playthrough.restore(sim, now);
            }
        }
        let is_crowd = sim.world().entities().len() as usize > MOST_FOLLOWED;
        let is_near = (window.noted.start..=window.noted.end).contains(&first);
        if !is_near || (is_crowd && !window.covers(wanted)) {
            *window = PathWindow::new(first, wanted, is_crowd);
            playthrough.approach(sim, first);
        } else if first - window.noted.start > 2 * (last - first) {
            window.noted.start = first - (last - first);
            window.tracks.forget_before(window.noted.start);
        }
        window.note(sim);
        playthrough.run(sim, last, deadline, |sim| window.note(sim))
    }
}

impl PathWindow {
    fn new(first: u32, wanted: &Interest, is_crowd: bool) -> Self {
        let [min, max] = wanted.area;
        let margin = (max / 8.0 - min / 8.0) + 4.0;
        let (area, selected) =
            (is_crowd.then_some([min - margin, max + margin]), wanted.selected.clone());
        Self { noted: first..first, area, selected, ..Self::default() }
    }

    /// Whether the view is still about where it was, and about as wide.
    fn covers(&self, wanted: &Interest) -> bool {
        let fits = |area: [Vec2; 2]| {
            let [slack, width] = [area, wanted.area].map(|[min, max]| max.x - min.x);
            wanted.area.iter().all(|&corner| holds(area, corner)) && slack <= 2.0 * width + 16.0
        };
        self.selected == wanted.selected && self.area.is_some_and(fits)
    }

    fn note(&mut self, sim: &Sim) {
        let tick = sim.run().tick();
        if tick < self.noted.end {
            return;
        }
        self.noted.end = tick + 1;
        if tick >= self.next_look {
            self.next_look = tick + 2 + sim.world().entities().len() / 1000;
            self.followed = self.choose(sim);
        }
        for actor in self.followed.iter().filter_map(|&key| ActorView::keyed(sim.world(), key)) {
            self.tracks.note(actor, tick);
        }
    }

    fn choose(&self, sim: &Sim) -> Vec<ActorName> {
        let is_wanted = |actor: &ActorView| {
            self.area.is_none_or(|area| holds(area, actor.pose().at))
                && actor.behaviour().can_move()
                && !actor.is_hidden()
        };
        let mut chosen: Vec<_> = sim.actors().filter(is_wanted).take(MOST_FOLLOWED + 1).collect();
        if chosen.len() > MOST_FOLLOWED {
            chosen = sim.actors().filter(ActorView::is_player).take(MOST_PLAYERS).collect();
        }
        chosen.extend(self.selected.as_ref().and_then(|name| sim.actor(name)));
        chosen.iter().map(ActorView::key).collect()
    }
}

fn holds([min, max]: [Vec2; 2], at: Vec2) -> bool {
    at.cmpge(min).all() && at.cmple(max).all()
}
