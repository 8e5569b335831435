//! An animated GIF. Each frame holds only the pixels that changed.

use std::io;

use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::palette::GifPalette;
use super::raster::Raster;
use crate::{Caption, Scene, Sheet};

/// In hundredths of a second.
const DELAY: u16 = 100 / Animation::FRAMES_A_SECOND as u16;
/// The last frame stays this much longer, before it all starts again.
const REST: u16 = 150;

/// Gathers frames.
pub struct Animation {
    sheet: Sheet,
    /// The latest frame, and room for the next.
    rasters: [Raster; 2],
    palette: GifPalette,
    frames: Vec<Frame<'static>>,
}

impl Animation {
    /// How fast it plays.
    pub const FRAMES_A_SECOND: u32 = 25;

    /// One with no frames yet.
    pub fn new(sheet: Sheet) -> io::Result<Self> {
        let rasters = [Raster::new(sheet.size)?, Raster::new(sheet.size)?];
        Ok(Self { sheet, rasters, palette: GifPalette::default(), frames: Vec::new() })
    }

    /// Adds a frame.
    pub fn add(&mut self, scene: &Scene, caption: &Caption) {
        self.rasters.reverse();
        let ([now, before], width) = (&mut self.rasters, self.sheet.size.x as usize);
        self.sheet.draw(scene, caption, now);
        let rows = now.pixels().chunks(width).zip(before.pixels().chunks(width)).enumerate();
        let mut changes = Vec::new();
        for (y, (now, before)) in rows.filter(|(_, (now, before))| now != before) {
            changes.extend((0..width).filter(|&x| now[x] != before[x]).map(|x| (x, y, now[x])));
        }
        let (Some(&(_, top, _)), Some(&(_, bottom, _))) = (changes.first(), changes.last()) else {
            return self.linger(DELAY);
        };
        self.palette.admit(changes.iter().map(|&(.., color)| color));
        let columns =
            |(left, right): (usize, usize), &(x, ..): &(usize, _, _)| (left.min(x), right.max(x));
        let (left, right) = changes.iter().fold((width, 0), columns);
        let (width, height) = (right - left + 1, bottom - top + 1);
        let mut indexes = vec![GifPalette::CLEAR; width * height];
        for (x, y, color) in changes {
            indexes[(y - top) * width + x - left] = self.palette.index(color);
        }
        let mut frame = Frame {
            left: left as u16,
            top: top as u16,
            delay: DELAY,
            dispose: DisposalMethod::Keep,
            ..Frame::from_indexed_pixels(
                width as u16,
                height as u16,
                indexes,
                Some(GifPalette::CLEAR),
            )
        };
        frame.make_lzw_pre_encoded();
        frame.buffer.to_mut().shrink_to_fit();
        self.frames.push(frame);
    }

    /// The file, which loops.
    pub fn finish(mut self) -> io::Result<Vec<u8>> {
        self.linger(REST);
        let write = || {
            let [width, height] = self.sheet.size.to_array().map(|side| side as u16);
            let mut encoder = Encoder::new(Vec::new(), width, height, &self.palette.table())?;
            encoder.set_repeat(Repeat::Infinite)?;
            self.frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?;
            encoder.into_inner()
        };
        write().map_err(io::Error::other)
    }

    fn linger(&mut self, delay: u16) {
        if let Some(last) = self.frames.last_mut() {
            last.delay = last.delay.saturating_add(delay);
        }
    }
}
