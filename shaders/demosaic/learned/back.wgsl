// The last of a learned tier's passes: from each cell's window and features to its pixels.

@compute @workgroup_size(TILE.x, TILE.y)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    let cell = group.xy * TILE + thread.xy;
    let samples = stage(vec2<i32>(group.xy * TILE), thread.xy);
    let features = last_features(cell);
    let window = describe(vec2<i32>(cell), staged_roots(thread.xy));
    finish(vec2<i32>(cell), samples, window, times_bank(window.inputs), features);
}
