//! Puts the entries' actors on the map, in actor order.

use glam::{IVec2, Vec2};

use super::namer::Namer;
use super::{ActorEntries, Entry, Location, Origins};
use crate::level::footprint::Footprint;
use crate::level::rows::LegendCell;
use crate::level::scatter::{Scatter, scatter};
use crate::link::Faults;
use crate::{
    Catalog, Diagnostics, Editor, Map, Place, Point, Start, Stream, Template, cell_of, limits,
};

pub(in crate::level) struct Placed {
    pub templates: Vec<Template>,
    /// One for each template.
    pub footprints: Vec<Footprint>,
    pub starts: Vec<Start>,
    pub origins: Origins,
}

impl ActorEntries {
    pub fn place(
        self,
        map: &Map,
        legend_cells: &[LegendCell],
        seed: u64,
        catalog: &Catalog,
        faults: &mut Faults,
    ) -> Result<Placed, Diagnostics> {
        let footprints: Vec<_> =
            self.templates.iter().map(|template| Footprint::of(template, catalog)).collect();
        self.check_population(legend_cells, &footprints, faults);
        self.check_points(map, &footprints, faults);
        let mut namer = Namer::new(&self, catalog, faults);
        faults.check()?;

        let (mut starts, mut scatters, mut scattered) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |starts: &mut Vec<Start>, index: usize, at: Vec2| {
            let Entry { template, name, .. } = self.entries[index];
            starts.push(Start { at, template, name: namer.next(index, name) });
        };
        for (index, entry) in self.entries[..self.origins.before_legend()].iter().enumerate() {
            match &entry.location {
                Location::At(at) => add(&mut starts, index, at.to_vec2()),
                Location::Scattered { count, area } => {
                    let range = starts.len()..starts.len() + count;
                    range.clone().for_each(|_| add(&mut starts, index, Vec2::NAN));
                    let ordinal = starts.get(range.start).map_or(0, |first| first.name.ordinal);
                    let stream = Stream::new(!seed, catalog.stem(entry.name.stem), ordinal);
                    let corners = area.as_deref().map_or(map.corners(), |&(a, b)| corners(a, b));
                    scattered.push((index, range.clone()));
                    scatters.push(Scatter {
                        range,
                        corners,
                        stream,
                        place: self.origins.entry(index).field("count"),
                    });
                }
                Location::Drawn => {}
            }
        }
        let undrawn = starts.len();
        for legend_cell in legend_cells {
            add(
                &mut starts,
                self.origins.before_legend() + legend_cell.entry as usize,
                legend_cell.cell.as_vec2(),
            );
        }
        scatter(&mut starts, scatters, map, &footprints, faults);
        faults.check()?;
        let origins = Origins { undrawn, scattered, ..self.origins };
        Ok(Placed { templates: self.templates, starts, footprints, origins })
    }

    fn check_population(
        &self,
        legend_cells: &[LegendCell],
        footprints: &[Footprint],
        faults: &mut Faults,
    ) {
        let listed = self.entries[..self.origins.before_legend()].iter().enumerate().map(
            |(index, entry)| match entry.location {
                Location::Scattered { count, .. } => (index, count),
                _ => (index, 1),
            },
        );
        let mut total = 0_usize;
        let over = listed
            .chain(
                legend_cells.iter().map(|legend_cell| {
                    (self.origins.before_legend() + legend_cell.entry as usize, 1)
                }),
            )
            .find(|&(index, count)| {
                let each = footprints[self.entries[index].template.index()].tail.saturating_add(1);
                total = total.saturating_add(count.saturating_mul(each));
                total > limits::POPULATION
            });
        if let Some((index, _)) = over {
            faults.add(|| self.origins.entry(index).field("count").error(limits::too_many()));
        }
    }

    fn check_points(&self, map: &Map, footprints: &[Footprint], faults: &mut Faults) {
        let mut check = |point: Point, whole: bool, place: &dyn Fn() -> Place| {
            check_point(point, whole, map, place, |at| self.origins.editor_of(at), faults)
        };
        for (index, entry) in self.entries.iter().enumerate() {
            match &entry.location {
                Location::At(at) => {
                    check(*at, footprints[entry.template.index()].is_cell(), &|| {
                        self.origins.entry(index).field("at")
                    })
                }
                Location::Scattered { area: Some(area), .. } => {
                    for (corner, point) in [area.0, area.1].into_iter().enumerate() {
                        check(point, true, &|| {
                            self.origins.entry(index).field("area").item(corner)
                        });
                    }
                }
                _ => {}
            }
        }
        for (id, (template, footprint)) in self.templates.iter().zip(footprints).enumerate() {
            for (index, point) in template.route.iter().enumerate() {
                check(*point, footprint.is_cell(), &|| {
                    self.origins.template(id).field("route").item(index)
                });
            }
        }
    }
}

/// Refuses a point of the level's `routes` that is off the map. `table` is where they are.
pub(in crate::level) fn check_routes(
    map: &Map,
    catalog: &Catalog,
    table: &Place,
    faults: &mut Faults,
) {
    for (route, (_, points)) in catalog.routes().enumerate() {
        for (index, &point) in points.iter().enumerate() {
            check_point(point, false, map, &|| table.item(route).item(index), |_| None, faults);
        }
    }
}

fn check_point(
    point: Point,
    whole: bool,
    map: &Map,
    place: &dyn Fn() -> Place,
    editor_of: impl Fn(&Place) -> Option<Editor>,
    faults: &mut Faults,
) {
    if map.tile(cell_of(point.to_vec2())).is_none() {
        let IVec2 { x, y } = map.corners().1;
        faults.add(|| {
            let place = place();
            place.error(format!("{point} is outside the map")).hint(match editor_of(&place) {
                Some(editor) => format!("in {editor}, move it and any route of its inside the map"),
                None => format!("cells run from (0, 0) to ({x}, {y})"),
            })
        });
    } else if whole && !point.is_whole() {
        faults.add(|| {
            place()
                .error(format!("{point} is not a cell"))
                .hint("only a body's place may be fractional")
        });
    }
}

fn corners(a: Point, b: Point) -> (IVec2, IVec2) {
    let (a, b) = (cell_of(a.to_vec2()), cell_of(b.to_vec2()));
    (a.min(b), a.max(b))
}
