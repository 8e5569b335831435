//! `sidle render`.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use sidle::format::{Diagnostic, Replay};
use sidle::{IVec2, Loader, Map};
use sidle_harness::{Explainer, Output, OutputKind, Session, words};
use sidle_view::{Animation, Caption, Scene, Sheet, Trails, Viewport};

use crate::exit::{self, Error, Result, Status};
use crate::{console, progress};

/// A longer run is sped up to fit.
const LONGEST_ANIMATION: u32 = 60;

/// Draw a run: its paths as SVG or PNG, or its motion as a GIF
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sidle render levels/tour.ron -o tour.svg                     Ten seconds of paths
  sidle render levels/tour.ron -o tour.gif --width 600         The same, moving
  sidle render levels/tour.ron -o near.png --area 0,10,15,19 --select zombie")]
pub struct Render {
    /// A level, or a replay with its inputs
    #[arg(value_name = "LEVEL_OR_REPLAY")]
    file: PathBuf,
    /// The picture to write: .svg, .png or .gif
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Stop after N ticks, if not won or lost before [default: a replay's own, or 10 seconds]
    #[arg(long, value_name = "N")]
    ticks: Option<u32>,
    /// Use this seed in place of the file's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    custom: crate::stand_ins::Custom,
    /// The picture's width [default: by the size of the map]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u16).range(16..=i64::from(Sheet::LONGEST)))]
    width: Option<u16>,
    /// Draw only the cells from one corner to another
    #[arg(long, value_name = "X0,Y0,X1,Y1", value_parser = corners)]
    area: Option<[IVec2; 2]>,
    /// Show this actor's target, view and route
    #[arg(long, value_name = "ACTOR")]
    select: Option<String>,
    /// Leave out the key and the clock
    #[arg(long)]
    no_caption: bool,
}

impl Render {
    pub fn execute(self) -> Result {
        let format = picture_kind(&self.output)?;
        let loader = self.custom.given_to(Loader::default()).with_seed(self.seed);
        let replay = loader.replay(&self.file)?;
        console::warn_of(&replay.level);
        let output = Output::open(&self.output, format, &loader.consulted())?;
        console::make_way_for(&self.output);
        let (session, ticks) = (Session::replaying(&replay)?, self.ticks.unwrap_or(replay.ticks));
        if let Some(name) = &self.select {
            Explainer::new(session.sim(), name)?;
        }
        let area = self.viewport(replay.level.map())?;
        let trails = Trails::new(session.sim().world(), area);
        let mut shoot = Renderer { session, trails, area, options: &self };
        let longest_side = if format == OutputKind::Gif { 1024 } else { 2048 };
        let sheet = Sheet::new(area, self.width, longest_side, &shoot.caption());
        let bytes = if format == OutputKind::Gif {
            shoot.animate(sheet, ticks, time_lapse(&replay, ticks)?)?
        } else {
            shoot.run(ticks, |_| {})?;
            let (scene, caption) = (shoot.scene(None), shoot.caption());
            match format {
                OutputKind::Svg => sheet.svg(&scene, &caption).into_bytes(),
                _ => sheet.png(&scene, &caption)?,
            }
        };
        let (path, size) = (console::path(&self.output), sheet.size());
        let ticks = words::elapsed(shoot.session.sim());
        exit::undisturbed(|| {
            output.write(&bytes)?;
            console::say(format!("drew {ticks} in {path}, {} × {}", size.x, size.y))?;
            Ok(Status::Done)
        })
    }

    fn viewport(&self, map: &Map) -> Result<Viewport> {
        let Some([one, other]) = self.area else { return Ok(Viewport::whole(map)) };
        let (first, last) = (one.min(other), one.max(other).min(map.size() - 1));
        match first.cmple(last).all() {
            true => Ok(Viewport { first, size: last - first + 1 }),
            false => Err(Error::Usage("`--area` lies outside the map")),
        }
    }
}

fn picture_kind(path: &Path) -> Result<OutputKind> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => Ok(OutputKind::Svg),
        Some("png") => Ok(OutputKind::Png),
        Some("gif") => Ok(OutputKind::Gif),
        _ if Output::is_stream(path) => Ok(OutputKind::Svg),
        _ => Err(Diagnostic::about(path, "this name doesn't say what kind of picture to write")
            .hint("end it with `.svg`, `.png` or `.gif`")
            .into()),
    }
}

fn corners(text: &str) -> std::result::Result<[IVec2; 2], &'static str> {
    let numbers = text.split(',').map(|number| number.trim().parse::<u16>().ok().map(i32::from));
    match numbers.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[x0, y0, x1, y1]) => Ok([IVec2::new(x0, y0), IVec2::new(x1, y1)]),
        _ => Err("expected the columns and rows of two cells, such as 0,0,39,19"),
    }
}

/// How many times faster than life an animation must be. A long run may end early, so it is tried.
fn time_lapse(replay: &Replay, ticks: u32) -> Result<u32> {
    let longest = LONGEST_ANIMATION * replay.level.tick_rate();
    if ticks <= longest {
        return Ok(1);
    }
    let mut session = Session::replaying(replay)?;
    session.run_to(ticks)?;
    Ok(session.now().div_ceil(longest).max(1))
}

/// A run, with a camera on it.
struct Renderer<'a> {
    session: Session,
    trails: Trails,
    area: Viewport,
    options: &'a Render,
}

impl Renderer<'_> {
    fn run(&mut self, ticks: u32, mut before_tick: impl FnMut(&mut Self)) -> Result<()> {
        progress::showing(Some(ticks.into()), "ticks", |done| {
            while self.session.is_short_of(ticks) {
                done.store(self.session.now().into(), Relaxed);
                before_tick(self);
                self.session.tick()?;
                self.trails.record(self.session.sim().world());
            }
            Ok(())
        })
    }

    fn animate(&mut self, sheet: Sheet, ticks: u32, speed: u32) -> Result<Vec<u8>> {
        let ticks_a_second = f64::from(self.session.sim().level().tick_rate()) * f64::from(speed);
        let moment =
            |frame| f64::from(frame) * ticks_a_second / f64::from(Animation::FRAMES_A_SECOND);
        let (mut animation, mut frame) = (Animation::new(sheet)?, 0);
        self.run(ticks, |shoot| {
            while let share @ ..1.0 = moment(frame) - f64::from(shoot.session.now()) {
                animation.add(&shoot.scene(Some(share as f32)), &shoot.caption());
                frame += 1;
            }
        })?;
        animation.add(&self.scene(None), &self.caption());
        Ok(animation.finish()?)
    }

    fn caption(&self) -> Caption {
        if self.options.no_caption { Caption::default() } else { Caption::of(self.session.sim()) }
    }

    fn scene(&mut self, share: Option<f32>) -> Scene {
        let sim = self.session.sim_mut();
        let mut scene = Scene::for_picture(sim.world(), self.area, share).with_paths(&self.trails);
        if let Some(actor) =
            self.options.select.as_ref().and_then(|name| Some(sim.actor(name)?.entity()))
        {
            scene.select(sim, actor, share);
        }
        scene
    }
}
