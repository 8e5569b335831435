//! The cells of a tile layer, in each of Tiled's encodings.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::bufread::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

/// A tile's number, without the four bits that flip and turn it. 0 is no tile.
pub(super) fn tile_of(gid: u32) -> u32 {
    gid & 0x0fff_ffff
}

/// The tile in each of `count` cells. No more is unpacked than shows that there are too many.
pub(super) fn tiles(
    text: &str,
    encoding: Option<&str>,
    compression: Option<&str>,
    count: usize,
) -> Result<Vec<u32>, String> {
    let tiles = match encoding {
        None | Some("csv") => listed(text, count)?,
        Some("base64") => packed(text, compression.unwrap_or_default(), count)
            .map_err(|cause| format!("can't unpack its cells: {cause}"))?,
        Some(other) => return Err(format!("unknown encoding `{other}`")),
    };
    match tiles.len() {
        found if found < count => {
            Err(format!("it has {found} cells, where its size needs {count}"))
        }
        found if found > count => {
            Err(format!("it has more than the {count} cells that its size needs"))
        }
        _ => Ok(tiles),
    }
}

fn listed(text: &str, count: usize) -> Result<Vec<u32>, String> {
    let cell = |word: &str| match word.trim_ascii().parse() {
        Ok(gid) => Ok(tile_of(gid)),
        Err(_) => Err(format!("`{:.20}` is not the number of a tile", word.trim_ascii())),
    };
    text.trim_ascii().split_terminator(',').take(count + 1).map(cell).collect()
}

fn packed(
    text: &str,
    compression: &str,
    count: usize,
) -> Result<Vec<u32>, Box<dyn std::error::Error>> {
    let bytes = BASE64_STANDARD.decode(text.split_ascii_whitespace().collect::<String>())?;
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&*bytes),
        "zlib" => Box::new(ZlibDecoder::new(&*bytes)),
        "gzip" => Box::new(GzDecoder::new(&*bytes)),
        "zstd" => Box::new(StreamingDecoder::new(&*bytes)?),
        other => return Err(format!("unknown compression `{other}`").into()),
    };
    let mut gids = Vec::new();
    reader.take((count as u64 + 1) * 4).read_to_end(&mut gids)?;
    Ok(gids.as_chunks().0.iter().map(|&gid| tile_of(u32::from_le_bytes(gid))).collect())
}
