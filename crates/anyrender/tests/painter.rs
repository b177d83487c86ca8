//! anyrender's calls give the pictures that its documentation describes, on both renderers.

use std::sync::Arc;

use anyrender::filters::{FilterColorSpace, FilterEffect, FilterInputs};
use anyrender::{
    AntiAliasing, BoxShadowKind, Filter, ImageRenderer, MaskMode, NonUniformRoundedRect, Paint,
    PaintRef, PaintScene, Pattern,
};
use twinpass_anyrender::{CpuImageRenderer, Error, Painter};
use twinpass_vector::kurbo::{Affine, Rect, Vec2};
use twinpass_vector::peniko::{Color, Fill, Mix};

const SIDE: u32 = 32;
const ALL: Rect = Rect::new(0.0, 0.0, 32.0, 32.0);
const LEFT: Rect = Rect::new(0.0, 0.0, 16.0, 32.0);
const RED: Color = Color::from_rgb8(255, 0, 0);

fn fill<'a>(scene: &mut impl PaintScene, paint: impl Into<PaintRef<'a>>, area: Rect) {
    scene.fill(Fill::NonZero, Affine::IDENTITY, paint, None, &area, AntiAliasing::Enabled);
}

/// Checks pixels of the middle row, to within a level.
#[track_caller]
fn expect(draw: impl Fn(&mut Painter), wanted: &[(usize, [u8; 4])]) {
    let (mut on_cpu, mut pictures) = (CpuImageRenderer::new(SIDE, SIDE), vec![Vec::new()]);
    on_cpu.render_to_vec(&draw, &mut pictures[0]);
    assert!(on_cpu.take_error().is_none());
    #[cfg(feature = "gpu")]
    if let Some(gpu) = twinpass_gpu_core::testing::gpu() {
        let mut on_gpu = twinpass_anyrender::GpuImageRenderer::with_gpu(gpu, SIDE, SIDE).unwrap();
        pictures.push(Vec::new());
        on_gpu.render_to_vec(&draw, &mut pictures[1]);
        assert!(on_gpu.take_error().is_none());
    }
    for picture in pictures {
        for &(x, want) in wanted {
            let got = &picture[4 * (16 * SIDE as usize + x)..][..4];
            assert!(
                got.iter().zip(want).all(|(got, want)| got.abs_diff(want) <= 1),
                "{x} is {got:?}, not {want:?}"
            );
        }
    }
}

#[test]
fn a_layer_is_filtered_and_then_clipped_and_faded() {
    let moved = Arc::new(Filter::single(FilterEffect::Offset(Vec2::new(8.0, 0.0)), ALL));
    let draw = |scene: &mut Painter| {
        scene.push_layer(
            Fill::NonZero,
            Mix::Normal,
            0.5,
            Affine::IDENTITY,
            &LEFT,
            Some(moved.clone()),
            None,
        );
        fill(scene, RED, LEFT);
        scene.pop_layer();
    };
    expect(draw, &[(7, [0; 4]), (8, [128, 0, 0, 128]), (16, [0; 4])]);
}

#[test]
fn each_filter_of_a_list_cuts_its_input_to_its_own_region() {
    let mut filter = Filter::new(ALL);
    filter.add_with_color_space(
        FilterEffect::invert(1.0),
        FilterInputs::NONE,
        FilterColorSpace::Srgb,
    );
    filter.set_region(Rect::new(4.0, 0.0, 24.0, 32.0));
    filter.add(FilterEffect::Offset(Vec2::new(8.0, 0.0)), FilterInputs::NONE);
    let draw = |scene: &mut Painter| {
        scene.push_layer(
            Fill::NonZero,
            Mix::Normal,
            1.0,
            Affine::IDENTITY,
            &ALL,
            Some(filter.clone().into()),
            None,
        );
        fill(scene, RED, ALL);
    };
    expect(draw, &[(11, [0; 4]), (12, [0, 255, 255, 255]), (24, [0; 4])]);
}

#[test]
fn a_backdrop_filter_sees_what_lies_under_its_layer() {
    let inverted = Arc::new(Filter::single(FilterEffect::invert(1.0), ALL));
    let draw = |scene: &mut Painter| {
        fill(scene, RED, ALL);
        scene.push_layer(
            Fill::NonZero,
            Mix::Normal,
            1.0,
            Affine::IDENTITY,
            &LEFT,
            None,
            Some(inverted.clone()),
        );
        scene.pop_layer();
    };
    expect(draw, &[(15, [0, 255, 255, 255]), (16, [255, 0, 0, 255])]);
}

#[test]
fn a_mask_removes_what_lies_outside_its_clip() {
    let draw = |scene: &mut Painter| {
        scene.push_layer(Fill::NonZero, Mix::Normal, 1.0, Affine::IDENTITY, &ALL, None, None);
        fill(scene, RED, ALL);
        scene.push_mask_layer(Fill::NonZero, MaskMode::Luminance, Affine::IDENTITY, &LEFT);
        fill(scene, Color::from_rgb8(51, 51, 51), ALL);
    };
    expect(draw, &[(15, [51, 0, 0, 51]), (16, [0; 4])]);
}

#[test]
fn a_pattern_repeats_its_tile() {
    let mut tile = anyrender::Scene::new();
    fill(&mut tile, RED, Rect::new(0.0, 0.0, 2.0, 4.0));
    let stripes = Pattern::new(tile, Rect::new(0.0, 0.0, 4.0, 4.0));
    expect(|scene| fill(scene, &stripes, ALL), &[(21, [255, 0, 0, 255]), (22, [0; 4])]);
}

#[test]
fn a_box_shadow_keeps_to_its_side_of_the_box() {
    let card = NonUniformRoundedRect::new(Rect::new(-99.0, -99.0, 16.0, 99.0), Default::default());
    // Half a pixel from the edge of a blur of 4, a Gaussian has 45% of its weight on the other side.
    let (edge, under) = ([115, 0, 0, 115], [140, 0, 0, 140]);
    for (kind, inside, outside) in [
        (BoxShadowKind::Outset, [0; 4], edge),
        (BoxShadowKind::OutsetUnclipped, under, edge),
        (BoxShadowKind::Inset, edge, [0; 4]),
    ] {
        let draw = |scene: &mut Painter| {
            scene.draw_box_shadow(Affine::IDENTITY, &card, Vec2::ZERO, 0.0, 4.0, RED, kind)
        };
        expect(draw, &[(15, inside), (16, outside)]);
    }
}

#[test]
fn a_call_that_fails_leaves_its_error_and_the_rest_is_drawn() {
    let (mut renderer, mut pixels) = (CpuImageRenderer::new(1, 1), Vec::new());
    let draw = |scene: &mut Painter| {
        fill(scene, Paint::Custom(&() as &(dyn std::any::Any + Send + Sync)), ALL);
        scene.push_clip_layer(Fill::NonZero, Affine::scale(f64::NAN), &ALL);
        scene.pop_layer();
        fill(scene, RED, ALL);
    };
    renderer.render_to_vec(draw, &mut pixels);
    assert_eq!(pixels, [255, 0, 0, 255]);
    assert!(matches!(renderer.take_error(), Some(Error::UnknownPaint)));
    renderer.render(|_| (), &mut [0; 3]);
    assert!(matches!(renderer.take_error(), Some(Error::Vector(_))));
}
