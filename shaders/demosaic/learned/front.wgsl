// The first layer of a learned tier: from each cell's window to its features.

@compute @workgroup_size(TILE.x, TILE.y)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    let first = vec2<i32>(group.xy * TILE) - i32(SPREAD);
    stage(first, thread.xy);
    let window = describe(first + vec2<i32>(thread.xy), staged_roots(thread.xy));
    write_features(group.xy * TILE + thread.xy, rectified(times_front(window.inputs)));
}
