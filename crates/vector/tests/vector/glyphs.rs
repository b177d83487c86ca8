//! Glyph runs. Every right value follows from the boxes of the test font.

use twinpass_vector::kurbo::{Affine, Join, Stroke, Vec2};
use twinpass_vector::peniko::{Color, FontData, Gradient};
use twinpass_vector::{Error, Glyph, GlyphRun, Options, PlaneMut, Scene, render};

use crate::font::{self, BAR, BOX, LAYERS, PICTURE, RAMP, SPACE, font};
use crate::picture::{BLUE, GREEN, Picture, RED, pictures, views};

/// Glyphs 12.25 apart on the baseline y = 20, from x = 1 on.
fn drawn(run: &GlyphRun<'_>, ids: &[u32]) -> Vec<Picture> {
    let mut scene = Scene::new();
    let glyphs = ids.iter().enumerate().map(|(index, &id)| Glyph {
        id,
        x: 1.0 + 12.25 * index as f32,
        y: 20.0,
    });
    scene.draw_glyphs(run, glyphs).unwrap();
    views(&scene, Affine::IDENTITY, [48, 32])
}

#[test]
fn outlines_stand_on_the_baseline_at_fractions_of_a_pixel() {
    let font = font();
    for picture in drawn(&GlyphRun::new(&font, 20.0, Color::WHITE), &[BOX, BOX, SPACE]) {
        picture.expect_all(1.0, |at| {
            let overlap =
                |left: f64| ((at.x + 0.5).min(left + 8.0) - (at.x - 0.5).max(left)).max(0.0);
            Some([if (6.0..20.0).contains(&at.y) { overlap(3.0) + overlap(15.25) } else { 0.0 }; 4])
        });
    }
}

#[test]
fn a_run_can_be_varied_stroked_emboldened_and_slanted() {
    let (font, pen) = (font(), Stroke::new(2.0).with_join(Join::Miter));
    let plain = GlyphRun::new(&font, 20.0, Color::WHITE);
    let [medium, black] = [650.0, 2000.0]
        .map(|weight| GlyphRun::coords_for(&font, &[(*b"wght", weight), (*b"none", 1.0)]).unwrap());
    let mut runs = [plain; 7];
    (runs[0].coords, runs[1].coords, runs[2].style) = (&medium, &black, (&pen).into());
    (runs[3].embolden, runs[4].alpha) = (Vec2::new(1.0, 0.5), 0.4);
    runs[5].transform = Affine::rotate(0.1).pre_translate((5.0, 0.0).into()).then_scale(1.2);
    let inks =
        [11.0 * 14.0, 14.0 * 14.0, 160.0 - 72.0, 10.0 * 15.0, 0.4 * 112.0, 1.44 * 112.0, 112.0];
    for (run, ink) in runs.iter().zip(inks) {
        drawn(run, &[BOX]).iter().for_each(|picture| picture.expect_ink(ink, 0.2));
    }
    // The top leans to the right.
    runs[6].glyph_transform = Some(Affine::skew(0.5, 0.0));
    for picture in drawn(&runs[6], &[BOX]) {
        assert_eq!([(5, 19), (5, 6), (15, 6)].map(|(x, y)| picture.at(x, y)[3]), [255, 0, 255]);
    }
}

#[test]
fn a_gradient_runs_across_the_whole_run() {
    let (font, ramp) =
        (font(), Gradient::new_linear((0.5, 0.0), (20.5, 0.0)).with_stops([RED, BLUE]));
    let (mut run, pen) = (GlyphRun::new(&font, 10.0, &ramp), Stroke::new(4.0));
    for style in [run.style, (&pen).into()] {
        run.style = style;
        for picture in drawn(&run, &[BAR, BAR]) {
            picture.expect(5, 19, [191, 0, 64, 255]);
            picture.expect(15, 19, [64, 0, 191, 255]);
        }
    }
}

#[test]
fn colour_glyphs_have_their_layers_gradients_and_pictures() {
    let font = font();
    for (text, want) in [(GREEN, [0, 255, 0, 255]), (BLUE, [0, 0, 255, 255])] {
        for picture in drawn(&GlyphRun::new(&font, 10.0, text), &[LAYERS; 3]) {
            picture.expect(28, 14, [255, 0, 0, 255]);
            picture.expect(28, 19, want);
        }
    }
    for picture in drawn(&GlyphRun::new(&font, 10.0, GREEN), &[RAMP]) {
        picture.expect_ink(20.0, 0.0);
        picture.expect(3, 15, [191, 0, 64, 255]);
    }
    let mut run = GlyphRun::new(&font, 20.0, GREEN);
    run.alpha = 0.4;
    for picture in drawn(&run, &[PICTURE]) {
        picture.expect_ink(0.4 * 96.0, 0.1);
        picture.expect(5, 10, [102, 0, 0, 102]);
        picture.expect(12, 21, [0, 0, 102, 102]);
    }
}

#[test]
fn a_wrong_font_or_glyph_is_an_error_and_draws_nothing() {
    let (mut scene, good) = (Scene::new(), Glyph { id: BAR, x: 0.0, y: 4.0 });
    let fonts =
        [(b"wOF2 and so on".to_vec(), 0), (font::bytes()[..200].to_vec(), 0), (font::bytes(), 1)];
    for (bytes, index) in fonts {
        let result = scene
            .draw_glyphs(&GlyphRun::new(&FontData::new(bytes.into(), index), 9.0, RED), [good]);
        assert!(matches!(result, Err(Error::Font { .. })), "{result:?}");
    }
    let font = font();
    let run = GlyphRun::new(&font, 9.0, RED);
    assert!(matches!(
        scene.draw_glyphs(&run, [good, Glyph { id: 6, ..good }]),
        Err(Error::Font { .. })
    ));
    assert!(matches!(
        scene.draw_glyphs(&run, [good, Glyph { x: f32::NAN, ..good }]),
        Err(Error::NotFinite { .. })
    ));
    pictures(&scene, [4, 4]).iter().for_each(|picture| picture.expect_ink(0.0, 0.0));
}

#[test]
fn a_font_with_any_byte_changed_is_drawn_or_refused() {
    let (whole, mut refused) = (font::bytes(), 0);
    for (at, value) in (0..whole.len()).flat_map(|at| [(at, 0), (at, 0x7f), (at, 0xff)]) {
        let mut bytes = whole.clone();
        bytes[at] = value;
        let (font, mut scene) = (FontData::new(bytes.into(), 0), Scene::new());
        let mut run = GlyphRun::new(&font, 8.0, RED);
        run.coords = &[0x2000];
        match scene.draw_glyphs(&run, (0..6).map(|id| Glyph { id, x: 0.0, y: 8.0 })) {
            Ok(()) => {
                render(&scene, PlaneMut::new(&mut [[0; 4]; 64], 8, 8).unwrap(), &Options::default())
                    .unwrap()
            }
            Err(_) => refused += 1,
        }
    }
    assert!((1..whole.len() * 2).contains(&refused), "{refused} were refused");
}
