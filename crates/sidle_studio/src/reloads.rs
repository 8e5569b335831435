//! Brings each saved version of the files to the window, which sleeps while nothing moves.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use eframe::egui::Context;
use sidle::format::{Replay, StandIns};
use sidle::{Diagnostics, Watcher};

use crate::Options;

type Reloaded = Result<Replay, Diagnostics>;

pub struct Reloads {
    versions: Receiver<Reloaded>,
    window: Arc<OnceLock<Context>>,
}

impl Reloads {
    /// With the first version.
    pub fn watch(options: &Options) -> Result<(Self, Reloaded), Diagnostics> {
        let (file, seed) = (options.file.clone(), options.seed);
        let stand_ins = options.custom.iter().fold(StandIns::default(), StandIns::and);
        let (watcher, first) = Watcher::new(move |loader| {
            loader.with_stand_ins(stand_ins.clone()).with_seed(seed).replay(&file)
        })?;
        let ((sender, versions), window) = (mpsc::channel(), Arc::new(OnceLock::<Context>::new()));
        let sleeper = Arc::downgrade(&window);
        thread::spawn(move || {
            while sleeper.strong_count() > 0 {
                if let Some(version) = watcher.wait(Duration::from_secs(1)) {
                    sender.send(version).ok();
                    sleeper.upgrade().and_then(|window| window.get().map(Context::request_repaint));
                }
            }
        });
        Ok((Self { versions, window }, first))
    }

    /// Has each save wake this window.
    pub fn wake(&self, window: &Context) {
        self.window.get_or_init(|| window.clone());
    }

    pub fn next(&self) -> Option<Reloaded> {
        self.versions.try_recv().ok()
    }
}
