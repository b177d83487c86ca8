//! `twinpass dilate`.

use std::collections::BTreeMap;
use std::io::Cursor;

use exr::meta::attribute::Chromaticities;
use exr::prelude::{
    AnyChannel, AnyChannels, Compression, Encoding, FlatSamples, Image, ImageAttributes,
    IntegerBounds, Layer, LayerAttributes, Text, Vec2, WritableImage, f16,
};
use proptest::prelude::*;
use twinpass_dilate::files::{Grid, Passes, write_flo, write_pfm};
use twinpass_gpu_core::testing::seeded;
use twinpass_picture::Primaries;

use crate::harness::{Folder, backends};

/// Every picture is this size, with a pole in column 2 of its top row and sky elsewhere.
const SIZE: [u32; 2] = [5, 3];
const POLE: usize = 2;
/// The pixels that take the pole's motion.
const GROWN: [usize; 6] = [1, 2, 3, 6, 7, 8];
/// The pole was in column 3. Its motion differs by a pixel from the row below, so it claims half a
/// pixel more to either side, and column 4 is the part of that which the ring does not take.
const REVEALED: [usize; 1] = [4];

fn picture<T: Copy>(pixels: &[usize], on: T, off: T) -> Vec<T> {
    (0..15).map(|index| if pixels.contains(&index) { on } else { off }).collect()
}

fn pfm_bytes(size: [u32; 2], values: &[f32]) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_pfm(&mut bytes, &Grid { size, values: values.into() }).unwrap();
    bytes
}

fn flo_bytes(size: [u32; 2], vectors: &[[f32; 2]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_flo(&mut bytes, &Grid { size, values: vectors.into() }).unwrap();
    bytes
}

fn read_flo(folder: &Folder, name: &str) -> Vec<[f32; 2]> {
    Passes::decode(&folder.read(name)).unwrap().motion(&Default::default()).unwrap().values
}

fn read_png(folder: &Folder, name: &str) -> image::DynamicImage {
    image::load_from_memory(&folder.read(name)).unwrap()
}

const PAIR: &str = "dilate --depth d.pfm --motion m.flo --depth-kind linear";

fn folder_with_pair() -> Folder {
    let folder = Folder::new();
    folder.write("d.pfm", pfm_bytes(SIZE, &picture(&[POLE], 4.0, 1e10)));
    folder.write("m.flo", flo_bytes(SIZE, &picture(&[POLE], [1.0, 0.25], [0.0; 2])));
    folder
}

type Channels = BTreeMap<String, Vec<f32>>;

/// A layer as Blender writes it, with the pole at `pole`.
fn blender_layer(name: &str, pole: usize) -> Channels {
    let channels = [
        ("Combined.R", 0.25, 0.75),
        ("Depth.Z", 4.0, 1e10),
        ("Vector.X", 1.0, 0.0),
        ("Vector.Y", -0.25, 0.0),
        ("Vector.Z", 3.0, 0.0),
        ("Vector.W", 5.0, 0.0),
    ];
    channels.map(|(pass, on, off)| (format!("{name}.{pass}"), picture(&[pole], on, off))).into()
}

fn exr_bytes(
    channels: &Channels,
    is_half: bool,
    is_multi_part: bool,
    compression: Compression,
) -> Vec<u8> {
    let text = |name: &str| Text::from_slice_unchecked(name.as_bytes());
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    for (name, values) in channels {
        let halves = values.iter().map(|value| f16::from_f32(value.min(f16::MAX.to_f32())));
        let samples = if is_half {
            FlatSamples::F16(halves.collect())
        } else {
            FlatSamples::F32(values.clone())
        };
        let part = is_multi_part.then(|| name.rsplit_once('.').unwrap().0);
        parts.entry(part).or_default().push(AnyChannel::new(text(name), samples));
    }
    let size = (SIZE[0] as usize, SIZE[1] as usize);
    let layers = parts.into_iter().map(|(part, channels)| {
        let attributes = LayerAttributes {
            layer_name: part.map(text),
            owner: Some(text("me")),
            ..Default::default()
        };
        Layer::new(
            size,
            attributes,
            Encoding { compression, ..Encoding::UNCOMPRESSED },
            AnyChannels::sort(channels.into()),
        )
    });
    let image = Image::from_layers(
        ImageAttributes::new(IntegerBounds::from_dimensions(size)),
        layers.collect::<Vec<_>>(),
    );
    let mut bytes = Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn plain_exr(channels: &Channels) -> Vec<u8> {
    exr_bytes(channels, false, false, Compression::ZIP16)
}

/// A part's name and owner, and whether it holds halves.
type Part = (Option<Text>, Option<Text>, bool);

fn read_exr(folder: &Folder, name: &str) -> (Channels, Vec<Part>) {
    let parts = exr::prelude::read_all_flat_layers_from_file(folder.path(name)).unwrap().layer_data;
    let channels = parts.iter().flat_map(|part| &part.channel_data.list).map(|channel| {
        (
            String::from_utf8(channel.name.as_slice().into()).unwrap(),
            channel.sample_data.values_as_f32().collect(),
        )
    });
    let layout = parts.iter().map(|part| {
        let is_half = part
            .channel_data
            .list
            .iter()
            .all(|channel| matches!(channel.sample_data, FlatSamples::F16(_)));
        (part.attributes.layer_name.clone(), part.attributes.owner.clone(), is_half)
    });
    (channels.collect(), layout.collect())
}

#[test]
fn motion_grows_around_the_pole_with_every_output() {
    let folder = folder_with_pair();
    for backend in backends() {
        folder.succeeds(&format!(
            "{PAIR} -o out.flo --backend {backend} --preview flow.png --depth-out near.pfm --offset-out offset.flo \
             --tile-max-out tiles.flo --disocclusion-out mask.png"
        ));
        assert_eq!(read_flo(&folder, "out.flo"), picture(&GROWN, [1.0, 0.25], [0.0; 2]));
        assert_eq!(
            Passes::decode(&folder.read("near.pfm"))
                .unwrap()
                .depth(&Default::default())
                .unwrap()
                .values,
            picture(&GROWN, 4.0, 1e10)
        );
        assert_eq!(read_flo(&folder, "offset.flo")[8], [-1.0, -1.0]);
        assert_eq!(read_flo(&folder, "tiles.flo"), [[1.0, 0.25]]);
        assert_eq!(read_png(&folder, "mask.png").into_bytes(), picture(&REVEALED, 255, 0));

        let flow = read_png(&folder, "flow.png").into_rgb8();
        let coloured = flow.enumerate_pixels().filter(|(.., colour)| colour.0 != [255; 3]);
        let coloured: Vec<_> = coloured.map(|(x, y, _)| [x, y]).collect();
        assert_eq!(coloured, [[2, 0], [6, 0], [7, 0], [8, 0], [6, 1], [7, 1], [8, 1]]);
    }
}

#[test]
fn options_reach_the_rule() {
    let folder = folder_with_pair();
    let moving = |options: &str| {
        folder.succeeds(&format!("{PAIR} -o out.flo {options}"));
        read_flo(&folder, "out.flo").iter().filter(|&&motion| motion != [0.0; 2]).count()
    };
    assert_eq!(moving("--radius 0"), 1);
    assert_eq!(moving("--sky thin"), 15);
    assert_eq!(moving("--preset bevy"), 7);
    assert_eq!(moving("--sky-depth 3"), 1);
    assert_eq!(moving("--sky-depth 1e20 --threshold 1e6"), 6);
    assert_eq!(moving("--viewport 2,0,3,1"), 2);

    let [still, zoomed] =
        [1, 2].map(|zoom| format!("[[{zoom},0,0,0],[0,{zoom},0,0],[0,0,0,1],[0,0,1,0]]"));
    folder.write("camera.json", format!("{{\"current\": {still}, \"previous\": {zoomed}}}"));
    moving("--camera camera.json --motion-units uv --forward");
    let [u, v] = read_flo(&folder, "out.flo")[14];
    assert!((u + 0.4).abs() < 1e-6 && (v + 1.0 / 3.0).abs() < 1e-6, "{u} {v}");

    folder.write(
        "m.flo",
        flo_bytes([10, 6], &(0..60).map(|i| [f32::from(i == 4), 0.0]).collect::<Vec<_>>()),
    );
    assert_eq!(moving("--upscale --jitter -0.2,-0.2"), 6 * 4);
    folder.fails(&format!("{PAIR} -o new.flo"), 1, &["m.flo", "d.pfm", "10x6", "5x3"]);
}

#[test]
fn exr_files_keep_their_layout_and_other_channels() {
    let folder = Folder::new();
    for (layer, is_half, is_multi_part, compression) in [
        ("ViewLayer", false, false, Compression::ZIP16),
        ("View Layer.001", true, true, Compression::PIZ),
        ("Depth.背景", true, false, Compression::B44),
    ] {
        folder.write(
            "in.EXR",
            exr_bytes(&blender_layer(layer, POLE), is_half, is_multi_part, compression),
        );
        let (mut expected, layout) = read_exr(&folder, "in.EXR");
        for name in ["Vector.X", "Vector.Y"] {
            let values = expected.get_mut(&format!("{layer}.{name}")).unwrap();
            *values = picture(&GROWN, values[POLE], 0.0);
        }
        folder.succeeds("dilate in.EXR -o out.exr");
        assert_eq!(read_exr(&folder, "out.exr"), (expected, layout), "{layer}");
    }
}

#[test]
fn exr_motion_is_turned_to_y_down_and_half_sky_is_sky() {
    let folder = Folder::new();
    folder.write("in.exr", exr_bytes(&blender_layer("L", POLE), true, false, Compression::RLE));
    folder.succeeds("dilate in.exr -o out.flo --sky all");
    assert_eq!(read_flo(&folder, "out.flo"), [[1.0, 0.25]; 15]);
    folder.succeeds("dilate in.exr -o out.exr --next-motion");
    assert_eq!(read_exr(&folder, "out.exr").0["L.Vector.W"], picture(&GROWN, 5.0, 0.0));
}

#[test]
fn every_layer_is_dilated_unless_one_is_picked() {
    let folder = Folder::new();
    folder.write(
        "in.exr",
        plain_exr(&blender_layer("A", POLE).into_iter().chain(blender_layer("B", 14)).collect()),
    );
    folder.succeeds("dilate in.exr -o out.exr");
    let (channels, _) = read_exr(&folder, "out.exr");
    assert_eq!(channels["A.Vector.X"], picture(&GROWN, 1.0, 0.0));
    assert_eq!(channels["B.Vector.X"], picture(&[8, 9, 13, 14], 1.0, 0.0));
    folder.fails("dilate in.exr -o out.flo", 1, &["\"A\", \"B\"", "--layer"]);
    folder.fails("dilate in.exr -o out.flo --layer C", 1, &["\"C\"", "B.Depth.Z"]);
    folder.succeeds("dilate in.exr -o out.flo --layer A");
    assert_eq!(read_flo(&folder, "out.flo"), picture(&GROWN, [1.0, 0.25], [0.0; 2]));
}

#[test]
fn a_missing_pass_lists_the_channels() {
    let folder = Folder::new();
    for (pass, kept) in [("Vector", "L.Depth.Z"), ("Depth", "L.Vector.X")] {
        let mut channels = blender_layer("L", POLE);
        channels.retain(|name, _| !name.contains(pass));
        folder.write("in.exr", plain_exr(&channels));
        folder.fails(
            "dilate in.exr -o out.exr",
            1,
            &["in.exr", &format!("no {pass} pass"), "L.Combined.R", kept],
        );
    }
}

#[test]
fn a_sequence_names_its_outputs_and_outlives_a_bad_frame() {
    let folder = Folder::new();
    folder.write("f07.exr", plain_exr(&blender_layer("L", 14)));
    folder.write("f08.exr", plain_exr(&blender_layer("L", POLE)));
    folder.succeeds("dilate f07.exr f08.exr -o out --disocclusion-out mask_###.png");
    assert_eq!(read_exr(&folder, "out/f08.exr").0["L.Vector.X"], picture(&GROWN, 1.0, 0.0));
    // The last column came from off screen.
    assert_eq!(read_png(&folder, "mask_007.png").into_bytes(), picture(&[9, 14], 255, 0));
    assert_eq!(read_png(&folder, "mask_008.png").into_bytes(), picture(&REVEALED, 255, 0));

    folder.fails("dilate f07.exr f08.exr -o one.exr", 2, &["one.exr", "folder"]);
    folder.fails("dilate f07.exr f08.exr -o .", 2, &["also an input"]);
    folder.write("f07.exr", "not an image");
    let outcome = folder.run("dilate f07.exr f08.exr -o ##.flo");
    assert!(outcome.status == Some(1) && outcome.stderr.contains("f07.exr"), "{outcome:?}");
    assert!(folder.path("08.flo").exists() && !folder.path("07.flo").exists());
}

#[test]
fn named_channels_take_an_encoding() {
    let folder = Folder::new();
    folder.write("in.exr", plain_exr(&blender_layer("L", POLE)));
    folder.fails("dilate in.exr -o out.flo --flip-y", 2, &["--motion-channels"]);
    folder.fails("dilate in.exr -o out.flo --depth-channel Pz", 1, &["in.exr", "Pz"]);
    folder.succeeds(
        "dilate in.exr --depth-channel L.Depth.Z --motion-channels L.Vector.Z,L.Vector.W --forward \
         -o out.flo --tile-max-out tiles.flo",
    );
    assert_eq!(read_flo(&folder, "out.flo"), picture(&GROWN, [3.0, 5.0], [0.0; 2]));
    assert_eq!(read_flo(&folder, "tiles.flo"), [[-3.0, -5.0]]);
}

#[test]
fn blur_smears_the_colour_of_multilayer_files_and_of_passes() {
    let folder = folder_with_pair();
    let mut channels = blender_layer("L", POLE);
    for name in ["L.Combined.R", "L.Combined.G", "L.Combined.B"] {
        channels.insert(name.into(), picture(&[POLE], 6.0, 0.0));
    }
    channels.insert("L.Vector.Y".into(), vec![0.0; 15]);
    folder.write("f1.exr", plain_exr(&channels));
    folder.write("f2.exr", plain_exr(&channels));
    folder.write("c.pfm", pfm_bytes(SIZE, &channels["L.Combined.R"]));
    folder.write("m.flo", flo_bytes(SIZE, &picture(&[POLE], [1.0, 0.0], [0.0; 2])));
    let is_smeared = |red: &[f32]| {
        red.iter().zip(picture(&[1, 2, 3], 2.0, 0.0)).all(|(a, b)| (a - b).abs() < 1e-5)
    };
    let passes = "blur --color c.pfm --depth d.pfm --motion m.flo --depth-kind linear";
    for backend in backends() {
        folder.succeeds(&format!("blur f1.exr f2.exr --shutter 3 -o out --backend {backend}"));
        let (written, _) = read_exr(&folder, "out/f2.exr");
        assert!(is_smeared(&written["L.Combined.G"]), "{written:?}");
        assert_eq!(written["L.Vector.X"], channels["L.Vector.X"]);
        folder.succeeds(&format!("{passes} --shutter 3 -o out.pfm --backend {backend}"));
        assert!(is_smeared(
            &Passes::decode(&folder.read("out.pfm"))
                .unwrap()
                .depth(&Default::default())
                .unwrap()
                .values
        ));
    }
    folder.succeeds(&format!("{passes} --shutter 3 -o out.png"));
    assert_eq!(read_png(&folder, "out.png").into_luma8().into_raw(), picture(&[1, 2, 3], 255, 0));
    folder.fails(&format!("{passes} --shutter -1 -o new.pfm"), 2, &["shutter"]);
    folder.fails(&format!("{passes} -o c.pfm"), 2, &["also an input"]);
    folder.fails("blur f1.exr --color-channels R,G,B -o new.exr", 1, &["f1.exr", "L.Combined.R"]);
}

#[test]
fn a_blurred_png_shows_the_display_window_in_srgb() {
    let (folder, mut channels) = (Folder::new(), blender_layer("L", POLE));
    // sRGB's red on the primaries of Rec. 2020, by ITU-R BT.2087.
    for (name, light) in [("R", 0.627_404), ("G", 0.069_097), ("B", 0.016_391)] {
        channels.insert(format!("L.Combined.{name}"), picture(&[POLE], light, 0.0));
    }
    folder.write("in.exr", plain_exr(&channels));
    let mut file = exr::prelude::read_all_flat_layers_from_file(folder.path("in.exr")).unwrap();
    let [red, green, blue, white] = Primaries::Rec2020.chromaticities().map(|[x, y]| Vec2(x, y));
    file.attributes.chromaticities = Some(Chromaticities { red, green, blue, white });
    // Overscan at the sides, a row without pixels above, and then no pixels at all.
    for (corner, pole) in [((1, -1), Some((1, 1))), ((9, 0), None)] {
        file.attributes.display_window = IntegerBounds::new(corner, (3, 4));
        file.write().to_file(folder.path("in.exr")).unwrap();
        folder.succeeds("blur in.exr -o out.png");
        let pixel = |x, y| image::Rgb([if Some((x, y)) == pole { 255 } else { 0 }, 0, 0]);
        assert_eq!(read_png(&folder, "out.png").into_rgb8(), image::RgbImage::from_fn(3, 4, pixel));
    }
    file.attributes.display_window = IntegerBounds::new((0, 0), (100_000, 100_000));
    file.write().to_file(folder.path("in.exr")).unwrap();
    folder.fails("blur in.exr -o new.png", 1, &["in.exr", "over the limit"]);
}

#[test]
fn bad_usage_is_status_2() {
    let folder = folder_with_pair();
    folder.fails("dilate --depth d.pfm --motion m.flo -o out.flo", 2, &["--depth-kind"]);
    for (arguments, word) in [
        ("-o out.png", "must end in .flo or .exr"),
        ("-o m.flo", "also an input"),
        ("-o out.flo --radius 9", "at most 8"),
        ("-o out.flo --preset d4r", "linear depth"),
        ("-o out.flo --preset fsr2 --threshold 0.2", "default rule"),
        ("-o out.flo --viewport 1,2,3", "4 values"),
        ("-o out --motion m.flo", "--depth has 1 files for 2 frames"),
    ] {
        folder.fails(&format!("{PAIR} {arguments}"), 2, &[word]);
    }
}

#[test]
fn mistakes_are_not_passed_over_in_silence() {
    let folder = folder_with_pair();
    folder.write("in.exr", plain_exr(&blender_layer("L", POLE)));
    folder.fails(
        "dilate --depth d.pfm --motion m.flo --depth-kind reversed -o out.flo",
        1,
        &["linear?"],
    );
    folder.fails("dilate in.exr -o out.flo --next-motion", 2, &["--next-motion"]);
    folder.fails("dilate in.exr -o new/deeper/ --preview flow.jpg", 2, &["flow.jpg"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_one_output_leaves_the_other_untouched() {
    for (full, kept) in [("out.flo", "flow.png"), ("flow.png", "out.flo")] {
        let folder = folder_with_pair();
        std::os::unix::fs::symlink("/dev/full", folder.path(full)).unwrap();
        folder.write(kept, "old");
        folder.fails(&format!("{PAIR} -o out.flo --preview flow.png"), 1, &[full]);
        assert_eq!(folder.read(kept), b"old");
    }
}

#[test]
fn bad_files_name_their_cause() {
    let folder = folder_with_pair();
    folder.write("in.exr", plain_exr(&blender_layer("L", POLE)));
    let pair = format!("{PAIR} -o out.flo");
    for (name, arguments, format) in [
        ("d.pfm", &*pair, "PFM"),
        ("m.flo", &pair, ".flo"),
        ("in.exr", "dilate in.exr -o out.flo", "EXR"),
    ] {
        let whole = folder.read(name);
        std::fs::remove_file(folder.path(name)).unwrap();
        folder.fails(arguments, 1, &[name, "cannot read"]);
        for (bytes, cause) in
            [(&b""[..], "empty"), (&whole[..whole.len() - 3], "truncated"), (b"GIF89a", format)]
        {
            folder.write(name, bytes);
            folder.fails(arguments, 1, &[name, cause]);
        }
        folder.write(name, whole);
    }
}

#[test]
fn a_huge_header_is_refused_in_little_memory() {
    let folder = folder_with_pair();
    folder.write("d.pfm", "Pf\n100000 100000\n-1\n1234");
    folder.fails(&format!("{PAIR} -o out.flo"), 1, &["100000x100000"]);
    for (side, cause) in [(100_000, "over the limit"), (20_000, "truncated")] {
        let mut bytes = plain_exr(&blender_layer("L", POLE));
        let mut set = |attribute: &[u8], value: &[i32]| {
            let at = bytes.windows(attribute.len()).position(|window| window == attribute).unwrap()
                + attribute.len()
                + 4;
            bytes[at..][..4 * value.len()].copy_from_slice(
                &value.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
            );
        };
        set(b"dataWindow\0box2i\0", &[0, 0, side - 1, side - 1]);
        set(b"chunkCount\0int\0", &[side / 16]);
        folder.write("in.exr", bytes);
        let outcome = folder.run_after("ulimit -v 1000000", "dilate in.exr -o out.flo");
        assert!(outcome.status == Some(1) && outcome.stderr.contains(cause), "{outcome:?}");
    }
}

/// The bytes with a few of them changed, and perhaps cut short.
fn damaged(bytes: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let len = bytes.len();
    let place = prop_oneof![0..16usize, 0..len];
    (prop::collection::vec((place, any::<u8>()), 0..4), prop_oneof![Just(len), 0..len]).prop_map(
        move |(changes, kept)| {
            let mut bytes = bytes.clone();
            changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
            bytes[..kept].to_vec()
        },
    )
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_damaged_exr_gives_a_result_or_a_message(
        bytes in prop_oneof![
            damaged(plain_exr(&blender_layer("L", POLE))),
            damaged(exr_bytes(&blender_layer("L", POLE), true, true, Compression::PIZ)),
        ],
    ) {
        let folder = Folder::new();
        folder.write("in.exr", bytes);
        let outcome = folder.run("dilate in.exr -o out.exr");
        let is_reported = outcome.status == Some(1) && outcome.stderr.contains("in.exr");
        prop_assert!(outcome.status == Some(0) || is_reported, "{:?}", outcome);
        prop_assert_eq!(folder.path("out.exr").exists(), !is_reported);
    }
}
