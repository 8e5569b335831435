//! The work of reading a project grows in step with its files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sidle_format::{Files, Loader, MemoryFiles};

/// Counts the entries that listings give.
struct Counted(MemoryFiles, Arc<AtomicUsize>);

impl Files for Counted {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read(path)
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        self.0.list(folder).inspect(|entries| _ = self.1.fetch_add(entries.len(), Relaxed))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.0.is_folder(path)
    }
}

/// Reads 100 behaviours with this text. Gives the entries listed, and the last one's errors.
fn read_all(text: &str) -> (usize, String) {
    let paths = Vec::from_iter((0..100).map(|index| format!("behaviours/imps/{index}.ron")));
    let files = paths.iter().fold(MemoryFiles::default(), |files, path| files.with(path, text));
    let listed = Arc::new(AtomicUsize::new(0));
    let (loader, mut errors) = (Loader::new(Counted(files, listed.clone())).batch(), None);
    for path in paths {
        let loader = loader();
        errors = loader.behaviour_from(&loader.source(path.as_ref()).unwrap()).err();
    }
    (listed.load(Relaxed), errors.map(|errors| errors.to_string()).unwrap_or_default())
}

#[test]
fn finding_a_behaviour_lists_no_folder() {
    assert_eq!(read_all(r#"(extends: "zombie")"#), (0, String::new()));
}

#[test]
fn a_batch_lists_the_folder_once_for_all_its_suggestions() {
    let (listed, errors) = read_all(r#"(extends: "imp/42")"#);
    assert_eq!(listed, 101);
    assert!(errors.contains("did you mean `imps/42`?"), "{errors}");
}
