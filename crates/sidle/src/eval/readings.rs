//! The values that a condition reads, for a message about why it holds or doesn't.

use sidle_format::{Access, Condition, Node, Number, Quantity, Variable, Varies};

use super::Batch;
use crate::model::{Elapsed, Footing, Location, RowMask};

/// To three decimal places.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1000.0).round() / 1000.0 + 0.0
}

impl Batch<'_, '_, '_, '_> {
    /// A phrase for each, about the first row.
    pub fn readings(&mut self, condition: &Condition) -> Vec<String> {
        let mut phrases = Vec::new();
        self.read_parts(Node::Condition(condition), true, &mut phrases);
        phrases
    }

    fn read_parts(&mut self, node: Node, is_whole: bool, phrases: &mut Vec<String>) {
        let known = phrases.len();
        let phrase = self.reading(node);
        let is_read = phrase.is_some();
        phrases.extend(phrase.filter(|phrase| !phrases.contains(phrase)));
        let mut has_conditions = false;
        if !matches!(node, Node::Target(_)) {
            node.for_each_child(|_, child| {
                has_conditions |= matches!(child, Node::Condition(_));
                self.read_parts(child, false, phrases);
            });
        }
        // Reading a draw again would give another answer.
        if let Node::Condition(part) = node
            && !(is_whole || is_read || has_conditions || node.effects().reads(Access::DRAWS))
        {
            let verb =
                if self.holds(part, RowMask::FIRST).is_empty() { "doesn't hold" } else { "holds" };
            phrases.insert(known, format!("`{node}` {verb}"));
        }
    }

    fn reading(&self, node: Node) -> Option<String> {
        let library = self.world.library;
        let state = &library.state(self.mode).name;
        let Elapsed { ticks, steps, .. } = self.spent(0);
        Some(match node {
            // Reading a draw again would give another answer.
            Node::Value(..) | Node::Target(_) | Node::Variable(_)
                if node.effects().reads(Access::DRAWS) =>
            {
                return None;
            }
            Node::Value(value, _) if value.varies() > Varies::Never => {
                match self.try_number(0, value) {
                    Some(number) => format!("{node} is {number}"),
                    None => format!("{node} has a missing target"),
                }
            }
            Node::Variable(Variable::Draw(_)) => return None,
            Node::Variable(variable) => {
                let mut value = [0.0];
                let is_there = self.read(variable, RowMask::FIRST, &mut value).is_empty();
                let value = Number::from_f64(value[0]).filter(|_| is_there)?;
                format!("`{node}` is {value}")
            }
            Node::Quantity(Quantity::Count(tag)) => {
                format!("`{node}` is {}", self.world.roster.count(tag.id))
            }
            Node::Condition(Condition::Cleared(tag)) => {
                format!("`Count({:?})` is {}", tag.text, self.world.roster.count(tag.id))
            }
            Node::Target(target) => match self.locate(0, target) {
                Some(Location { at, .. }) => {
                    let distance = rounded(self.short_way(0, at).distance(self.pose(0).at));
                    format!(
                        "`{node}` is at ({}, {}), {distance} away",
                        rounded(at.x),
                        rounded(at.y)
                    )
                }
                None => format!("`{node}` is missing"),
            },
            Node::Condition(Condition::After(_) | Condition::Every(_)) => {
                format!(
                    "it has been in {state:?} for {} s",
                    rounded(ticks as f32 * library.tick_seconds())
                )
            }
            Node::Condition(Condition::Steps(_)) => {
                format!("its steps in {state:?} come to {steps}")
            }
            Node::Condition(Condition::InState(_)) => format!("its state is {state:?}"),
            Node::Condition(Condition::Grounded | Condition::Ledge)
                if self.mode.motor.is_side_on() =>
            {
                match self.footing(0) {
                    Footing::Air => "it is in the air",
                    Footing::Ground => "it stands on a tile",
                    Footing::Actor => "it stands on an actor",
                    Footing::Ladder => "it is on a ladder",
                }
                .into()
            }
            Node::Condition(Condition::Grounded) => {
                format!("its feet are at a height of {}", rounded(self.pose(0).height))
            }
            Node::Condition(Condition::AtEdge) => {
                let at = self.pose(0).at;
                format!("it is at ({}, {})", rounded(at.x), rounded(at.y))
            }
            Node::Condition(Condition::TailTouches(_)) => {
                let tail = self.world.queries.tails.get(self.rows.entities[0]);
                format!("its tail's length is {}", tail.map_or(0, |(.., tail)| tail.segments.len()))
            }
            Node::Condition(Condition::OnTile(_)) => {
                let tags = library.map().tile(self.cell(0))?.tags;
                format!(
                    "its tile's tags are {:?}",
                    Vec::from_iter(library.catalog().tag_names(tags))
                )
            }
            _ => return None,
        })
    }
}
