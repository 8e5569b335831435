//! A canvas that writes SVG.
//!
//! Invariant: a user's text is only ever the text of an element.

use std::fmt::{self, Display, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use sidle::format::Color;
use sidle::{IVec2, Vec2};

use super::raster;
use crate::{Bitmap, Canvas, Ink};

pub(super) struct Svg {
    text: String,
    /// Square blocks of one ink that have come one after another, and make one path.
    blocks: Option<(Ink, String)>,
}

impl Svg {
    pub fn new(IVec2 { x, y }: IVec2) -> Self {
        let text = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{x}\" height=\"{y}\" \
             viewBox=\"0 0 {x} {y}\" fill=\"none\" stroke=\"none\" stroke-linejoin=\"round\" \
             font-family=\"Hack, Menlo, Consolas, monospace\" text-anchor=\"middle\">\n"
        );
        Self { text, blocks: None }
    }

    pub fn finish(mut self) -> String {
        self.add(format_args!("</svg>"));
        self.text
    }

    fn add(&mut self, element: fmt::Arguments) {
        self.end_blocks();
        writeln!(self.text, "{element}").ok();
    }

    fn end_blocks(&mut self) {
        if let Some((ink, path)) = self.blocks.take() {
            let fill = paint("fill", ink);
            writeln!(self.text, r#"<path d="{path}" {fill} shape-rendering="crispEdges"/>"#).ok();
        }
    }
}

impl Canvas for Svg {
    fn block(&mut self, min: Vec2, max: Vec2, rounding: f32, ink: Ink) {
        let [x, y, width, height, rounding] =
            [min.x, min.y, max.x - min.x, max.y - min.y, rounding].map(short);
        if rounding > 0.0 {
            let fill = paint("fill", ink);
            return self.add(format_args!(
                r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{rounding}" {fill}/>"#
            ));
        }
        if self.blocks.as_ref().is_some_and(|(open, _)| *open != ink) {
            self.end_blocks();
        }
        let (_, path) = self.blocks.get_or_insert((ink, String::new()));
        write!(path, "M{x} {y}h{width}v{height}H{x}z").ok();
    }

    fn disc(&mut self, centre: Vec2, radius: f32, ink: Ink) {
        self.add(format_args!("<circle {} {}/>", circle(centre, radius), paint("fill", ink)));
    }

    fn ring(&mut self, centre: Vec2, radius: f32, width: f32, ink: Ink) {
        self.add(format_args!("<circle {} {}/>", circle(centre, radius), stroke(width, ink)));
    }

    fn fan(&mut self, _: Vec2, outline: &[Vec2], ink: Ink) {
        self.add(format_args!("<polygon {} {}/>", list(outline), paint("fill", ink)));
    }

    fn line(&mut self, points: &[Vec2], width: f32, ink: Ink) {
        self.add(format_args!("<polyline {} {}/>", list(points), stroke(width, ink)));
    }

    fn text(&mut self, centre: Vec2, size: f32, text: &str, ink: Ink) {
        let [x, y, size] = [centre.x, centre.y + size * raster::BASELINE, size].map(short);
        let (fill, text) = (paint("fill", ink), escaped(text));
        self.add(format_args!(r#"<text x="{x}" y="{y}" font-size="{size}" {fill}>{text}</text>"#));
    }

    fn bitmap(&mut self, min: Vec2, max: Vec2, bitmap: &Bitmap) {
        let png = raster::pixmap(bitmap).and_then(|pixmap| pixmap.encode_png().ok());
        let (png, size) = (BASE64_STANDARD.encode(png.unwrap_or_default()), max - min);
        self.add(format_args!(
            "<image x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" preserveAspectRatio=\"none\" \
             style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{png}\"/>",
            min.x, min.y, size.x, size.y
        ));
    }
}

/// To a tenth of a pixel.
fn short(pixels: f32) -> f32 {
    (pixels * 10.0).round() / 10.0
}

fn circle(centre: Vec2, radius: f32) -> String {
    let [x, y, radius] = [centre.x, centre.y, radius].map(short);
    format!(r#"cx="{x}" cy="{y}" r="{radius}""#)
}

fn list(points: &[Vec2]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("points=\"")?;
        points.iter().try_for_each(|point| write!(f, "{},{} ", short(point.x), short(point.y)))?;
        f.write_str("\"")
    })
}

fn paint(part: &str, Ink { color: Color([red, green, blue]), opacity }: Ink) -> String {
    let color = format!(r##"{part}="#{red:02x}{green:02x}{blue:02x}""##);
    if opacity < 1.0 { format!(r#"{color} {part}-opacity="{opacity}""#) } else { color }
}

fn stroke(width: f32, ink: Ink) -> String {
    format!(r#"{} stroke-width="{}""#, paint("stroke", ink), short(width))
}

fn escaped(text: &str) -> String {
    let spell = |character: char| match character {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        // XML has no way at all to hold these.
        '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.to_string(),
        other => other.into(),
    };
    text.chars().map(spell).collect()
}
