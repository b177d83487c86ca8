//! Stacks that have one directory, with further frames after the first one's samples. ImageJ writes
//! every stack over 4 GiB so, as does tifffile with `truncate=True`.

use super::tiff_page::{Page, TRUNCATED, UNCOMPRESSED};
use crate::Error;
use crate::ifd::tag;

/// Writers round a file's length up to at most this.
const MAX_ALIGNMENT: u64 = 16;

/// The samples of each frame, if the file's only page stands for a stack.
///
/// A tool that takes one frame out of a stack often copies its description. So a page that is
/// compressed, or that nothing follows, is no stack whatever its description says.
pub(super) fn frames<'a>(page: &Page<'a>) -> Result<Option<Stack<'a>>, Error> {
    let (directory, file) = (&page.directory, page.directory.stream.bytes);
    let is_compressed = directory.number(tag::COMPRESSION).is_some_and(|kind| kind != UNCOMPRESSED);
    let (Some(count @ 2..), Some(start), false) =
        (stated_frames(page), directory.number(tag::STRIP_OFFSETS), is_compressed)
    else {
        return Ok(None);
    };
    let mut end = start;
    for (offset, len) in
        directory.numbers(tag::STRIP_OFFSETS).zip(directory.numbers(tag::STRIP_BYTES))
    {
        if offset != end {
            return Ok(None);
        }
        end = end.saturating_add(len);
    }
    let limit = if page.offset > start { page.offset } else { file.len() as u64 };
    let length = (end - start).saturating_mul(count);
    match directory.stream.slice(start, length).filter(|_| length > 0 && start + length <= limit) {
        Some(samples) => Ok(Some(Stack {
            start: start as usize,
            frames: samples.chunks_exact((end - start) as usize),
        })),
        None if limit.saturating_sub(end) < MAX_ALIGNMENT => Ok(None),
        None => Err(TRUNCATED),
    }
}

pub(super) struct Stack<'a> {
    /// Where the first frame's samples stand in the file.
    pub(super) start: usize,
    pub(super) frames: std::slice::ChunksExact<'a, u8>,
}

fn stated_frames(page: &Page<'_>) -> Option<u64> {
    let text = String::from_utf8_lossy(page.directory.entry(tag::DESCRIPTION)?.value?);
    if text.starts_with("ImageJ=") {
        return text
            .split(['\n', '\0'])
            .find_map(|line| line.strip_prefix("images="))?
            .parse()
            .ok();
    }
    // tifffile's is JSON, with the shape of the whole array.
    let shape = text.split_once("\"shape\": [")?.1.split_once(']')?.0;
    let samples = shape
        .split(',')
        .try_fold(1u64, |product, side| product.checked_mul(side.trim().parse().ok()?))?;
    let frame_samples = u64::from(page.width) * u64::from(page.height) * page.samples as u64;
    text.contains("\"truncated\": true").then_some(samples / frame_samples)
}
