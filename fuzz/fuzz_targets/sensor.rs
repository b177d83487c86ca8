//! Filter patterns, plain mosaics, and what is made of a raw file's levels and opcodes.
#![no_main]

use twinpass_demosaic::{Cfa, Method, PlaneMut};
use twinpass_formats::sensor::{plain, raw};

/// Larger pictures would only slow the search.
const MAX_DEVELOPED_PIXELS: u64 = 1 << 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(cfa) = str::from_utf8(bytes).ok().and_then(|text| text.parse::<Cfa>().ok()) {
        assert!(matches!(cfa.period(), 2 | 6));
    }
    for mut source in [raw::read(bytes), plain::read(bytes, Cfa::RGGB)].into_iter().flatten() {
        let (width, height) = source.output_size();
        let Ok(Some(_)) = source.mosaic() else { continue };
        if u64::from(width) * u64::from(height) > MAX_DEVELOPED_PIXELS {
            continue;
        }
        source.options.method = Method::Bilinear;
        source.options.noise = source.noise().unwrap_or_default();
        let mut pixels = vec![[0u8; 3]; width as usize * height as usize];
        let out = PlaneMut::new(&mut pixels, width, height).unwrap();
        twinpass_demosaic::demosaic(&source.mosaic().unwrap().unwrap(), out, &source.options).ok();
    }
});
