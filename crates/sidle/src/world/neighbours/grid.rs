//! A uniform grid over a group's bounding box, with about two members to a bucket.

use glam::{UVec2, Vec2};

use crate::support::counting_sort::KeyRanges;
use crate::world::queries::Neighbour;

/// So few share one bucket that covers everything.
pub(super) const HANDFUL: usize = 16;
/// A look at more members or rows than this is left to the tree.
const MOST_MEMBERS: usize = 512;
const MOST_ROWS: u32 = 32;

#[derive(Default)]
pub(super) struct UniformGrid {
    corner: Vec2,
    /// Buckets to a cell; 0 if there is only one.
    scale: f32,
    last: UVec2,
    /// Where each bucket's members are, in reading order.
    spans: KeyRanges,
    unsorted: Vec<Neighbour>,
}

impl UniformGrid {
    /// Puts the members in the order of their buckets.
    pub fn sort(&mut self, members: &mut Vec<Neighbour>) {
        (self.scale, self.last) = (0.0, UVec2::ZERO);
        if members.len() <= HANDFUL {
            return self.spans.sort(1, members.iter().map(|_| (0, ())), |_, ()| {});
        }
        let (least, most) = (members.iter())
            .fold((Vec2::MAX, Vec2::MIN), |all, one| (all.0.min(one.at), all.1.max(one.at)));
        let (size, wanted) = (most - least, members.len() as f32 / 2.0);
        let side = (size.element_product() / wanted).sqrt().max(size.max_element() / wanted);
        if side.is_normal() {
            (self.corner, self.scale) = (least, 1.0 / side);
            self.last = (size * self.scale).as_uvec2();
        }
        self.unsorted.clone_from(members);
        let mut spans = std::mem::take(&mut self.spans);
        let keyed =
            self.unsorted.iter().map(|member| (self.place(self.bucket(member.at)) as u32, member));
        spans.sort(self.place(self.last) + 1, keyed, |place, member| members[place] = *member);
        self.spans = spans;
    }

    /// In cells.
    pub fn side(&self) -> f32 {
        1.0 / self.scale
    }

    #[inline]
    fn bucket(&self, at: Vec2) -> UVec2 {
        ((at - self.corner) * self.scale).as_uvec2().min(self.last)
    }

    #[inline]
    fn place(&self, bucket: UVec2) -> usize {
        (bucket.y * (self.last.x + 1) + bucket.x) as usize
    }

    /// Visits at least all that are within range, unless those are too many, when it gives `None`.
    #[inline(always)]
    pub fn visit<'a>(
        &self,
        members: &'a [Neighbour],
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(&'a Neighbour),
    ) -> Option<()> {
        // A little further, so that rounding leaves nobody out.
        let reach = range * 1.001 + 1e-6 * (1.0 + centre.abs().max_element());
        let (first, last) = (self.bucket(centre - reach), self.bucket(centre + reach));
        let mut budget = (last.y.wrapping_sub(first.y) < MOST_ROWS).then_some(MOST_MEMBERS)?;
        for y in first.y..last.y + 1 {
            let (from, to) = (self.place(first.with_y(y)), self.place(last.with_y(y)) + 1);
            let row = members.get(self.spans.of(from..to))?;
            budget = budget.checked_sub(row.len())?;
            row.iter().for_each(&mut visit);
        }
        Some(())
    }
}
