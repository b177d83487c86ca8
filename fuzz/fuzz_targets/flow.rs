//! The PFM, `.flo`, `.dpt` and `.npy` parsers, and the search for passes in an EXR file.
#![no_main]

use twinpass_dilate::files::{Channels, Frame, Passes, Wanted, write_flo, write_pfm};
use twinpass_dilate::{DepthKind, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (Ok(file), channels) = (Passes::decode(bytes), Channels::default()) else { return };
    if let Ok(map) = file.depth(&channels) {
        let mut written = Vec::new();
        write_pfm(&mut written, &map).unwrap();
        let again = Passes::decode(&written).unwrap().depth(&channels).unwrap();
        assert_eq!(again.size, map.size);
        assert!(again.values.iter().zip(&map.values).all(|(a, b)| a.to_bits() == b.to_bits()));
    }
    if let Ok(flow) = file.motion(&channels) {
        let mut written = Vec::new();
        write_flo(&mut written, &flow).unwrap();
        assert!(!bytes.starts_with(b"PIEH") || bytes == written);
    }
    for layer in file.layers(&channels).unwrap_or_default() {
        if let Ok(frame) = Frame::join(&file, &file, &layer) {
            frame.colour_in(&file, &layer).ok();
            frame.dilate(&Options::new(DepthKind::Linear), Wanted::default()).ok();
        }
    }
});
