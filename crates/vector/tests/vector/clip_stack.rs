//! The clip stack's twin and kernel, against a sequential walk.

use proptest::prelude::*;
use twinpass_gpu_core::testing::seeded;
use twinpass_vector::Error;
use twinpass_vector::clip_stack::{self, Element, NO_PARENT, UNBOUNDED};

/// A box to push, or a pop.
type Step = Option<[f32; 4]>;

/// Parents and the bits of the bounds, or the error's message.
type Outcome = Result<(Vec<u32>, Vec<[u32; 4]>), String>;

fn walk(steps: &[Step]) -> Outcome {
    let mut stack: Vec<(u32, [f32; 4])> = Vec::new();
    let top = |stack: &[(u32, [f32; 4])]| stack.last().copied().unwrap_or((NO_PARENT, UNBOUNDED));
    let (mut parents, mut bounds) = (Vec::new(), Vec::new());
    for (position, step) in steps.iter().enumerate() {
        let (parent, outer) = top(&stack);
        if let Some(own) = step {
            let tighter = |edge: usize| if own[edge].total_cmp(&outer[edge]).is_gt() == (edge < 2) { own } else { &outer }[edge];
            stack.push((position as u32, std::array::from_fn(tighter)));
        } else if stack.pop().is_none() {
            return Err(Error::UnmatchedPop { position }.to_string());
        }
        parents.push(parent);
        bounds.push(top(&stack).1.map(f32::to_bits));
    }
    if stack.is_empty() {
        Ok((parents, bounds))
    } else {
        Err(Error::UnmatchedPush { open: stack.len() }.to_string())
    }
}

type Backend<'a> = &'a dyn Fn(&[Element], &mut [u32], &mut [[f32; 4]]) -> Result<(), Error>;

fn check(steps: &[Step]) {
    let elements: Vec<_> =
        steps.iter().map(|step| step.map_or(Element::POP, Element::push)).collect();
    let want = walk(steps);
    let compare = |name: &str, backend: Backend<'_>| {
        let (mut parents, mut bounds) = (vec![7; steps.len()], vec![[7.0; 4]; steps.len()]);
        let result =
            backend(&elements, &mut parents, &mut bounds).map_err(|error| error.to_string());
        let got = result
            .map(|()| (parents, bounds.iter().map(|edges| edges.map(f32::to_bits)).collect()));
        assert_eq!(got.as_ref().err(), want.as_ref().err(), "{name}");
        assert!(got == want, "{name} differs from the walk on {} elements", steps.len());
    };
    compare("the twin", &clip_stack::resolve);
    #[cfg(feature = "gpu")]
    for (name, gpu) in [
        ("the kernel", twinpass_gpu_core::testing::gpu()),
        ("the kernel in pieces", twinpass_gpu_core::testing::tiny_gpu()),
    ] {
        let Some(gpu) = gpu else { continue };
        compare(name, &|elements, parents, bounds| {
            clip_stack::Resolver::new(gpu)?.run(elements, parents, bounds)
        });
    }
}

/// Runs of pushes and of pops, then the pops that balance them. Boxes mostly shrink, so that every level matters.
fn balanced(runs: &[(usize, usize)], edges: &[f32]) -> Vec<Step> {
    let (mut steps, mut depth) = (Vec::new(), 0);
    for &(pushes, pops) in runs {
        for _ in 0..pushes {
            let edge = |side: usize| edges[(steps.len() * 5 + side) % edges.len()];
            steps.push(Some([edge(0), edge(1) + depth as f32, edge(2), edge(3) - depth as f32]));
            depth += 1;
        }
        steps.extend(vec![None; pops.min(depth)]);
        depth -= pops.min(depth);
    }
    steps.extend(vec![None; depth]);
    steps
}

fn sequence() -> impl Strategy<Value = Vec<Step>> {
    let run = || prop_oneof![8 => 0usize..4, 3 => 0usize..40, 1 => 200usize..1200];
    let odd = prop::sample::select(
        &[0.0, -0.0, 1e-42, -1e-42, f32::MAX, f32::INFINITY, f32::NEG_INFINITY][..],
    );
    let edges =
        prop_oneof![prop::collection::vec(-1e5f32..1e5, 1..200), prop::collection::vec(odd, 1..40)];
    (prop::collection::vec((run(), run()), 0..300), edges)
        .prop_map(|(runs, edges)| balanced(&runs, &edges))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn equals_a_sequential_walk(steps in sequence()) {
        check(&steps);
    }

    #[test]
    fn unbalanced_input_is_the_walks_error(mut steps in sequence(), at: prop::sample::Index, push: bool) {
        steps.insert(at.index(steps.len() + 1), push.then_some([0.0; 4]));
        prop_assert!(walk(&steps).is_err());
        check(&steps);
    }
}

#[test]
fn lengths_around_a_block() {
    for pairs in [0, 1, 127, 128, 129, 256, 257, 4096, 4097] {
        check(&balanced(&[(pairs, 0)], &[1.0, 2.0, 3.0]));
    }
}

#[test]
fn an_outermost_box_reaches_100_000_levels_down() {
    let mut steps = balanced(&[(100_000, 70_000), (300, 0)], &[-1.0, -2.0, 5e6, 6e6, 0.0]);
    steps[0] = Some([7e6, 0.0, 8e6, 1e7]);
    check(&steps);
}

#[test]
fn a_box_with_nan_is_empty_and_short_outputs_are_refused() {
    let elements = [Element::push([f32::from_bits(u32::MAX), 0.0, 1.0, 1.0]), Element::POP];
    let (mut parents, mut bounds) = ([0; 2], [[0.0; 4]; 2]);
    clip_stack::resolve(&elements, &mut parents, &mut bounds).unwrap();
    assert!(bounds[0][0] > bounds[0][2]);
    let result = clip_stack::resolve(&elements, &mut parents[..1], &mut bounds);
    assert!(matches!(result, Err(Error::ClipStackLengths { elements: 2, parents: 1, bounds: 2 })));
}
