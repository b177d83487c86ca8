//! Fonts as the web packs them.

use std::io::Read;

/// The largest font that a WOFF file may unpack to. Chromium's limit is the same.
const MAX_FONT_BYTES: u32 = 128 << 20;

/// The TrueType or OpenType font in a WOFF or WOFF2 file. Any other file is returned as it is.
pub(in crate::svg) fn unpack(file: Vec<u8>) -> Result<Vec<u8>, String> {
    let is_woff2 = file.starts_with(b"wOF2");
    if !is_woff2 && !file.starts_with(b"wOFF") {
        return Ok(file);
    }
    // Both headers give the unpacked size at this place.
    let size = file.get(16..).and_then(<[u8]>::first_chunk).map(|size| u32::from_be_bytes(*size));
    if size.is_some_and(|size| size > MAX_FONT_BYTES) {
        return Err(format!("it unpacks to more than {MAX_FONT_BYTES} bytes"));
    }
    let font = if is_woff2 {
        wuff::decompress_woff2(&file)
    } else {
        let mut room = u64::from(MAX_FONT_BYTES);
        wuff::decompress_woff1_with_custom_z(&file, &mut |packed, size| {
            room = room.checked_sub(size as u64).ok_or("too large")?;
            let mut table = Vec::new();
            flate2::read::ZlibDecoder::new(packed).take(size as u64).read_to_end(&mut table)?;
            Ok(table)
        })
    };
    font.map_err(|_| "its WOFF data is damaged".to_owned())
}
