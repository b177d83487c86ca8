//! The copy floor: a kernel that moves a pass's bytes and does nothing else, 16 at a time.

use twinpass_dilate::Gpu;

use super::time_pass;
use crate::harness::{Bench, Sample};

const THREADS: u32 = 256;

/// Times reading and writing so many planes of four bytes a pixel.
pub(super) fn time(
    bench: &Bench,
    gpu: &Gpu,
    [width, height]: [u32; 2],
    [read, written]: [u32; 2],
) -> anyhow::Result<Sample> {
    let planes = 0..read + written;
    let declare = |plane| {
        let access = if plane < read { "read" } else { "read_write" };
        format!("@group(0) @binding({plane}) var<storage, {access}> plane{plane}: array<vec4u>;\n")
    };
    let mixed =
        (0..read).map(|plane| format!("plane{plane}[id.x]")).collect::<Vec<_>>().join(" ^ ");
    let stores: String =
        (read..planes.end).map(|plane| format!("plane{plane}[id.x] = mixed;")).collect();
    let source = format!(
        "{}@compute @workgroup_size({THREADS})
        fn main(@builtin(global_invocation_id) id: vec3u) {{
            if id.x < arrayLength(&plane0) {{ let mixed = {mixed}; {stores} }}
        }}",
        planes.clone().map(declare).collect::<String>(),
    );
    // Not zeros, which a card may compress.
    let noise: Vec<_> = (0..width * height).map(|index| index.wrapping_mul(0x9e37_79b1)).collect();
    let buffers = planes.map(|_| gpu.buffer_from(&noise)).collect::<Result<Vec<_>, _>>()?;
    let bindings: Vec<_> = (0u32..).zip(buffers.iter().map(|buffer| buffer.binding())).collect();
    let copy = gpu.kernel_from_source("bench/dilate copy", &source, &[], &[])?;
    let groups = [(width * height / 4).div_ceil(THREADS), 1, 1];
    time_pass(bench, gpu, |encoder| Ok(copy.dispatch(encoder, &bindings, groups)?))
}
