//! A level's behaviours, compiled to tables.
//!
//! Invariant: nothing here but the map changes in play, and ids stay good when a host loads more behaviours.

mod avoidance;
mod boxes;
mod calls;
mod flight;
mod gait;
mod giving_way;
mod ground;
mod limits;
mod mode;
pub(crate) mod palette;
mod reflex;
pub(crate) mod registry;
mod relations;
mod timers;
mod variant;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use sidle_format::{
    Access, ActorName, Behaviour, BehaviourId, Catalog, Ends, Level, Map, Number, Param, Rule,
    Stage, Start, State, StateId, StemId, TagSet, Template, Value,
};

use self::calls::CallPlan;
use self::ground::GroundSpeeds;
use self::palette::{Occupant, Palette};
use self::registry::RuntimeRegistry;
use self::relations::TagRelations;
use crate::model::{
    ActorId, Blackboard, Clock, Facts, GroundSpeed, ModeId, Rate, Run, Stride, TileEdits,
    note_ordinal,
};

pub(crate) use self::calls::{Args, Need, Occasion};
pub(crate) use self::flight::FlierKind;
pub(crate) use self::gait::{Gait, step_rate};
pub(crate) use self::ground::Surface;
pub(crate) use self::mode::Mode;
pub(crate) use self::reflex::Reaction;
pub(crate) use self::timers::Timer;
pub(crate) use self::variant::{Variant, VariantId, box_shape, physique};

/// The running level and its behaviours.
#[derive(Resource, Clone)]
pub struct Library {
    pub(crate) level: Level,
    /// The level's map as play has left it. It is a copy if play can change it.
    pub(crate) terrain: Arc<Map>,
    pub(crate) tables: Arc<Tables>,
    pub(crate) registry: Arc<RuntimeRegistry>,
}

pub(crate) struct Tables {
    pub modes: Vec<Mode>,
    /// For each mode, and for each of the ground's speeds.
    gaits: Vec<Gait>,
    ground: GroundSpeeds,
    pub variants: Vec<Variant>,
    of_template: Vec<VariantId>,
    /// For each behaviour, the variant with its default params and the one whose actors have their own.
    of_behaviour: Vec<[VariantId; 2]>,
    /// For each behaviour.
    stems: Vec<StemId>,
    pub palette: Palette,
    pub segment: Occupant,
    /// For each kind of tile that has tags.
    pub tiles: Vec<Option<Occupant>>,
    pub relations: TagRelations,
    pub calls: CallPlan,
    /// The tags of the host's own entities that this was compiled for.
    pub guests: TagSet,
    /// Whether the level gives any actor its own meaning of `Player`.
    pub other_players: bool,
    /// The tags of the bodies that can stop some Cell actor.
    pub step_blockers: TagSet,
    /// Whether any formula asks for another actor's speed or params.
    pub has_profiles: bool,
    /// For each behaviour, those of its params that are asked for: the place of each among
    /// [`Catalog::asked_params`], and among its own.
    pub asked_params: Vec<Vec<(usize, usize)>>,
    /// The shared params that some body depends on.
    pub shaping_params: Vec<Param>,
    /// Whether any mode [samples](Mode::samples).
    pub samples: bool,
    /// The tags whose touches some actor counts.
    pub counted: TagSet,
    /// The tags of Cell actors that stand still.
    pub standing: TagSet,
    /// The tags of [obstacles](Mode::is_obstacle).
    pub obstacles: TagSet,
    /// Whether any behaviour is a box.
    pub has_boxes: bool,
    /// The tags of the [fixtures](Mode::is_fixture) that some box plans round.
    pub fixtures: TagSet,
    /// The tags of the boxes that may carry on where a floor ends.
    pub platforms: TagSet,
    /// Whether any mode [gives way](Mode::gives_way).
    pub gives_way: bool,
    /// Whether anything asks `AtEdge`.
    pub notices_edge: bool,
    /// Whether any move is an `Attach`.
    pub attaches: bool,
    /// Whether any behaviour is off the grid.
    pub has_bodies: bool,
    /// Whether any Cell actor covers more than one cell.
    pub has_big: bool,
    /// The facts that make some mode read its rules, and those that make one turn by reflex.
    pub consult_on: Facts,
    pub turn_on: Facts,
    /// The longest of the modes' [ranges](Mode::alert_range).
    pub alert_range: Option<f32>,
    pub fliers: Vec<FlierKind>,
    /// How many names of states have a `limit`.
    pub quotas: usize,
    placed: OnceLock<FxHashMap<ActorName, ActorId>>,
    /// For each stem, the highest ordinal that the level places.
    pub ordinals: Vec<u32>,
}

impl Library {
    /// `guests` are the tags of the host's own entities.
    pub(crate) fn compile(level: Level, guests: TagSet, registry: Arc<RuntimeRegistry>) -> Self {
        let (mut variants, of_template, of_behaviour) = variant::gather(&level);
        let (mut palette, relations) =
            (Palette::of(level.map()), TagRelations::of(level.catalog(), guests));
        let tiles = level
            .map()
            .kinds()
            .iter()
            .map(|tile| (tile.tags != TagSet::NONE).then(|| palette.stamp(tile.tags)))
            .collect();
        let segment = palette.stamp(TagSet::TAIL);
        let (moves, mut modes) =
            (mode::Moves::of(level.catalog()), Vec::with_capacity(variants.len()));
        // The modes of the first variant of each kind, which the others copy.
        let mut models = FxHashMap::<_, Range<usize>>::default();
        for (variant, id) in variants.iter_mut().zip((0..).map(VariantId)) {
            let (kind, first) = ((variant.behaviour, variant.is_given), modes.len());
            if let Some(model) = models.get(&kind) {
                mode::copy(id, variant, model.clone(), &level, &mut modes);
            } else {
                mode::compile(id, variant, &level, &relations, &moves, &mut palette, &mut modes);
                models.insert(kind, first..modes.len());
            }
        }
        // Only now are all the stamps known.
        for mode in modes.iter_mut().filter(|mode| mode.slides) {
            mode.routine = palette.routine(!level.map().wraps(), |tags| {
                tags.meets(mode.blocked_by) && !tags.meets(mode.partners | mode.pushes)
            });
        }
        let blockers: TagSet = modes.iter().map(|mode| mode.blocked_by).collect();
        for mode in &mut modes {
            mode.is_solid = mode.has_tail
                || mode.stamp.tags.meets(blockers)
                || mode.blocked_by.meets(relations.bodies);
        }
        let alert_range = reflex::limit_ranges(&mut modes);
        let quotas = limits::assign(level.catalog(), &mut modes);
        let obstacles = avoidance::assign_detours(&mut modes);
        let fliers = flight::assign(&mut modes, &relations);
        let wakers = |wanted: fn(Reaction) -> bool| {
            (models.values().flat_map(|model| &modes[model.clone()]))
                .fold(Facts::NONE, |all, mode| all | reflex::wakers(&mode.reactions, wanted))
        };
        let mut ordinals = Vec::new();
        level.starts().iter().for_each(|start| note_ordinal(&mut ordinals, start.name));
        let stem = |(_, it): (_, &Behaviour)| {
            level.catalog().actor_named(&it.name).unwrap_or_default().stem
        };
        let catalog = level.catalog();
        let asked_of = |(_, behaviour): (_, &Behaviour)| {
            let asked = catalog.asked_params().enumerate();
            asked.filter_map(|(asked, name)| Some((asked, behaviour.param_named(name)?))).collect()
        };
        let ground = GroundSpeeds::of(level.map());
        let tables = Tables {
            has_profiles: catalog.asks_speeds() || catalog.asked_params().len() > 0,
            asked_params: catalog.behaviours().map(asked_of).collect(),
            shaping_params: variant::shaping_params(catalog),
            samples: modes.iter().any(|mode| mode.samples),
            counted: catalog.behaviours().map(|(_, it)| it.counted_touches()).collect(),
            stems: catalog.behaviours().map(stem).collect(),
            consult_on: wakers(|reaction| reaction == Reaction::CONSULT)
                | Facts::ALWAYS_REACTS.when(modes.iter().any(|mode| mode.keeps_clocks))
                | Facts::NEAR.when(alert_range.is_some()),
            alert_range,
            turn_on: wakers(|reaction| reaction.eighths() != 0),
            other_players: level.templates().iter().any(|template| template.player.is_some()),
            notices_edge: modes.iter().any(|mode| mode.notices_edge),
            attaches: modes.iter().any(|mode| mode.movement.attachment().is_some()),
            gives_way: modes.iter().any(|mode| mode.gives_way),
            has_bodies: modes.iter().any(|mode| !mode.motor.occupies_cells()),
            has_big: modes.iter().any(|mode| mode.size > 1),
            standing: (modes.iter().filter(|mode| mode.stands_in_cells()))
                .map(|mode| mode.stamp.tags)
                .collect(),
            step_blockers: (modes.iter().filter(|mode| mode.meets_bodies))
                .map(|mode| mode.blocked_by & relations.bodies)
                .collect(),
            gaits: gait::table(&modes, &variants, &ground.speeds, level.tick_rate()),
            ground,
            has_boxes: modes.iter().any(|mode| mode.motor.is_side_on()),
            fixtures: boxes::fixtures(catalog, &modes),
            platforms: boxes::platforms(catalog),
            calls: CallPlan::of(catalog, &modes, &registry),
            obstacles,
            fliers,
            quotas,
            relations,
            guests,
            placed: OnceLock::new(),
            ordinals,
            modes,
            variants,
            of_template,
            of_behaviour,
            palette,
            segment,
            tiles,
        };
        Self { terrain: Arc::clone(level.map()), level, tables: Arc::new(tables), registry }
    }

    /// The level, as it was loaded.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Its behaviours and names.
    pub fn catalog(&self) -> &Catalog {
        self.level.catalog()
    }

    /// Its ground, as `SetTile` has left it.
    #[inline]
    pub fn map(&self) -> &Map {
        &self.terrain
    }

    /// The same, to keep. While it is kept, the next `SetTile` has to copy the map.
    pub fn shared_map(&self) -> &Arc<Map> {
        &self.terrain
    }

    /// On the level's own map, which is never written to.
    pub(crate) fn untouched(&self) -> Self {
        let Self { level, tables, registry, terrain: _ } = self;
        Self {
            terrain: Arc::clone(level.map()),
            level: level.clone(),
            tables: Arc::clone(tables),
            registry: Arc::clone(registry),
        }
    }

    /// On the level's map with these changes.
    pub(crate) fn with_tiles(&self, tiles: &TileEdits) -> Self {
        let mut library = self.untouched();
        // Copied now, so that no tick has to.
        if !tiles.is_empty() || self.catalog().effects().writes(Access::TILES) {
            let map = Arc::make_mut(&mut library.terrain);
            tiles.iter().for_each(|(&index, &kind)| map.set_kind(index as usize, kind));
        }
        library
    }

    /// How long a tick lasts.
    pub fn tick_seconds(&self) -> f32 {
        1.0 / self.level.tick_rate() as f32
    }

    /// Whether a diagonal step takes √2 times as long. Between turns there is no room for the difference.
    #[inline]
    pub(crate) fn times_diagonals(&self) -> bool {
        self.level.turn_ticks().is_none()
    }

    #[inline]
    pub(crate) fn mode(&self, mode: ModeId) -> &Mode {
        &self.tables.modes[mode.index()]
    }

    /// The speed of the tile in a cell.
    #[inline]
    pub(crate) fn ground_speed(&self, cell: IVec2) -> GroundSpeed {
        let kind = self.map().index(cell).map(|index| self.map().cells()[index]);
        kind.map_or(GroundSpeed(0), |kind| self.tables.ground.of_kinds[usize::from(kind)])
    }

    /// How each mode steps on some ground, if that is tabled.
    #[inline(always)]
    pub(crate) fn gaits<'a>(&'a self) -> impl Fn(ModeId, GroundSpeed) -> Option<&'a Gait> + Copy {
        let (gaits, speeds) = (&self.tables.gaits[..], self.tables.ground.speeds.len());
        move |mode, GroundSpeed(ground)| {
            (usize::from(ground) < speeds)
                .then(|| &gaits[mode.index() * speeds + usize::from(ground)])
        }
    }

    /// The rate of its [gait](Self::gaits).
    #[inline]
    pub(crate) fn rate(&self, mode: ModeId, ground: GroundSpeed) -> Option<Rate> {
        self.gaits()(mode, ground).map(|gait| gait.rate)
    }

    /// Ends a Cell actor's sleep, so that Decide looks afresh at its mode and at its ground.
    #[inline]
    pub(crate) fn wake(
        &self,
        mode: ModeId,
        stride: &mut Stride,
        clock: &mut Clock,
        facts: &mut Facts,
    ) {
        let rate = self.rate(mode, std::mem::take(&mut stride.ground));
        *clock = clock.woken(rate.unwrap_or(Rate::ZERO), *facts);
        *facts = facts.without(Facts::ASLEEP | Facts::ALWAYS_STEPS);
    }

    /// Those of a behaviour with its default params.
    #[inline]
    pub(crate) fn modes_of(&self, behaviour: BehaviourId) -> &[Mode] {
        let variant = &self.tables.variants[self.variant_of_spawn(behaviour, false).index()];
        let count: usize = self.catalog()[behaviour].states.iter().map(|it| it.stages.len()).sum();
        &self.tables.modes[variant.first_modes[0].index()..][..count]
    }

    #[inline]
    pub(crate) fn variant(&self, mode: &Mode) -> &Variant {
        &self.tables.variants[mode.variant.index()]
    }

    #[inline]
    pub(crate) fn behaviour(&self, mode: &Mode) -> &Behaviour {
        &self.catalog()[mode.behaviour]
    }

    #[inline]
    pub(crate) fn state(&self, mode: &Mode) -> &State {
        &self.behaviour(mode).states[mode.state.index()]
    }

    /// The behaviour's rules, then the state's.
    #[inline]
    pub(crate) fn rules<'a>(&'a self, mode: &Mode) -> impl Iterator<Item = &'a Rule> + use<'a> {
        self.behaviour(mode).rules.iter().chain(&self.state(mode).rules)
    }

    #[inline]
    pub(crate) fn stage(&self, mode: &Mode) -> &Stage {
        &self.state(mode).stages[mode.stage as usize]
    }

    pub(crate) fn mode_id(&self, variant: VariantId, state: StateId, stage: usize) -> ModeId {
        ModeId::new(
            self.tables.variants[variant.index()].first_modes[state.index()].index() + stage,
        )
    }

    /// What the level says of an actor, unless it was spawned.
    #[inline]
    pub(crate) fn start(&self, id: ActorId) -> Option<(&Start, &Template)> {
        let start = self.level.starts().get(id.index())?;
        Some((start, &self.level.templates()[start.template.index()]))
    }

    /// The present point of an actor's route.
    pub(crate) fn waypoint(&self, id: ActorId, blackboard: Option<&Blackboard>) -> Option<Vec2> {
        let (points, ends) = self.route_shape(id, blackboard);
        let index = ends.point_of(blackboard.map_or(0, |kept| kept.waypoint), points);
        match self.start(id) {
            Some((_, template)) => template.route.get(index).map(|at| at.to_vec2()),
            None => blackboard?.route.get(index).copied(),
        }
    }

    pub(crate) fn route(&self, id: ActorId, blackboard: Option<&Blackboard>) -> Vec<Vec2> {
        match self.start(id) {
            Some((_, template)) => template.route.iter().map(|point| point.to_vec2()).collect(),
            None => blackboard.map_or_else(Vec::new, |kept| kept.route.to_vec()),
        }
    }

    /// The present value of a shared param.
    pub(crate) fn shared(&self, run: &Run, name: &str) -> Option<Number> {
        let params = self.catalog().shared();
        let index = params.iter().position(|param| &*param.name == name)?;
        Some(*run.shared.get(index).unwrap_or(&params[index].value))
    }

    /// How many points an actor's route has, and what it does at the last.
    pub(crate) fn route_shape(
        &self,
        id: ActorId,
        blackboard: Option<&Blackboard>,
    ) -> (usize, Ends) {
        match (self.start(id), blackboard) {
            (Some((_, template)), _) => (template.route.len(), template.ends),
            (None, Some(Blackboard { route, birth: Some(birth), .. })) => (route.len(), birth.ends),
            (None, _) => (0, Ends::Loop),
        }
    }

    /// The stem of the names that a behaviour's spawns get.
    pub(crate) fn stem_of(&self, behaviour: BehaviourId) -> StemId {
        self.tables.stems[behaviour.index()]
    }

    pub(crate) fn variant_of_start(&self, start: &Start) -> VariantId {
        self.tables.of_template[start.template.index()]
    }

    pub(crate) fn variant_of_spawn(&self, behaviour: BehaviourId, own_params: bool) -> VariantId {
        self.tables.of_behaviour[behaviour.index()][usize::from(own_params)]
    }

    pub(crate) fn placed(&self, name: ActorName) -> Option<ActorId> {
        let by_name = || {
            self.level
                .starts()
                .iter()
                .zip(0..)
                .map(|(start, id)| (start.name, ActorId(id)))
                .collect()
        };
        self.tables.placed.get_or_init(by_name).get(&name).copied()
    }

    /// Every tag that an actor or a segment may have.
    pub(crate) fn actor_tags(&self) -> TagSet {
        self.tables.modes.iter().map(|mode| mode.stamp.tags).collect::<TagSet>() | TagSet::TAIL
    }

    /// A number that needs no reading of the world: params give it, or it has been sampled.
    #[inline]
    pub(crate) fn number(
        &self,
        value: &Value,
        mode: &Mode,
        blackboard: Option<&Blackboard>,
        shared: &[Number],
    ) -> Number {
        let own = blackboard.map_or(&[][..], |blackboard| &blackboard.params);
        let sampled =
            value.formula().and_then(|it| Some(it.range.hold(blackboard?.sample(it.sample?)?)));
        sampled.unwrap_or_else(|| value.get(self.params(mode, own), shared))
    }

    /// The same for a `Step`'s `speed` or `every`. `None` while its formula's target is missing.
    #[inline]
    pub(crate) fn pace(
        &self,
        value: &Value,
        mode: &Mode,
        blackboard: Option<&Blackboard>,
        shared: &[Number],
    ) -> Option<Number> {
        match value.formula().and_then(|formula| formula.sample) {
            Some(place) => blackboard?.sample(place),
            None => Some(self.number(value, mode, blackboard, shared)),
        }
    }

    /// An actor's own params: those in its blackboard, or else its variant's.
    #[inline]
    pub(crate) fn params<'a>(&'a self, mode: &Mode, own: &'a [Number]) -> &'a [Number] {
        if own.is_empty() { &self.variant(mode).params } else { own }
    }
}
