//! An actor's random stream, which a read may draw from.
//!
//! Invariant: one thread at a time reads for an actor. This is an atomic only since a component must be `Sync`.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use sidle_format::Stream;

#[derive(Debug, Default)]
pub(crate) struct StreamCell(AtomicU64);

impl StreamCell {
    #[inline]
    pub fn get(&self) -> Stream {
        Stream::from_bits(self.0.load(Relaxed))
    }

    #[inline]
    pub fn set(&self, stream: Stream) {
        self.0.store(stream.bits(), Relaxed);
    }

    #[inline]
    pub fn draw<T>(&self, draw: impl FnOnce(&mut Stream) -> T) -> T {
        let mut stream = self.get();
        let drawn = draw(&mut stream);
        self.set(stream);
        drawn
    }
}

impl From<Stream> for StreamCell {
    fn from(stream: Stream) -> Self {
        Self(stream.bits().into())
    }
}

impl Clone for StreamCell {
    fn clone(&self) -> Self {
        self.get().into()
    }
}

impl PartialEq for StreamCell {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}
