//! What a file's diff is made of, before any of its rows is read.

use countersign_model::{Result, file, file::is_binary};
use imagesize::ImageType;
use serde::{Deserialize, Serialize};
use similar::WhitespaceMode;
use specta::Type;

use super::{
    content::{LARGE_BYTES, Sides},
    runs::{RowRun, runs},
};
use crate::{lfs, store::Store};

/// A small file can hold a picture that fills the web view's memory.
const MAX_PIXELS: usize = 50_000_000;

#[derive(Clone, Copy, Debug, Deserialize, Type)]
pub struct Reading {
    pub ignore_whitespace: bool,
    /// Compare the files however large they are.
    pub large: bool,
}

#[derive(Debug, PartialEq, Serialize, Type)]
pub struct Outline {
    pub old_bytes: u32,
    pub new_bytes: u32,
    pub view: FileView,
}

#[derive(Debug, PartialEq, Serialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FileView {
    Rows {
        runs: Vec<RowRun>,
        old: TextSide,
        new: TextSide,
        /// Nothing else differs.
        only_endings: bool,
    },
    /// A rename, a change of mode, or an empty file.
    NoLines,
    /// Each side that exists is one.
    Image,
    Binary,
    /// Not compared, until [`Reading::large`] asks for it.
    Large,
}

/// One side of a text file.
#[derive(Debug, PartialEq, Serialize, Type)]
pub struct TextSide {
    /// `None` where no line ends.
    pub endings: Option<Endings>,
    /// The size of the content, if this is a Git LFS pointer.
    pub lfs_bytes: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Endings {
    Lf,
    Crlf,
    Mixed,
}

/// Returns the outline of each file's diff, in order.
pub fn outlines(store: &Store, files: &[Sides], reading: Reading) -> Result<Vec<Outline>> {
    store.parallel_map(files, |store, sides| {
        let [old_bytes, new_bytes] = sides.sizes(store)?;
        let view = if sides.old.map(|old| old.id) == sides.new.map(|new| new.id) {
            FileView::NoLines
        } else if old_bytes.max(new_bytes) > LARGE_BYTES && !reading.large {
            FileView::Large
        } else {
            let [old, new] = sides.read(store)?;
            view(&old, &new, reading)
        };
        Ok(Outline { old_bytes: file::count(old_bytes), new_bytes: file::count(new_bytes), view })
    })
}

fn view(old: &[u8], new: &[u8], reading: Reading) -> FileView {
    if old == new {
        return FileView::NoLines;
    }
    if is_binary(old) || is_binary(new) {
        let images = [old, new].iter().all(|side| side.is_empty() || is_image(side));
        return if images { FileView::Image } else { FileView::Binary };
    }
    let whitespace =
        if reading.ignore_whitespace { WhitespaceMode::IgnoreAll } else { WhitespaceMode::Exact };
    FileView::Rows {
        runs: runs(old, new, whitespace),
        only_endings: normalize_endings(old).eq(normalize_endings(new)),
        old: text_side(old),
        new: text_side(new),
    }
}

/// Whether the content is a raster image that is small enough to show.
fn is_image(content: &[u8]) -> bool {
    use ImageType::{Bmp, Gif, Ico, Jpeg, Png, Webp};
    matches!(imagesize::image_type(content), Ok(Bmp | Gif | Ico | Jpeg | Png | Webp))
        && imagesize::blob_size(content)
            .is_ok_and(|size| size.width.saturating_mul(size.height) <= MAX_PIXELS)
}

/// Returns the bytes with each CRLF turned into LF.
fn normalize_endings(content: &[u8]) -> impl Iterator<Item = u8> {
    (0..content.len()).filter(|at| !content[*at..].starts_with(b"\r\n")).map(|at| content[at])
}

fn text_side(content: &[u8]) -> TextSide {
    let ended = content.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let endings = ended.map(|line| if line.ends_with(b"\r\n") { Endings::Crlf } else { Endings::Lf });
    TextSide {
        endings: endings.reduce(|all, next| if all == next { all } else { Endings::Mixed }),
        lfs_bytes: lfs::parse_pointer(content).map(|(_, bytes)| u32::try_from(bytes).unwrap_or(u32::MAX)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXACT: Reading = Reading { ignore_whitespace: false, large: false };

    fn png(side: u32) -> Vec<u8> {
        [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &side.to_be_bytes(), &side.to_be_bytes()].concat()
    }

    #[test]
    fn an_image_is_known_by_its_content_and_refused_by_its_size() {
        assert_eq!(view(b"", &png(64), EXACT), FileView::Image);
        assert_eq!(view(&png(64), &png(30_000), EXACT), FileView::Binary);
        assert_eq!(view(b"text", &png(64), EXACT), FileView::Binary);
        assert!(matches!(view(b"", b"<svg><script/></svg>", EXACT), FileView::Rows { .. }));
    }

    #[test]
    fn a_change_of_line_endings_alone_is_told_from_any_other() {
        let only_endings =
            |new: &[u8]| matches!(view(b"a\nb\n", new, EXACT), FileView::Rows { only_endings: true, .. });
        assert!(only_endings(b"a\r\nb\r\n") && only_endings(b"a\r\nb\n"));
        assert!(!only_endings(b"a\r\nc\r\n") && !only_endings(b"a\r\r\nb\n") && !only_endings(b"\ra\nb\n"));
        assert_eq!(text_side(b"a\r\nb\n").endings, Some(Endings::Mixed));
    }
}
