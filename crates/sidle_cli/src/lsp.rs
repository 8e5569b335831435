//! `sidle lsp`.

use std::io::{self, BufReader};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sidle::Loader;
use sidle::format::Diagnostic;
use sidle_harness::{Review, cancellable, check_file};
use sidle_lsp::Ending;

use crate::exit::{Error, Result, Status};

/// Serve an editor, as a language server on standard input and output
#[derive(clap::Args)]
#[command(after_help = "\
Your editor starts this for *.ron files. It then shows errors and design warnings as you type,
completes words and names, and finds and renames states, params and behaviours.")]
pub struct Lsp {
    /// Has no effect. Some editors always pass it
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub fn execute(self) -> Result {
        let ending = sidle_lsp::serve(BufReader::new(io::stdin()), io::stdout().lock(), review);
        Ok(match ending.map_err(Error::Output)? {
            Ending::Orderly => Status::Done,
            Ending::Abrupt => Status::Failed,
        })
    }
}

fn review(loader: &Loader, paths: &[PathBuf], cancelled: &Arc<AtomicBool>) -> Vec<Diagnostic> {
    let wanted = paths.iter().take_while(|_| !cancelled.load(Ordering::Relaxed));
    cancellable(cancelled, || Review::from_iter(wanted.map(|path| check_file(loader, path))))
        .faults()
}
