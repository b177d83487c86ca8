//! Both jobs against a small reference picture, which shows a change that every backend makes alike.

use std::path::Path;

use twinpass_dilate::files::{Frame, Grid, Palette, Wanted};
use twinpass_dilate::{BlurOptions, DepthKind, Options};

use crate::blur::{Floats, sprite};

const SIZE: [u32; 2] = [96, 64];

/// Set this variable to write the reference anew, and then look at it.
const UPDATE: &str = "TWINPASS_UPDATE_REFERENCES";

/// Dilated motion, the mask and the blurred colour, one below the other.
fn picture() -> Vec<u8> {
    let sprites = [
        sprite([0; 4], 0.25, [3.0, 0.0]),
        sprite([14, 12, 26, 24], 0.7, [18.0, 8.0]),
        sprite([56, 6, 2, 52], 0.05, [-22.0, 0.0]),
        sprite([66, 30, 18, 18], 0.55, [0.0; 2]),
    ];
    let Floats { colour, depth, motion, .. } = Floats::new(SIZE, &sprites);
    let frame = Frame::new(
        Grid { size: SIZE, values: depth.data },
        Grid { size: SIZE, values: motion.data },
    );
    let mut wanted = Wanted::default();
    wanted.disocclusion = true;
    let dilated = frame.dilate(&Options::new(DepthKind::Linear), wanted).unwrap();
    let blurred =
        frame.blur(&Grid { size: SIZE, values: colour.data }, &BlurOptions::new(DepthKind::Linear));

    let (palette, byte) = (Palette::new(&dilated.motion.values, [1.0; 2]), |value: f32| {
        (255.0 * value).round() as u8
    });
    let flow = dilated.motion.values.into_iter().map(|motion| palette.colour(motion));
    let mask = dilated.disocclusion.unwrap().values.into_iter().map(|value| [byte(value); 3]);
    let blurred =
        blurred.unwrap().colour.values.into_iter().map(|[r, g, b, _]| [r, g, b].map(byte));
    flow.chain(mask).chain(blurred).flatten().collect()
}

#[test]
fn dilation_the_mask_and_blur_match_the_reference_picture() {
    let (path, picture) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference.png"), picture());
    if std::env::var_os(UPDATE).is_some() {
        let mut encoder =
            png::Encoder::new(std::fs::File::create(&path).unwrap(), SIZE[0], 3 * SIZE[1]);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header().unwrap().write_image_data(&picture).unwrap();
    }
    let mut reference = vec![0; picture.len()];
    let decoder = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap()));
    decoder.read_info().unwrap().next_frame(&mut reference).unwrap();
    // A sine may round the other way on another platform.
    assert!(
        picture.iter().zip(reference).all(|(&got, want)| got.abs_diff(want) <= 1),
        "see {UPDATE}"
    );
}
