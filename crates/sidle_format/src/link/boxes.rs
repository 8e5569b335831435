//! Refuses what a `Box` can't do, where that depends on more than the word itself.

use super::{Behaviour, Faults};
use crate::{Action, Heading, Move, Node, Place, Turn, Value};

pub(super) fn check(behaviour: &Behaviour, faults: &mut Faults) {
    if !behaviour.body.motor().is_side_on() {
        return;
    }
    let mut refuse = |place: &Place, message: &str, hint: &str| {
        faults.add(|| place.error(message).hint(hint));
    };
    const NO_TAIL: &str = "a `Box` can't have a tail";
    const FOLLOWERS: &str = "for a chain, spawn `Upright`s that `Attach` to their `Parent`";
    if behaviour.tail != Value::default() {
        refuse(&behaviour.place.field("tail"), NO_TAIL, FOLLOWERS);
    }
    let may_fall = !behaviour.body.always_floats();
    for (node, place) in behaviour.nodes() {
        match node {
            Node::Action(Action::Grow(_)) => refuse(&place, NO_TAIL, FOLLOWERS),
            Node::Action(Action::Turn(Turn::Left | Turn::Right))
                if behaviour.body.always_falls() =>
            {
                refuse(&place, "a `Box` that falls faces only East or West", "use `Turn(Back)`")
            }
            Node::Move(Move::Velocity { turn_rate: Some(_), .. })
                if behaviour.body.always_falls() =>
            {
                refuse(
                    &place.field("turn_rate"),
                    "a `Box` that falls goes only East or West, and so has no `turn_rate`",
                    "leave it out; to turn round slowly, use `Force`",
                )
            }
            Node::Move(Move::Force { heading, .. }) if may_fall && heading.finds_a_way() => refuse(
                &place.field("heading"),
                "a `Box` can't time its jumps under `Force`, as `Path` and `Flee` need",
                "use `Velocity`, or the heading `Toward` or `Away`",
            ),
            Node::Heading(Heading::Rotate(inner, _)) if may_fall && inner.finds_a_way() => refuse(
                &place,
                "a `Box` can't keep to a `Path` or a `Flee` that is turned",
                "use `Toward` or `Away` here",
            ),
            Node::Heading(Heading::Blend(parts))
                if may_fall && parts.iter().any(|(_, part)| part.finds_a_way()) =>
            {
                refuse(
                    &place,
                    "a `Box` can't keep to a `Path` or a `Flee` that is blended",
                    "choose between headings with `If`",
                )
            }
            _ => {}
        }
    }
}
