//! An image in memory, and the reductions of it that frames have asked for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use peniko::{Blob, ImageAlphaType, ImageData, ImageFormat};

use super::reduce::reduce;

/// How many times an image is halved along x and along y. The two differ for an image that is squeezed.
pub(crate) type Level = [u8; 2];

/// How the four bytes of a texel are to be read. The default is premultiplied, with red first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Packing {
    pub(crate) blue_first: bool,
    pub(crate) straight: bool,
}

/// Rows of texels, with no gaps between them.
#[derive(Clone, Debug)]
pub(crate) struct Texels {
    pub(crate) bytes: Blob<u8>,
    pub(crate) packing: Packing,
}

/// The caller's bytes are sampled as they are, so recording an image copies nothing.
#[derive(Debug)]
pub(crate) struct Bitmap {
    image: ImageData,
    reductions: Mutex<HashMap<Level, Blob<u8>>>,
}

pub(crate) fn level_size(size: [u32; 2], level: Level) -> [u32; 2] {
    [0, 1].map(|axis| size[axis].div_ceil(1 << level[axis]))
}

impl Bitmap {
    /// `image` has four bytes for each of at least one pixel.
    pub(crate) fn new(image: ImageData) -> Self {
        Self { image, reductions: Mutex::default() }
    }

    /// The texels of a level, which is made on first use.
    pub(crate) fn texels(&self, level: Level) -> Texels {
        let packing = Packing {
            blue_first: self.image.format == ImageFormat::Bgra8,
            straight: self.image.alpha_type == ImageAlphaType::Alpha,
        };
        if level == [0, 0] {
            return Texels { bytes: self.image.data.clone(), packing };
        }
        let reductions = || self.reductions.lock().unwrap_or_else(PoisonError::into_inner);
        let known = reductions().get(&level).cloned();
        // Made without the lock: a thread that waits for rayon may take up a task that needs it.
        let bytes = known.unwrap_or_else(|| {
            let size = [self.image.width, self.image.height];
            let texels = self.image.data.data().as_chunks().0;
            let reduced = reduce(texels, size, packing.straight, level_size(size, level));
            reductions().entry(level).or_insert(Blob::new(Arc::new(reduced))).clone()
        });
        Texels { bytes, packing: Packing { straight: false, ..packing } }
    }
}
