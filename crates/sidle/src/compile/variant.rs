//! A behaviour together with one set of values for its params.

use rustc_hash::{FxBuildHasher, FxHashMap};
use sidle_format::{
    Access, Behaviour, BehaviourId, Body, Catalog, Level, Move, Node, Number, Param, Range, Value,
    Varies,
};
use smallvec::SmallVec;

use super::giving_way;
use crate::model::{BoxShape, Form, ModeId, Physique};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct VariantId(pub u32);

impl VariantId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Variant {
    pub behaviour: BehaviourId,
    pub params: SmallVec<[Number; 2]>,
    /// Each of its actors has a copy of the params, which may come to differ.
    pub private: bool,
    /// A host or a `Spawn` has given them values, so that even those that no rule writes may differ.
    pub is_given: bool,
    /// What its actors do depends on their blackboards.
    pub remembers: bool,
    /// Some of its modes give way, so its actors keep journeys.
    pub gives_way: bool,
    /// For any of those reasons, or because someone else asks about their clocks.
    pub has_blackboard: bool,
    /// It starts with its step due, so that it moves on the first tick of a turn and others answer.
    pub leads: bool,
    /// For each state, the mode of its first stage.
    pub first_modes: SmallVec<[ModeId; 4]>,
}

impl Variant {
    /// Whether an actor's value of the param in this place can differ from the variant's.
    pub fn can_differ(&self, param: usize, behaviour: &Behaviour) -> bool {
        self.is_given || behaviour.uses.written_params.contains(&param)
    }

    /// Whether a number can be different in play from what it is at load.
    pub fn varies(&self, value: &Value, behaviour: &Behaviour) -> bool {
        let differs = |node: Node| matches!(node.param(), Some(Param::Own(it)) if self.can_differ(it, behaviour));
        value.varies() > Varies::WithOwnParams || Node::Value(value, Range::Any).any(&differs)
    }
}

/// Every variant, then which one each template has, then the two of each behaviour.
pub(super) fn gather(level: &Level) -> (Vec<Variant>, Vec<VariantId>, Vec<[VariantId; 2]>) {
    let catalog = level.catalog();
    let any_gives_way = giving_way::is_needed(catalog);
    let most = level.templates().len() + 2 * catalog.behaviours().len();
    let mut variants = Vec::with_capacity(most);
    let mut known = FxHashMap::with_capacity_and_hasher(most, FxBuildHasher);
    let mut variant = |id: BehaviourId, params: Vec<Number>, is_given: bool| {
        let (behaviour, private) =
            (&catalog[id], is_given || !catalog[id].uses.written_params.is_empty());
        *known.entry((id, SmallVec::from_slice(&params), is_given)).or_insert_with_key(
            |(_, params, _)| {
                let mut moves = behaviour
                    .states
                    .iter()
                    .flat_map(|state| &state.stages)
                    .map(|stage| &stage.movement);
                let keeps_course = behaviour.body.motor().turns_freely()
                    && moves.any(|movement| movement.face().is_some());
                // A box keeps the course that it floats on, and the plan of a jump.
                let steers_in_air = behaviour.body.motor().is_side_on()
                    && (!behaviour.body.always_falls() || behaviour.finds_ways());
                let remembers = behaviour.uses.memory || keeps_course || steers_in_air;
                let gives_way = any_gives_way && behaviour.moves().any(giving_way::is_on_path);
                variants.push(Variant {
                    behaviour: id,
                    params: params.clone(),
                    private,
                    is_given,
                    remembers,
                    gives_way,
                    has_blackboard: remembers || gives_way || private || behaviour.observed.clocks,
                    leads: level.turn_ticks().is_some() && follows_input(behaviour),
                    first_modes: SmallVec::new(),
                });
                VariantId(variants.len() as u32 - 1)
            },
        )
    };
    let of_template = level
        .templates()
        .iter()
        .map(|template| variant(template.behaviour.id, template.param_values(catalog), false))
        .collect();
    let defaults =
        |behaviour: &Behaviour| behaviour.params.iter().map(|param| param.value).collect();
    // Old snapshots name variants by number, and know of no given one for a behaviour that writes params.
    for (id, behaviour) in catalog.behaviours() {
        variant(id, defaults(behaviour), false);
        variant(id, defaults(behaviour), behaviour.uses.written_params.is_empty());
    }
    let of_behaviour = catalog
        .behaviours()
        .map(|(id, it)| [false, true].map(|is_given| variant(id, defaults(it), is_given)))
        .collect();
    (variants, of_template, of_behaviour)
}

fn follows_input(behaviour: &Behaviour) -> bool {
    let mut headings = behaviour.moves().filter_map(Move::heading);
    headings.any(|heading| heading.effects().reads(Access::INPUT))
}

/// The shared params that any behaviour's body or `climb` reads.
pub(super) fn shaping_params(catalog: &Catalog) -> Vec<Param> {
    let is_read = |&param: &Param| {
        catalog.behaviours().any(|(_, it)| {
            it.climb.reads_param(param)
                || Node::Body(&it.body).any(&|node| node.param() == Some(param))
        })
    };
    (0..catalog.shared().len()).map(Param::Shared).filter(is_read).collect()
}

/// What a behaviour's body is made of, unless it is a `Cell`.
pub(crate) fn physique(
    behaviour: &Behaviour,
    mut number: impl FnMut(&Value) -> Number,
) -> Option<Physique> {
    let (form, drag, [radius, mass, friction, bounce, gravity]) = match &behaviour.body {
        Body::Cell { .. } => return None,
        Body::Box { width, gravity, .. } => {
            let [width, gravity, climb] =
                [width, gravity, &behaviour.climb].map(|value| number(value).to_f32());
            return Some(Physique::of_box(width, gravity, climb));
        }
        Body::Upright { radius, mass, friction, bounce, gravity } => {
            (Form::Upright, 0.0, [radius, mass, friction, bounce, gravity])
        }
        Body::Ball { radius, mass, friction, bounce, drag, gravity } => {
            (Form::Ball, number(drag).to_f32(), [radius, mass, friction, bounce, gravity])
        }
    };
    let [radius, mass, friction, bounce, gravity, climb] =
        [radius, mass, friction, bounce, gravity, &behaviour.climb]
            .map(|value| number(value).to_f32());
    Some(Physique { form, radius, mass, friction, bounce, drag, gravity, climb })
}

/// The rest of what a `Box` is made of.
pub(crate) fn box_shape(
    behaviour: &Behaviour,
    mut number: impl FnMut(&Value) -> Number,
) -> Option<BoxShape> {
    let &Body::Box { ref width, ref height, ref max_fall, ref jump, ladders, one_way, gravity: _ } =
        &behaviour.body
    else {
        return None;
    };
    let [width, height, max_fall, jump] =
        [width, height, max_fall, jump].map(|value| number(value).to_f32());
    Some(BoxShape { size: glam::Vec2::new(width, height), max_fall, jump, ladders, one_way })
}
