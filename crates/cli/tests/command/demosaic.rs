//! `twinpass demosaic`: plain mosaics here, camera raws in `raws` and `tags`, and files of several
//! frames in `frames`.

mod dng;
mod frames;
mod raws;
mod tags;

use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, ImageFormat, Luma};
use proptest::prelude::*;
use tiff::encoder::colortype::{ColorType, Gray32, Gray32Float, GrayI32};

use crate::harness::{Folder, backends};

const XTRANS: &str = "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG";

/// An 11x9 BGGR mosaic of one colour.
fn mosaic<T: image::Primitive>([r, g, b]: [T; 3]) -> ImageBuffer<Luma<T>, Vec<T>> {
    ImageBuffer::from_fn(11, 9, |x, y| Luma([[b, g, r][(x % 2 + y % 2) as usize]]))
}

fn pgm(white: u16, colour: [u16; 3]) -> Vec<u8> {
    let samples = mosaic(colour).into_raw().into_iter().flat_map(u16::to_be_bytes);
    format!("P5\n# a comment\n11 9\n{white}\n").bytes().chain(samples).collect()
}

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn tiff_of<C: ColorType<Inner: image::Primitive>>(colour: [C::Inner; 3]) -> Vec<u8>
where
    [C::Inner]: tiff::encoder::TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    encoder.write_image::<C>(11, 9, &mosaic(colour)).unwrap();
    file.into_inner()
}

fn linear_exr(folder: &Folder, name: &str) -> Vec<[f32; 3]> {
    // Blocks of rows arrive in the order in which the decoder's threads finish them.
    let image = exr::prelude::read_first_rgba_layer_from_file(
        folder.path(name),
        |size, _| vec![vec![[0.0; 3]; size.x()]; size.y()],
        |rows, at, (r, g, b, _): (f32, f32, f32, f32)| rows[at.y()][at.x()] = [r, g, b],
    );
    image.unwrap().layer_data.channel_data.pixels.concat()
}

/// The command either writes its output, or fails in good order and writes none.
fn assert_survives(input: &[u8], arguments: &str) -> Result<(), TestCaseError> {
    let folder = Folder::new();
    folder.write("in", input);
    let outcome = folder.run_after(
        "ulimit -v 1000000",
        &format!("demosaic in -o out.png -m bilinear --backend cpu {arguments}"),
    );
    prop_assert_eq!(
        outcome.status,
        Some(if folder.path("out.png").exists() { 0 } else { 1 }),
        "{:?}",
        outcome
    );
    Ok(())
}

#[test]
fn a_mosaic_keeps_its_size_scale_and_depth() {
    let (folder, deep, shallow) = (Folder::new(), [60_001u16, 12_345, 7], [200u8, 100, 3]);
    folder.write("16.pgm", pgm(65535, deep));
    folder.write("16.png", encoded(mosaic(deep), ImageFormat::Png));
    folder.write("16.tiff", encoded(mosaic(deep), ImageFormat::Tiff));
    folder.write("16-as-u32.tiff", tiff_of::<Gray32>(deep.map(u32::from)));
    folder.write("16-as-i32.tiff", tiff_of::<GrayI32>(deep.map(i32::from)));
    folder.write("8.png", encoded(mosaic(shallow), ImageFormat::Png));
    folder.write(
        "8-as-rgba.png",
        encoded(DynamicImage::from(mosaic(shallow)).into_rgba8(), ImageFormat::Png),
    );
    let deep = DynamicImage::from(ImageBuffer::from_pixel(11, 9, image::Rgb(deep)));
    let shallow = DynamicImage::from(ImageBuffer::from_pixel(11, 9, image::Rgb(shallow)));
    for input in folder.names() {
        for output in ["out.png", "out.ppm", "out.tif"] {
            folder.succeeds(&format!("demosaic {input} --cfa bggr -o {output}"));
            let expected = if input.starts_with("16") { &deep } else { &shallow };
            assert_eq!(&image::open(folder.path(output)).unwrap(), expected, "{input} to {output}");
        }
    }
    for backend in backends() {
        folder
            .succeeds(&format!("demosaic 16.pgm --cfa BGGR -o out.png -m ahd --backend {backend}"));
        assert_eq!(image::open(folder.path("out.png")).unwrap(), deep);
    }
    let png = png::Decoder::new(Cursor::new(folder.read("out.png"))).read_info().unwrap();
    assert!(png.info().srgb.is_none(), "nothing is known of its colours");
}

#[test]
fn a_12_bit_pgm_gives_a_12_bit_ppm() {
    let folder = Folder::new();
    folder.write("a.pgm", pgm(4095, [4095, 1234, 1]));
    folder.succeeds("demosaic a.pgm --cfa BGGR -o a.ppm");
    let pixel = [4095u16, 1234, 1].map(u16::to_be_bytes);
    assert_eq!(
        folder.read("a.ppm"),
        [b"P6\n11 9\n4095\n".to_vec(), pixel.as_flattened().repeat(99)].concat()
    );
}

#[test]
fn floats_are_neither_clipped_nor_rounded() {
    let (folder, colour) = (Folder::new(), [125_000.5, 0.333_251, -0.25]);
    folder.write("a.tiff", tiff_of::<Gray32Float>(colour));
    folder.succeeds("demosaic a.tiff --cfa BGGR -m bilinear -o a.exr");
    assert_eq!(linear_exr(&folder, "a.exr"), [colour; 99]);
    folder.fails("demosaic a.tiff --cfa BGGR -o a.png", 1, &["a.tiff", "--depth 32"]);
}

#[test]
fn integers_past_16_bits_keep_their_scale_or_need_a_white() {
    let folder = Folder::new();
    folder.write("a.tiff", tiff_of::<Gray32>([255 << 12, 100 << 12, 3 << 12]));
    folder.fails("demosaic a.tiff --cfa BGGR -o a.png", 1, &["a.tiff", "--white"]);
    folder.succeeds("demosaic a.tiff --cfa BGGR -m bilinear -o a.exr");
    assert_eq!(linear_exr(&folder, "a.exr"), [[255.0, 100.0, 3.0].map(|v| v * 4096.0); 99]);
    folder.succeeds("demosaic a.tiff --cfa BGGR --white 1044480 --depth 8 -o a.png");
    assert_eq!(image::open(folder.path("a.png")).unwrap().into_bytes(), [255, 100, 3].repeat(99));
}

#[test]
fn bad_mosaics_and_options_are_refused_with_their_cause() {
    let (folder, good) = (Folder::new(), pgm(65535, [1, 2, 3]));
    folder.write("good.pgm", &good);
    folder.write("short.pgm", &good[..good.len() - 1]);
    folder.write("huge.pgm", "P5 100000 100000 255 x");
    folder.write("thin.pgm", "P5 1 4 255 abcd");
    folder.write("grey.tiff", encoded(mosaic([1u16, 2, 3]), ImageFormat::Tiff));
    folder.write(
        "colour.png",
        encoded(ImageBuffer::from_pixel(8, 8, image::Rgb([1u8, 2, 3])), ImageFormat::Png),
    );
    folder.fails("demosaic short.pgm --cfa RGGB -o a.png", 1, &["short.pgm", "truncated"]);
    folder.fails("demosaic huge.pgm --cfa RGGB -o a.png", 1, &["100000x100000", "limit"]);
    folder.fails("demosaic thin.pgm --cfa RGGB -o a.png", 1, &["thin.pgm", "1x4"]);
    folder.fails("demosaic colour.png --cfa RGGB -o a.png", 1, &["colour.png", "one channel"]);
    folder.fails("demosaic good.pgm -o a.png", 1, &["good.pgm", "--cfa"]);
    folder.fails("demosaic grey.tiff -o a.png", 1, &["grey.tiff", "--cfa"]);
    folder.fails("demosaic good.pgm --cfa RGGB -o nowhere/a.png", 1, &["nowhere"]);
    folder.fails("demosaic good.pgm --cfa RGB -o a.png", 2, &["3 letters"]);
    folder.fails(
        "demosaic good.pgm --cfa RGBG -o a.png",
        2,
        &["RGBG", "neither Bayer nor X-Trans"],
    );
    folder.fails(
        &format!("demosaic good.pgm --cfa {XTRANS} -m ahd -o a.png"),
        2,
        &["ahd needs a Bayer"],
    );
    folder.fails("demosaic good.pgm --cfa RGGB -o a.bmp", 2, &["a.bmp", ".png"]);
    folder.fails("demosaic good.pgm --cfa RGGB -o a.jpg --depth 16", 2, &["--depth"]);
    folder.fails("demosaic good.pgm --cfa RGGB -o a.png --noise loud", 2, &["--noise"]);
    folder.fails("demosaic grey.tiff --cfa RGGB -o grey.tiff", 2, &["also an input"]);
}

proptest! {
    #![proptest_config(twinpass_gpu_core::testing::seeded(100))]

    #[test]
    fn a_damaged_mosaic_never_crashes_the_command(
        format in 0..4usize,
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
        length in prop_oneof![4 => Just(usize::MAX), 1 => 0..300usize],
    ) {
        let mut bytes = match format {
            0 => pgm(4095, [1, 2, 3]),
            1 => encoded(mosaic([1u16, 2, 3]), ImageFormat::Png),
            2 => encoded(mosaic([1u8, 2, 3]), ImageFormat::Tiff),
            _ => tiff_of::<Gray32Float>([0.1, 0.2, 0.3]),
        };
        damage.into_iter().for_each(|(at, value)| *at.get_mut(&mut bytes) = value);
        bytes.truncate(length);
        assert_survives(&bytes, "--cfa RGGB")?;
    }
}
