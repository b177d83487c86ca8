//! Files as other programs write them.

use std::io::Cursor;

use exr::prelude::{
    AnyChannel, AnyChannels, AttributeValue, Encoding, FlatSamples, Image, ImageAttributes,
    IntegerBounds, Layer, LayerAttributes, Vec2, WritableImage,
};
use proptest::prelude::*;
use twinpass_dilate::files::{
    Channels, Error, Frame, Grid, Passes, Wanted, Warning, write_flo, write_pfm,
};
use twinpass_dilate::{BlurOptions, DepthKind, Options, Rule};
use twinpass_gpu_core::testing::seeded;

const SIZE: [u32; 2] = [40, 30];
const MOVING: [f32; 2] = [6.0, -2.0];

fn grid<T>(value: impl Fn(u32, u32) -> T) -> Grid<T> {
    Grid {
        size: SIZE,
        values: (0..SIZE[0] * SIZE[1]).map(|i| value(i % SIZE[0], i / SIZE[0])).collect(),
    }
}

/// A box in front of a wall, grown by `margin`.
fn boxed<T: Copy>(margin: u32, on: T, off: T) -> Grid<T> {
    grid(|x, y| {
        if (12 - margin..28 + margin).contains(&x) && (8 - margin..22 + margin).contains(&y) {
            on
        } else {
            off
        }
    })
}

fn dilated(frame: Result<Frame, Error>) -> Result<Grid<[f32; 2]>, Error> {
    Ok(frame?.dilate(&Options::new(DepthKind::Linear), Wanted::default())?.motion)
}

/// A part's name, the first column of its data window, and its channels as their value on the box
/// and off it.
type Part<'a> = (&'a str, u32, &'a [(&'a str, f32, f32)]);

fn exr(parts: &[Part<'_>]) -> Vec<u8> {
    let parts = parts.iter().map(|&(name, left, channels)| {
        let channels = channels.iter().map(|&(name, on, off)| {
            let samples =
                boxed(0, on, off).rows().flat_map(|row| &row[left as usize..]).copied().collect();
            AnyChannel::new(name, FlatSamples::F32(samples))
        });
        let mut attributes = LayerAttributes::named(name).with_position(Vec2(left as i32, 0));
        attributes
            .other
            .extend(["a", "b", "c", "d", "e"].map(|name| (name.into(), AttributeValue::I32(1))));
        let size = ((SIZE[0] - left) as usize, SIZE[1] as usize);
        Layer::new(
            size,
            attributes,
            Encoding::SMALL_LOSSLESS,
            AnyChannels::sort(channels.collect()),
        )
    });
    let frame =
        ImageAttributes::new(IntegerBounds::from_dimensions((SIZE[0] as usize, SIZE[1] as usize)));
    let mut bytes = Cursor::new(Vec::new());
    Image::from_layers(frame, parts.collect::<Vec<_>>())
        .write()
        .non_parallel()
        .to_buffered(&mut bytes)
        .unwrap();
    bytes.into_inner()
}

fn npy(description: &str, samples: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header =
        [b"\x93NUMPY\x01\0", &(description.len() as u16).to_le_bytes()[..], description.as_bytes()];
    header.concat().into_iter().chain(samples).collect()
}

fn depth_files() -> Vec<Vec<u8>> {
    let (depth, mut pfm) = (boxed(0, 2.0f32, 9.0), Vec::new());
    write_pfm(&mut pfm, &depth).unwrap();
    let floats = || depth.values.iter().flat_map(|value| value.to_le_bytes());
    let by_columns =
        (0..40).flat_map(|x| depth.rows().flat_map(move |row| f64::from(row[x]).to_be_bytes()));
    vec![
        pfm,
        b"PIEH\x28\0\0\0\x1e\0\0\0".iter().copied().chain(floats()).collect(),
        npy("{'descr': '<f4', 'fortran_order': False, 'shape': (1, 30, 40), }", floats()),
        npy("{'shape': (30, 40), 'fortran_order': True, 'descr': '>f8'}\n", by_columns),
        exr(&[("a", 0, &[("Y", 2.0, 9.0)])]),
        exr(&[("a", 0, &[("R", 2.0, 9.0), ("G", 2.0, 9.0), ("B", 2.0, 9.0), ("A", 1.0, 1.0)])]),
        exr(&[("a", 3, &[("depth.V", 2.0, 9.0)])]),
    ]
}

fn motion_files() -> Vec<Vec<u8>> {
    let (motion, mut flo) = (boxed(0, MOVING, [0.0; 2]), Vec::new());
    write_flo(&mut flo, &motion).unwrap();
    let bottom_up =
        motion.rows().rev().flatten().flat_map(|&[x, y]| [x, y, 0.0]).flat_map(f32::to_le_bytes);
    vec![
        npy("{'descr': '<f4', 'fortran_order': False, 'shape': (30, 40, 2), }", flo[12..].to_vec()),
        flo,
        b"PF\n40 30\n-1\n".iter().copied().chain(bottom_up).collect(),
        exr(&[("a", 0, &[("R", 6.0, 0.0), ("G", -2.0, 0.0), ("B", 0.0, 0.0)])]),
        exr(&[("VECTOR", 0, &[("x", 6.0, 0.0), ("y", 2.0, 0.0)])]),
    ]
}

#[test]
fn every_format_of_each_pass_gives_the_same_result() {
    for (d, depth) in depth_files().iter().enumerate() {
        for (m, motion) in motion_files().iter().enumerate() {
            let result = dilated(Frame::from_passes(depth, motion, &Channels::default()));
            assert!(
                result == Ok(boxed(1, MOVING, [0.0; 2])),
                "depth {d}, motion {m}: {:?}",
                result.err()
            );
        }
    }
}

#[test]
fn named_channels_are_read_as_they_are_and_written_back() {
    let bytes = exr(&[
        ("rgba", 0, &[("R", 1.0, 0.5), ("G", 1.0, 0.5), ("B", 1.0, 0.5), ("Z", 2.0, 9.0)]),
        ("mv", 0, &[("u", 6.0, 0.0), ("v", -2.0, 0.0)]),
    ]);
    let mut channels = Channels::default();
    let error = Frame::from_exr(&bytes, &channels).unwrap_err().to_string();
    assert!(error.contains("no Vector pass") && error.contains("mv.u"), "{error}");
    channels.motion = Some(["mv.u", "v"].map(String::from));
    let result = dilated(Frame::from_exr(&bytes, &channels)).unwrap();
    assert_eq!(result, boxed(1, MOVING, [0.0; 2]));

    let (mut file, mut written) = (Passes::decode(&bytes).unwrap(), Vec::new());
    assert!(file.set_motion(&channels, &Grid::filled([2, 2], [0.0; 2])).is_err());
    file.set_motion(&channels, &result).unwrap();
    file.write_exr(&mut written).unwrap();
    let mut again = Vec::new();
    Passes::decode(&written).unwrap().write_exr(&mut again).unwrap();
    assert!(again == written, "the same content gives the same bytes");
    let (file, frame) =
        (Passes::decode(&written).unwrap(), Frame::from_exr(&written, &channels).unwrap());
    assert_eq!(frame.motion, result);
    assert_eq!(frame.colour_in(&file, &channels), Ok(boxed(0, [1.0; 4], [0.5, 0.5, 0.5, 1.0])));
}

#[test]
fn a_file_in_the_wrong_part_names_the_cause() {
    let (depth, motion) = (&depth_files()[0], &motion_files()[1]);
    let planes = npy(
        "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 30, 40), }",
        motion[12..].to_vec(),
    );
    let integers = npy(
        "{'descr': '<i4', 'fortran_order': False, 'shape': (30, 40, 2), }",
        motion[12..].to_vec(),
    );
    let picture = exr(&[("a", 0, &[("R", 2.0, 9.0), ("G", 2.0, 8.0), ("B", 2.0, 9.0)])]);
    for (depth, motion, cause) in [
        (motion, motion, "2 channel(s), but depth"),
        (depth, depth, "1 channel(s), but motion"),
        (&picture, motion, "three that are equal"),
        (depth, &planes, "shape is (2,30,40)"),
        (depth, &integers, "<i4"),
        (&exr(&[("a", 25, &[("Z", 2.0, 9.0)])]), motion, "window of depth is 15x30 at (25, 0)"),
    ] {
        let error =
            Frame::from_passes(depth, motion, &Channels::default()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn depth_that_is_not_of_its_kind_is_refused_and_a_background_of_zero_is_found() {
    let (motion, grown) = (boxed(0, MOVING, [0.0; 2]), boxed(1, MOVING, [0.0; 2]));
    let run = |depth, options: &Options| {
        Frame::new(depth, motion.clone()).dilate(options, Wanted::default())
    };
    let mut linear = Options::new(DepthKind::Linear);
    for (depth, options, hint) in [
        (boxed(0, 2.0, 0.0), &linear, "background"),
        (boxed(0, -2.0, -9.0), &linear, "negative"),
        (boxed(0, 0.5, 9.0), &Options::new(DepthKind::Reversed), "linear?"),
    ] {
        assert!(run(depth, options).unwrap_err().to_string().contains(hint), "{hint}");
    }
    assert!(run(boxed(0, -9.0, -2.0), &Options::preset(Rule::Fsr2, DepthKind::Linear)).is_ok());

    let wall = boxed(0, 2.0, 9.0);
    let result =
        run(grid(|x, y| if x < 8 { 0.0 } else { wall.values[(y * 40 + x) as usize] }), &linear)
            .unwrap();
    assert_eq!((result.motion, result.warnings), (grown.clone(), vec![Warning::ZeroIsBackground]));
    linear.sky_depth = Some(0.0);
    let result = run(boxed(0, 2.0, 0.0), &linear).unwrap();
    assert_eq!((result.motion, result.warnings), (grown, vec![]));
}

#[test]
fn an_empty_vector_pass_gets_a_warning() {
    let bytes = exr(&[(
        "L",
        0,
        &[("L.Depth.Z", 2.0, 9.0), ("L.Vector.X", 0.0, 0.0), ("L.Vector.Y", 0.0, 0.0)],
    )]);
    let (frame, colour) =
        (Frame::from_exr(&bytes, &Channels::default()).unwrap(), boxed(0, [1.0; 4], [0.0; 4]));
    let blurred = frame.blur(&colour, &BlurOptions::new(DepthKind::Linear)).unwrap();
    assert_eq!((blurred.colour, blurred.warnings), (colour, vec![Warning::NoMotion]));
}

#[test]
fn antialiased_motion_is_taken_from_inside_the_object() {
    // Depth from the pixel's centre, and motion through a filter a pixel and a half wide.
    let inside = |x: u32, y: u32| 10.3 - (x as f32 - 19.6).hypot(y as f32 - 14.8);
    let depth = grid(|x, y| if inside(x, y) > 0.0 { 2.0 } else { 9.0 });
    let motion = |width: f32| {
        grid(|x, y| MOVING.map(|side| side * (0.5 + inside(x, y) / width).clamp(0.0, 1.0)))
    };
    let sharp = dilated(Ok(Frame::new(depth.clone(), motion(1e-9)))).unwrap();
    assert!(dilated(Ok(Frame::new(depth, motion(1.5)))).unwrap() == sharp);
}

#[test]
fn pfm_variants_read_the_same() {
    let depth = |parts: &[&[u8]]| {
        Ok::<_, Error>(Passes::decode(&parts.concat())?.depth(&Channels::default())?.values)
    };
    // The first sample's first byte is a line feed.
    let values = [f32::from_bits(0x3f00_000a), 2.0];
    let little: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    let big_grey: Vec<_> =
        values.iter().flat_map(|value| [value.to_be_bytes(); 3]).flatten().collect();
    for (header, body) in [
        ("Pf\n2 1\n-1.0\n", &little),
        ("Pf\r\n2 1\r\n-1.0\r\n", &little),
        ("Pf\n# a comment\n2\n1\n-0.5 ", &little),
        ("Pf\n2 1\n-1.0 \n", &little),
        ("PF\n2 1\n1\n", &big_grey),
        ("Pf\n2 1\n1\n", &[&big_grey[8..16], b"\n"].concat()),
    ] {
        assert_eq!(depth(&[header.as_bytes(), body]).unwrap(), values, "{header:?}");
    }
    assert_eq!(depth(&[b"Pf\n1 2\n-1\n", &little]).unwrap(), [2.0, values[0]]);
    assert!(depth(&[b"PF\n2 1\n-1\n", &little.repeat(3)]).is_err());
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_damaged_file_parses_whole_or_not_at_all(
        mut bytes in prop::sample::select([&depth_files()[..4], &motion_files()[..3]].concat()),
        changes in prop::collection::vec((0..80usize, prop_oneof![any::<u8>(), b'0'..=b'9']), 0..4),
        cut in prop_oneof![Just(0), 0..4800usize],
    ) {
        changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if let Ok(file) = Passes::decode(&bytes[..bytes.len() - cut]) {
            let channels = Channels::default();
            let depth = file.depth(&channels).map(|grid| (grid.size, grid.values.len()));
            let motion = file.motion(&channels).map(|grid| (grid.size, grid.values.len()));
            for ([width, height], len) in depth.into_iter().chain(motion) {
                prop_assert_eq!(len as u32, width * height);
            }
        }
    }
}
