//! Filter patterns, plain mosaics, and what is made of a raw file's levels, colours and opcodes.
#![no_main]

use twinpass_demosaic::raw::{Backend, Frames, Settings};
use twinpass_demosaic::{Cfa, Method};

/// More or larger pictures would only slow the search.
const MAX_FRAMES: usize = 3;
const MAX_DEVELOPED_PIXELS: u64 = 1 << 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(cfa) = str::from_utf8(bytes).ok().and_then(|text| text.parse::<Cfa>().ok()) {
        assert_eq!(cfa.to_string().parse(), Ok(cfa));
    }
    for cfa in [None, Some(Cfa::RGGB)] {
        let mut settings = Settings::default();
        (settings.method, settings.cfa) = (Method::Bilinear, cfa);
        for frame in Frames::new(bytes, &settings).into_iter().flatten().take(MAX_FRAMES).flatten()
        {
            let [width, height] = frame.size().map(u64::from);
            if width * height <= MAX_DEVELOPED_PIXELS {
                frame.develop::<[u8; 3]>(Backend::Cpu).ok();
                frame.to_dng(Backend::Cpu).ok();
            }
        }
    }
});
