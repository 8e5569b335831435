//! Between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::project::real_path;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// A URI of another scheme, such as a buffer that has no file yet, gives a path that stands for it alone.
pub fn to_path(uri: &Uri) -> PathBuf {
    let Some(rest) = uri.0.strip_prefix("file://") else {
        return utf8_percent_encode(&uri.0, NON_ALPHANUMERIC).to_string().into();
    };
    let path =
        percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest)).decode_utf8_lossy();
    real_path(Path::new(&match path.as_bytes() {
        [b'/', _, b':', ..] if cfg!(windows) => path[1..].to_owned(),
        [b'/', ..] => path.into_owned(),
        _ => format!("//{path}"),
    }))
}

pub fn from_path(path: &Path) -> Uri {
    let mut path = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        let plain =
            path.replacen(r"\\?\UNC\", r"\\", 1).replacen(r"\\?\", "", 1).replace('\\', "/");
        path = plain.strip_prefix("//").map_or_else(|| format!("/{plain}"), str::to_owned);
    }
    format!("file://{}", utf8_percent_encode(&path, ESCAPED)).into()
}
