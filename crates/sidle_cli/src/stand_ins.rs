//! The flag that stands in for a game's custom words.

use sidle::Loader;
use sidle::format::StandIns;

#[derive(clap::Args, Clone)]
pub struct Custom {
    /// Have a custom word come to this: true, false, a number, (x, y), or [(tick, value), …]
    #[arg(long = "custom", value_name = "NAME=VALUE")]
    values: Vec<StandIns>,
}

impl Custom {
    pub fn given_to(&self, loader: Loader) -> Loader {
        loader.with_stand_ins(self.values.iter().fold(StandIns::default(), StandIns::and))
    }
}
