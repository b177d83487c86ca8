//! The clip stack on a million elements, beside a sequential walk.

use anyhow::ensure;
use twinpass_gpu_core::block_on;
use twinpass_vector::clip_stack::{self, Element, NO_PARENT, Resolver, UNBOUNDED};

use crate::harness::Bench;

pub(super) fn run(bench: &Bench) -> anyhow::Result<()> {
    let len = if bench.args.small { 20_000 } else { 1_000_000 };
    // The chance of a push, in 256ths, while there is room to close it.
    for (name, push_chance) in [("shallow", 112), ("random", 128), ("deep", 256)] {
        let case = format!("vector/clip-stack/{name}");
        if bench.wants(&case) {
            time(bench, &case, &sequence(len, push_chance))?;
        }
    }
    Ok(())
}

/// A balanced sequence of boxes and pops.
fn sequence(len: usize, push_chance: u64) -> Vec<Option<[f32; 4]>> {
    let (mut state, mut depth) = (1u64, 0);
    let next = |position| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let push = depth == 0 || (depth < len - position && state >> 56 < push_chance);
        depth = if push { depth + 1 } else { depth - 1 };
        let edge = |shift: u32| f32::from((state >> shift) as u8);
        push.then(|| [edge(16), edge(24), 1000.0 + edge(32), 1000.0 + edge(40)])
    };
    (0..len).map(next).collect()
}

fn walk(sequence: &[Option<[f32; 4]>], parents: &mut [u32], bounds: &mut [[f32; 4]]) {
    let (mut stack, mut top) = (Vec::new(), (NO_PARENT, UNBOUNDED));
    for (position, element) in sequence.iter().enumerate() {
        parents[position] = top.0;
        top = match element {
            Some([left, upper, right, lower]) => {
                stack.push(top);
                let outer = top.1;
                (
                    position as u32,
                    [
                        left.max(outer[0]),
                        upper.max(outer[1]),
                        right.min(outer[2]),
                        lower.min(outer[3]),
                    ],
                )
            }
            None => stack.pop().unwrap_or(top),
        };
        bounds[position] = top.1;
    }
}

fn time(bench: &Bench, case: &str, sequence: &[Option<[f32; 4]>]) -> anyhow::Result<()> {
    let len = sequence.len();
    let elements: Vec<_> =
        sequence.iter().map(|element| element.map_or(Element::POP, Element::push)).collect();
    let mut want = (vec![0; len], vec![[0.0; 4]; len]);
    let mut got = want.clone();
    let sequential = bench.time_cpu(|| {
        walk(sequence, &mut want.0, &mut want.1);
        Ok(())
    })?;
    let beside = Some(("sequential walk", sequential));
    if bench.cpu() {
        let twin =
            bench.time_cpu(|| Ok(clip_stack::resolve(&elements, &mut got.0, &mut got.1)?))?;
        ensure!(got == want, "{case}: the twin differs from a sequential walk");
        bench.report(case, twin, beside);
    }
    let Some(gpu) = bench.gpu() else { return Ok(()) };
    let resolver = Resolver::new(gpu)?;
    let (input, parents, bounds, balance) =
        (gpu.buffer_from(&elements)?, gpu.buffer(len)?, gpu.buffer(len)?, gpu.buffer(1)?);
    let kernel = bench.time_kernel(gpu, |encoder| {
        Ok(resolver.encode(encoder, &input, &parents, &bounds, &balance)?)
    })?;
    let mut job = gpu.job();
    let downloads = (job.download(&parents)?, job.download(&bounds)?);
    job.submit()?;
    ensure!(
        (block_on(downloads.0.to_vec())?, block_on(downloads.1.to_vec())?) == want,
        "{case}: the kernel differs"
    );
    bench.report(case, kernel, beside);

    got.0.fill(0);
    let host = bench.time_host(gpu, || Ok(resolver.run(&elements, &mut got.0, &mut got.1)?))?;
    ensure!(got == want, "{case}: the device's result differs");
    bench.report(case, host, beside);
    Ok(())
}
