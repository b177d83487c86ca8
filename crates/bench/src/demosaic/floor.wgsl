// The memory traffic of a demosaic and nothing else: four 16-bit samples in, four pixels out.

@group(0) @binding(0) var<storage, read> samples: array<vec2<u32>>;
@group(0) @binding(1) var<storage, read_write> pixels: array<vec4<u32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = id.y * groups.x * 256u + id.x;
    if index < arrayLength(&samples) {
        pixels[index] = samples[index].xxyy >> vec4(0u, 16u, 0u, 16u);
    }
}
