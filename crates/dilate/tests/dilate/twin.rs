//! The twin against the reference.

use proptest::prelude::*;
use proptest::sample::select;
use twinpass_dilate::f16;

use crate::cases::{FILLS, RULES, Variant, Vector, for_cases};
use crate::reference::reference;

fn any_variant() -> impl Strategy<Value = Variant> {
    let radius = select(&[0, 1, 1, 2, 3, 8][..]);
    (select(&RULES[..]), radius, select(&FILLS[..]), 0..16u32, any::<[bool; 4]>()).prop_map(
        |(rule, radius, sky_fill, extras, [upscaled, threshold, history, copy_padding])| Variant {
            upscaled,
            threshold,
            extras,
            history,
            copy_padding,
            ..Variant::new(rule, radius, sky_fill)
        },
    )
}

/// The variants that the twin does in one sweep.
fn plain_3x3() -> impl Strategy<Value = Variant> {
    (select(&RULES[..3]), select(&FILLS[..]), any::<bool>())
        .prop_map(|(rule, fill, threshold)| Variant { threshold, ..Variant::new(rule, 1, fill) })
}

fn check<M: Vector>(count: u32, variants: impl Strategy<Value = Variant>) {
    for_cases::<M>(count, variants, [75, 44], |case| {
        case.twin().assert_same_bits(&reference(case), &case.options);
    });
}

#[test]
fn any_options_match_the_reference() {
    check::<[f16; 2]>(200, any_variant());
    check::<[f32; 2]>(200, any_variant());
}

#[test]
fn the_3x3_sweep_matches_the_reference() {
    check::<[f16; 2]>(200, plain_3x3());
    check::<[f32; 2]>(200, plain_3x3());
}
