// A 3x3 layer that is small enough to have its weights as literals.

override LAYER: u32 = 0u;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    write_features(id.xy, rectified(times_hidden(LAYER, read_taps(id.xy))));
}
