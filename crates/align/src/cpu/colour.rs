//! Rows of colours to rows of bytes. Each pixel is read as one word, so that the loops vectorise.

/// Rec. 601 luma, which is the channel that JPEG keeps at full resolution.
#[inline(always)]
pub(crate) fn luma_row(row: &[[u8; 4]], out: &mut [u8]) {
    for (out, &pixel) in out.iter_mut().zip(row) {
        let word = u32::from_le_bytes(pixel);
        // Red and blue share a multiplication: their weighted sum lands in the upper half.
        let red_blue = (word & 0x00ff_00ff).wrapping_mul(77 << 16 | 29) >> 16;
        *out = ((red_blue + (word >> 8 & 0xff) * 150) >> 8) as u8;
    }
}

#[inline(always)]
pub(crate) fn intensity_row(row: &[[u8; 4]], out: &mut [u8]) {
    for (out, &pixel) in out.iter_mut().zip(row) {
        let word = u32::from_le_bytes(pixel);
        *out = (((word & 0xff) + (word >> 8 & 0xff) + (word >> 16 & 0xff)) as u16 / 3) as u8;
    }
}

/// Whether no pixel has an alpha of 0.
#[inline(always)]
pub(crate) fn visible_row(row: &[[u8; 4]]) -> bool {
    let mut hidden = 0;
    for &pixel in row {
        hidden |= u32::from(u32::from_le_bytes(pixel) >> 24 == 0);
    }
    hidden == 0
}
