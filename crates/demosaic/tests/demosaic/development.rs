//! What development is for: true greys, neutral highlights and an exact curve.

use twinpass_demosaic::{
    Cfa, Development, GainMap, Method, Options, Orientation, Plane, PlaneMut, Rect,
};

use crate::reference::srgb_curve;
use crate::support::{Backend, Frame, methods, with_method, worst};

const BALANCE: [f32; 3] = [2.0, 1.0, 1.5];

fn developed(change: impl FnOnce(&mut Development)) -> Options {
    let mut options = with_method(Method::Bilinear);
    change(options.development.insert(Development::default()));
    options
}

/// What the sensor makes of balanced `light`, and development makes of that.
fn through_sensor(backend: &Backend, light: [f32; 3]) -> [f32; 3] {
    let frame =
        Frame::new(Cfa::RGGB, 4, 4, |_, _| [0, 1, 2].map(|c| (light[c] / BALANCE[c]).min(1.0)));
    backend.rgb(&frame, &developed(|development| development.white_balance = BALANCE))[5]
}

#[test]
fn grey_stays_grey_and_keeps_its_detail_until_all_channels_saturate() {
    for backend in Backend::all() {
        for light in (1..60).map(|step| step as f32 * 0.05) {
            let pixel = through_sensor(&backend, [light; 3]);
            assert!(
                worst(&[pixel], &[[light.min(2.0); 3]]) < 0.02,
                "{light} on {backend:?}: {pixel:?}"
            );
        }
    }
}

#[test]
fn unsaturated_channels_keep_their_headroom() {
    for backend in Backend::all() {
        assert_eq!(through_sensor(&backend, [1.7, 0.5, 1.2])[..2], [1.7, 0.5]);
        // A saturated red lamp stays red.
        assert_eq!(through_sensor(&backend, [5.0, 0.25, 0.0]), [2.0, 0.25, 0.0]);
        let [r, g, b] = through_sensor(&backend, [1.6, 1.2, 0.75]);
        assert!((r, b) == (1.6, 0.75) && (g - 1.175).abs() < 0.01, "{backend:?}: {r} {g} {b}");
    }
}

#[test]
fn a_blown_sky_is_neutral_right_up_to_a_twig() {
    let sky = |x: u32, y: u32| {
        let light =
            0.1 + 3.0 * (((x as f32 - 0.3 * y as f32 - 14.0).abs() - 2.0) / 3.0).clamp(0.0, 1.0);
        (light, BALANCE.map(|gain| (light / gain).min(1.0)))
    };
    for (method, cfa) in methods() {
        let mut options = developed(|development| development.white_balance = BALANCE);
        options.method = method;
        let picture = Backend::Cpu.rgb(&Frame::new(cfa, 48, 36, |x, y| sky(x, y).1), &options);
        for (i, pixel) in (0..).zip(picture).filter(|(i, _)| sky(i % 48, i / 48).0 > 3.0) {
            // Unrecovered, green would be half of red.
            assert!(pixel[1] > 0.75 * pixel[0].max(pixel[2]), "{method}, {cfa}: {pixel:?} at {i}");
        }
    }
}

#[test]
fn every_16_bit_code_of_the_srgb_curve_is_reached() {
    let light = |code: u32| match f64::from(code) / 65535.0 {
        low if low <= srgb_curve(0.003_130_8) => low / 12.92,
        high => ((high + 0.055) / 1.055).powf(2.4),
    };
    let frame = Frame::new(Cfa::RGGB, 256, 256, |x, y| [light(256 * y + x) as f32; 3]);
    for backend in Backend::all() {
        let pixels: Vec<[u16; 3]> =
            backend.run(&frame.mosaic(), &developed(|d| d.recover_highlights = false));
        for (code, pixel) in (0..).zip(pixels) {
            assert_eq!(
                u32::from(pixel[Cfa::RGGB.colour(code % 256, code / 256)]),
                code,
                "{backend:?}"
            );
        }
    }
}

#[test]
fn a_gain_map_follows_its_grid_and_holds_beyond_it() {
    let map = GainMap::new(2, 1, &[[1.0; 4], [3.0; 4]])
        .unwrap()
        .with_grid([0.25, 0.0], [0.5, 1.0])
        .unwrap();
    let options = developed(|development| development.gain_map = Some(map));
    for backend in Backend::all() {
        let picture = backend.rgb(&Frame::new(Cfa::BGGR, 8, 2, |_, _| [0.1; 3]), &options);
        let expected = [0.1, 0.1, 0.125, 0.175, 0.225, 0.275, 0.3, 0.3].map(|value| [value; 3]);
        assert!(worst(&picture[..8], &expected) < 1e-6, "{backend:?}: {picture:?}");
    }
}

#[test]
fn the_matrix_undoes_the_camera() {
    // A camera that sees sRGB with its channels mixed, and with uneven sensitivity.
    let xyz_to_srgb = [
        [3.240_454, -1.537_138, -0.498_531],
        [-0.969_266, 1.876_011, 0.041_556],
        [0.055_643, -0.204_026, 1.057_225],
    ];
    let (mix, sensitivity) =
        ([[0.7, 0.25, 0.05], [0.1, 0.8, 0.1], [0.0, 0.3, 0.7]], [0.5, 1.0, 0.7]);
    let product = |a: [[f32; 3]; 3], b: [[f32; 3]; 3]| {
        a.map(|row| [0, 1, 2].map(|c| (0..3).map(|k| row[k] * b[k][c]).sum()))
    };
    let balanced: [[f32; 3]; 3] = product(mix, xyz_to_srgb);
    let matrix = Development::camera_to_srgb(
        [0, 1, 2].map(|r| balanced[r].map(|value| value * sensitivity[r])),
    )
    .unwrap();
    assert!(worst(&product(matrix, mix), &Development::default().matrix) < 1e-4);
    assert!(Development::camera_to_srgb([[0.3, 0.4, 0.3]; 3]).is_err());
}

#[test]
fn rgb_develops_without_a_mosaic() {
    let source: Vec<_> = (0..600 * 70)
        .map(|i| [(i % 600) as f32 / 2048.0, (i / 600) as f32 / 128.0, 0.25])
        .collect();
    let mut options = developed(|development| development.white_balance = BALANCE);
    options.crop = Some(Rect { x: 3, y: 1, width: 590, height: 68 });
    options.orientation = Orientation::Rotate90;
    let mut picture = vec![[0.0; 3]; 590 * 68];
    let out = PlaneMut::new(&mut picture, 68, 590).unwrap();
    twinpass_demosaic::develop(Plane::new(&source, 600, 70).unwrap(), out, &options).unwrap();
    let expected: Vec<_> = (0..590 * 68)
        .map(|i| [(3 + i / 68) as f32 / 1024.0, (68 - i % 68) as f32 / 128.0, 0.375])
        .collect();
    assert_eq!(worst(&picture, &expected), 0.0);

    let (blown, mut picture) = ([[1.0; 3], [0.8, 1.0, 0.5]], [[0.0; 3]; 2]);
    let (options, out) =
        (developed(|d| d.white_balance = BALANCE), PlaneMut::new(&mut picture, 2, 1).unwrap());
    twinpass_demosaic::develop(Plane::new(&blown, 2, 1).unwrap(), out, &options).unwrap();
    assert!(worst(&picture, &[[2.0; 3], [1.6, 1.175, 0.75]]) < 1e-5, "{picture:?}");
}
