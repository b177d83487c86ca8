// Stands in for extras.wgsl where only motion is written, which leaves its bindings out.

fn emit_extras(pixel: vec2i, choice: Choice, motion: vec2f) {}

fn finish_extras(corner: vec2i, thread: u32) {}
