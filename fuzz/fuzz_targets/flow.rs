//! The PFM and `.flo` parsers, and the search for Blender's passes in an EXR file.
#![no_main]

use twinpass_formats::flow::{blender::Exr, flo, pfm};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(map) = pfm::parse(bytes) {
        let mut written = Vec::new();
        pfm::write(&mut written, &map).unwrap();
        let again = pfm::parse(&written).unwrap();
        assert_eq!(again.size, map.size);
        assert!(again.values.iter().zip(&map.values).all(|(a, b)| a.to_bits() == b.to_bits()));
    }
    if let Ok(flow) = flo::parse(bytes) {
        let mut written = Vec::new();
        flo::write(&mut written, &flow).unwrap();
        assert!(bytes.starts_with(&written));
    }
    if let Ok(exr) = Exr::decode(bytes) {
        for layer in exr.layers(None).unwrap_or_default() {
            // `plane` panics unless the values fill the size.
            exr.depth(&layer).map(|depth| depth.plane().size()).ok();
            exr.motion(layer.to_previous).map(|motion| motion.plane().size()).ok();
        }
    }
});
