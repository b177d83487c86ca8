//! The picture readers, colour conversion, and writing back what was read.
#![no_main]

use twinpass_picture::{Encoding, Format};

/// Larger pictures only slow the search.
const MAX_PIXELS: u64 = 1 << 18;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(frames) = twinpass_picture::frames(bytes) else { return };
    if u64::from(frames.header().width) * u64::from(frames.header().height) > MAX_PIXELS {
        return;
    }
    for picture in frames.take(4).flatten() {
        let (mut file, encoding) = (Vec::new(), Encoding::from(picture.tags.clone()));
        twinpass_picture::write(&mut file, Format::Tiff, &picture.rows(), &encoding).unwrap();
        let (again, picture) = (twinpass_picture::read(&file).unwrap(), picture.upright());
        assert_eq!((again.width, again.height), (picture.width, picture.height));
        assert_eq!(picture.into_srgb8().len(), again.width as usize * again.height as usize);
    }
});
