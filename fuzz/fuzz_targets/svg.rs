//! The checks that run on an SVG file before usvg does, and the drawing of what usvg makes of it.
#![no_main]

use twinpass_vector::kurbo::Affine;
use twinpass_vector::{Options, PlaneMut, Scene, render, svg};

const SIDE: u32 = 40;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(document) = svg::Document::parse(bytes, &svg::Options::default()) else { return };
    let mut scene = Scene::new();
    if document
        .draw(&mut scene, Affine::scale(f64::from(SIDE) / document.size().max_side()))
        .is_ok()
    {
        let mut pixels = [[0; 4]; (SIDE * SIDE) as usize];
        render(&scene, PlaneMut::new(&mut pixels, SIDE, SIDE).unwrap(), &Options::default()).ok();
    }
});
