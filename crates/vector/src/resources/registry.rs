//! Finds what an image stands for from the id of its blob.
//!
//! A peniko brush can only name an `ImageData`. So a pattern or a texture is handed out as an image with no bytes, and
//! found again here. Ordinary images are listed too, so that all scenes share their mipmaps. Entries are weak: nothing
//! is kept alive by being listed.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use peniko::{Blob, ImageAlphaType, ImageData, ImageFormat};

/// All that tells images apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    blob: u64,
    pub(crate) size: [u32; 2],
    format: u8,
    pub(crate) alpha_type: u8,
}

pub(crate) type Entry = Arc<dyn Any + Send + Sync>;

struct Registry {
    entries: BTreeMap<Key, Weak<dyn Any + Send + Sync>>,
    /// How many entries were alive when the dead ones were last removed.
    survivors: usize,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { entries: BTreeMap::new(), survivors: 0 });

#[inline]
pub(crate) fn key(image: &ImageData) -> Key {
    let (format, alpha_type) = (image.format as u8, image.alpha_type as u8);
    Key { blob: image.data.id(), size: [image.width, image.height], format, alpha_type }
}

/// What `key` stands for. If nothing does yet, it is what `make` returns.
pub(crate) fn find_or_insert<E>(
    key: Key,
    make: impl FnOnce() -> Result<Entry, E>,
) -> Result<Entry, E> {
    let mut registry = REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(entry) = registry.entries.get(&key).and_then(Weak::upgrade) {
        return Ok(entry);
    }
    let entry = make()?;
    if registry.entries.len() > 2 * registry.survivors {
        registry.entries.retain(|_, entry| entry.strong_count() > 0);
        registry.survivors = registry.entries.len();
    }
    registry.entries.insert(key, Arc::downgrade(&entry));
    Ok(entry)
}

/// A blob of no bytes that keeps an entry alive.
struct Holder(Entry);

impl AsRef<[u8]> for Holder {
    fn as_ref(&self) -> &[u8] {
        &[]
    }
}

/// An image that stands for `entry` for as long as it or a clone of it lives.
pub(crate) fn stand_in(
    entry: Entry,
    [width, height]: [u32; 2],
    alpha_type: ImageAlphaType,
) -> ImageData {
    let holder = Arc::new(Holder(entry));
    let data = Blob::new(holder.clone());
    let image = ImageData { data, format: ImageFormat::Rgba8, alpha_type, width, height };
    let Ok(_) = find_or_insert::<std::convert::Infallible>(key(&image), || Ok(holder.0.clone()));
    image
}
