//! Lays finished pixels over those that are already in memory.

use crate::Alpha;

/// Composites premultiplied `source` over `target`, whose alpha is of the given kind. Where `source` is clear, `target`
/// keeps its bytes.
#[inline(always)]
pub(crate) fn lay_over(source: &[[u8; 4]], target: &mut [[u8; 4]], alpha: Alpha) {
    for (source, target) in source.iter().zip(target) {
        let kept = 255 - u32::from(source[3]);
        if alpha == Alpha::Premultiplied || target[3] == 255 {
            let under = target.map(|channel| ((u32::from(channel) * kept + 127) / 255) as u8);
            *target = std::array::from_fn(|channel| source[channel].saturating_add(under[channel]));
        } else if source[3] != 0 {
            // In units of 1 / 255 / 255.
            let weight = u32::from(target[3]) * kept;
            let total = u32::from(source[3]) * 255 + weight;
            for channel in 0..3 {
                let sum =
                    u32::from(source[channel]) * 255 * 255 + u32::from(target[channel]) * weight;
                target[channel] = ((sum + total / 2) / total).min(255) as u8;
            }
            target[3] = ((total + 127) / 255) as u8;
        }
    }
}
