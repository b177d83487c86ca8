// Copies 16 bytes a thread: the memory floor that benchmarks compare kernels with.

@group(0) @binding(0) var<storage, read> source: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4<u32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = id.y * groups.x * 256u + id.x;
    if index < min(arrayLength(&source), arrayLength(&destination)) {
        destination[index] = source[index];
    }
}
