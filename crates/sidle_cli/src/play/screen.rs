//! One frame of a game: how it stands, the map, any errors, and the keys.

use std::time::{Duration, Instant};

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph, Wrap};
use sidle::format::{Diagnostic, printable};
use sidle::{ActorView, IVec2, Outcome, Sim};
use sidle_harness::{Game, Pace};
use sidle_view::{Camera, CellWidth, Scene, TextCell, TextPicture};

use crate::console;

const NOTICE: Duration = Duration::from_millis(1500);
/// So many design warnings are shown, a line each.
const WARNINGS: usize = 3;

#[derive(Default)]
pub struct Screen {
    camera: Camera,
    reloaded: Option<Instant>,
}

impl Screen {
    pub fn note_reload(&mut self) {
        self.reloaded = Some(Instant::now());
    }

    /// Whether the actor that is being played can.
    pub fn goes_diagonally(&self, game: &Game) -> bool {
        self.camera.subject(game.session().sim()).is_some_and(|actor| actor.goes_diagonally())
    }

    pub fn draw(&mut self, frame: &mut Frame, game: &Game, warnings: &[Diagnostic]) {
        let (area, errors) = (frame.area(), game.errors().map(|errors| errors.to_string()));
        let width = usize::from(area.width.max(1));
        let lines = errors.iter().flat_map(|errors| errors.lines());
        let needed: usize = lines.map(|line| 1 + line.len() / width).sum();
        let needed = if errors.is_some() { needed + 1 } else { warnings.len().min(WARNINGS) };
        let height = needed.min(usize::from(area.height / 2)) as u16;
        let rows = [
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(height),
            Constraint::Length(1),
        ];
        let [top, map, panel, bottom] = Layout::vertical(rows).areas(area);
        self.draw_map(frame, map, game.session().sim());
        frame.render_widget(self.status(game, errors.is_none()), top);
        if let Some(errors) = errors {
            let block = Block::new().borders(Borders::TOP).title("─ Mend this, and save ");
            frame.render_widget(
                Paragraph::new(errors).wrap(Wrap { trim: false }).block(block).light_red(),
                panel,
            );
        } else {
            let headline = |warning: &Diagnostic| {
                warning.to_string().lines().take(1).collect::<String>().into()
            };
            let lines: Vec<Line> = warnings.iter().take(WARNINGS).map(headline).collect();
            frame.render_widget(Paragraph::new(lines).yellow(), panel);
        }
        frame.render_widget(key_list(game.session().sim().run().turn().is_some()), bottom);
    }

    fn draw_map(&mut self, frame: &mut Frame, area: Rect, sim: &Sim) {
        let viewport =
            self.camera.follow(sim, IVec2::new((area.width / 2).into(), area.height.into()));
        let picture = TextPicture::of(&Scene::of(sim.world(), viewport), CellWidth::Square);
        let size = viewport.size.as_u16vec2();
        let area = area.centered(Constraint::Length(size.x * 2), Constraint::Length(size.y));
        for (row, y) in picture.rows().zip(area.y..) {
            for (cell, x) in row.iter().zip((area.x..).step_by(2)) {
                frame.buffer_mut().set_string(x, y, cell.to_string(), style(cell));
            }
        }
    }

    fn status(&self, game: &Game, is_sound: bool) -> Line<'static> {
        let sim = game.session().sim();
        let (badge, color, advice) = match (sim.run().outcome(), game.pace()) {
            (Outcome::Won, _) => ("WON", Color::Green, "R plays again"),
            (Outcome::Lost, _) => ("LOST", Color::Red, "R tries again"),
            (_, Pace::Ready) => ("READY", Color::Cyan, "steer to start"),
            (_, Pace::Paused) => ("PAUSED", Color::Yellow, "P goes on"),
            (_, Pace::Running) if game.is_waiting() => ("YOUR TURN", Color::Cyan, ""),
            (_, Pace::Running) if sim.run().turn().is_some() => (" PLAYING ", Color::Blue, ""),
            (_, Pace::Running) => ("PLAYING", Color::Blue, ""),
        };
        let just_reloaded = is_sound && self.reloaded.is_some_and(|when| when.elapsed() < NOTICE);
        let tail = |actor: ActorView| actor.behaviour().has_tail().then(|| actor.tail().count());
        let parts = [
            Some(format!(" {badge} ").fg(color).reversed().bold()),
            (!advice.is_empty()).then(|| advice.bold()),
            game.recording().map(|_| "● recording".red()),
            just_reloaded.then(|| "reloaded".green()),
            sim.run().turn().map(|turn| format!("turn {turn}").into()),
            Some(format!("tick {}", sim.run().tick()).into()),
            self.camera.subject(sim).and_then(tail).map(|tail| format!("tail {tail}").into()),
        ];
        let shared =
            sim.shared().map(|(name, value)| format!("{} {value}", printable(name)).into());
        let file = console::path(sim.level().place().source().path()).dim();
        parts
            .into_iter()
            .flatten()
            .chain(shared)
            .chain([file])
            .flat_map(|part| [part, Span::raw("  ")])
            .collect()
    }
}

fn key_list(has_turns: bool) -> Line<'static> {
    let keys = [
        ("arrows", "steer"),
        ("X", if has_turns { "wait" } else { "stop" }),
        ("space", "action"),
        ("P", "pause"),
        ("N", "step"),
        ("R", "restart"),
        ("Q", "quit"),
    ];
    keys.into_iter()
        .flat_map(|(key, meaning)| [key.bold(), format!(" {meaning}  ").dim()])
        .collect()
}

fn style(cell: &TextCell) -> Style {
    let [ink, paper] =
        [cell.ink, cell.paper].map(|color| Color::Indexed(console::indexed(color).0));
    Style::new().fg(ink).bg(paper)
}

#[cfg(test)]
mod tests {
    use ratatui::Terminal;
    use ratatui::backend::TestBackend;
    use sidle::format::{Loader, MemoryFiles};
    use sidle::{Diagnostics, Level};

    use super::*;

    fn level(text: &str) -> Result<Level, Diagnostics> {
        Loader::new(MemoryFiles::default().with("hall.ron", text)).level("hall.ron")
    }

    fn shown(game: &Game, width: u16, height: u16) -> String {
        let warnings = sidle_harness::review_level(game.session().sim().level()).faults();
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| Screen::default().draw(frame, game, &warnings)).unwrap();
        terminal.backend().buffer().content.iter().map(|cell| cell.symbol()).collect()
    }

    #[test]
    fn only_a_body_or_a_diagonal_step_goes_diagonally() {
        let king =
            r#""king": (extends: "hero", move: Step(speed: 1, heading: Input, diagonal: true))"#;
        let answers = ["snake", "hero", "king", "worm"].map(|name| {
            let cast =
                format!("legend: {{ 'x': (behaviour: {name:?}) }}, behaviours: {{ {king} }}");
            let level = level(&format!(r#"(map: ["x."], {cast})"#)).unwrap();
            Screen::default().goes_diagonally(&Game::new(level, None).unwrap())
        });
        assert_eq!(answers, [false, false, true, true]);
    }

    #[test]
    fn a_design_warning_shows_under_the_map() {
        let deaf = r#"(map: ["d."], legend: { 'd': (behaviour: "d") },
            behaviours: { "d": (rules: [(when: Signal("thef"), do: [Despawn])]) })"#;
        let screen = shown(&Game::new(level(deaf).unwrap(), None).unwrap(), 100, 24);
        assert!(
            screen.contains("warning: nothing in this level emits the signal `thef`"),
            "{screen}"
        );
    }

    #[test]
    fn an_error_shows_beside_the_last_good_version_at_any_size_until_it_is_mended() {
        let good = r#"(map: ["S..."], legend: { 'S': (behaviour: "snake") })"#;
        let mut game = Game::new(level(good).unwrap(), None).unwrap();
        game.reload(level(&good.replace("snake", "snak")));
        let screen = shown(&game, 80, 24);
        assert!(screen.contains("@→") && screen.contains("did you mean `snake`?"), "{screen}");
        for (width, height) in [(0, 0), (1, 1), (2, 3), (5, 40), (300, 2)] {
            assert!(!shown(&game, width, height).contains("did you mean"));
        }
        game.reload(level(good));
        assert!(!shown(&game, 80, 24).contains("error"));
    }
}
