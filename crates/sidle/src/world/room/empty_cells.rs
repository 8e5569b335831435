//! How many empty cells each row has, so that one can be drawn from a nearly full map without a look at all of it.

use glam::IVec2;
use sidle_format::Stream;

pub(super) struct EmptyCellCounts {
    corners: (IVec2, IVec2),
    /// `None` for a row that must be counted again.
    rows: Vec<Option<usize>>,
}

impl EmptyCellCounts {
    pub fn new(corners: (IVec2, IVec2)) -> Self {
        Self { corners, rows: vec![None; (corners.1.y - corners.0.y + 1) as usize] }
    }

    pub fn reconsider(&mut self, cell: IVec2) {
        if let Some(row) = self.rows.get_mut((cell.y - self.corners.0.y) as usize) {
            *row = None;
        }
    }

    /// Each is as likely as the next.
    pub fn draw(&mut self, stream: &mut Stream, is_empty: impl Fn(IVec2) -> bool) -> Option<IVec2> {
        let ((first, last), is_empty) = (self.corners, &is_empty);
        let empty =
            |y| (first.x..last.x + 1).map(move |x| IVec2::new(x, y)).filter(|&cell| is_empty(cell));
        let counts = self.rows.iter_mut().zip(first.y..);
        let mut drawn =
            stream.below(counts.map(|(row, y)| *row.get_or_insert_with(|| empty(y).count())).sum());
        for (&count, y) in self.rows.iter().flatten().zip(first.y..) {
            match drawn.checked_sub(count) {
                Some(later) => drawn = later,
                None => return empty(y).nth(drawn),
            }
        }
        None
    }
}
