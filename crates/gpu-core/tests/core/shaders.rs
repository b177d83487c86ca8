//! Shaders from outside the workspace.

use twinpass_gpu_core::testing::{gpu, open};
use twinpass_gpu_core::{Buffer, Error, Gpu, Kernel, Shader, Tier, block_on, wgpu};
use twinpass_shaders::gpu_core::COPY;

const OUT: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;";

fn compile(gpu: &Gpu, source: &str) -> Result<Kernel, Error> {
    gpu.kernel_from_source("test", &format!("{OUT}{source}"), &[], &[])
}

/// The four words that a kernel leaves in `out`, given `input` too.
fn run(gpu: &Gpu, kernel: &Kernel, input: &Buffer<u32>, groups: u32) -> Vec<u32> {
    let (out, mut job) = (gpu.buffer::<u32>(4).unwrap(), gpu.job());
    let bindings = [("input", input.binding()), ("out", out.binding())];
    kernel.dispatch(job.encoder(), &bindings, [groups, 1, 1]).unwrap();
    let download = job.download(&out).unwrap();
    job.submit().unwrap();
    block_on(download.to_vec()).unwrap()
}

#[test]
fn a_shader_is_known_by_its_source_and_overrides() {
    macro_rules! writes {
        ($value:literal) => {
            concat!(
                "@group(0) @binding(0) var<storage, read_write> out: array<u32>; override ADD = 0u;",
                "@compute @workgroup_size(1) fn main() { out[0] = ADD + ", $value, "; }"
            )
        };
    }
    let Some(gpu) = gpu() else { return };
    let unused = gpu.buffer(1).unwrap();
    let (one, two) =
        (Shader::foreign("same", writes!("1u")), Shader::foreign("same", writes!("2u")));
    for (shader, add, expected) in [(one, 0.0, 1), (two, 0.0, 2), (one, 5.0, 6), (one, 0.0, 1)] {
        let kernel = gpu.kernel(&shader, &[("ADD", add)]).unwrap();
        assert_eq!(run(gpu, &kernel, &unused, 1)[0], expected);
    }
}

#[test]
fn workgroup_memory_starts_at_zero() {
    let Some(gpu) = gpu() else { return };
    let source = "var<workgroup> sh: array<u32, 64>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
            if sh[i] != 0u { out[0] = 1u; }
            workgroupBarrier();
            sh[63u - i] = i + 1u;
            workgroupBarrier();
            if i == 0u { out[1] = sh[0]; }
        }";
    let unused = gpu.buffer(1).unwrap();
    assert_eq!(run(gpu, &compile(gpu, source).unwrap(), &unused, 512)[..2], [0, 64]);
}

#[test]
fn array_length_counts_elements_in_any_group() {
    let Some(gpu) = gpu() else { return };
    let input = gpu.buffer_from(&[1, 2, 3, 4, 5]).unwrap();
    for (group, element, last, expected) in
        [(1, "u32", "input[4]", [5, 5]), (2, "vec4<u32>", "input[1].x", [2, 5])]
    {
        let source = format!(
            "@group({group}) @binding(0) var<storage> input: array<{element}>;
            @compute @workgroup_size(1) fn main() {{ out[0] = arrayLength(&input); out[1] = {last}; }}"
        );
        assert_eq!(run(gpu, &compile(gpu, &source).unwrap(), &input, 1)[..2], expected);
    }
}

#[test]
fn a_missing_or_aliased_buffer_is_named() {
    let Some(gpu) = gpu() else { return };
    let (kernel, buffer) = (gpu.kernel(&COPY, &[]).unwrap(), gpu.buffer::<u32>(4).unwrap());
    assert_eq!(
        kernel.bind(&[("source", buffer.binding())], [1; 3]).unwrap_err(),
        Error::MissingBinding { kernel: "gpu-core/copy", variable: "destination".into() }
    );
    assert_eq!(
        kernel.bind(&[(0, buffer.binding()), (1, buffer.binding())], [1; 3]).unwrap_err(),
        Error::Aliased { first: "destination".into(), second: "source".into() }
    );
}

#[test]
fn views_of_one_texture_may_not_overlap() {
    let Some(gpu) = gpu() else { return };
    let source = "@group(0) @binding(1) var a: texture_2d<f32>;
        @group(0) @binding(2) var b: texture_storage_2d<r32float, write>;
        @compute @workgroup_size(1) fn main() { textureStore(b, vec2(0), textureLoad(a, vec2(0), 0)); }";
    let kernel = compile(gpu, source).unwrap();
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::STORAGE_BINDING;
    let texture = crate::resources::texture(gpu, wgpu::TextureFormat::R32Float, usage);
    let bind = |layers: [u32; 2]| {
        let [a, b] = layers.map(|layer| {
            twinpass_gpu_core::Source::subresource(&texture, 0, layer).to_view(gpu, "it").unwrap()
        });
        let view = wgpu::BindingResource::TextureView;
        kernel.bind(&[("a", view(&a)), ("b", view(&b))], [1; 3]).map(drop)
    };
    assert_eq!(bind([0, 1]), Ok(()));
    assert_eq!(bind([1, 1]), Err(Error::Aliased { first: "b".into(), second: "a".into() }));
}

#[test]
fn a_workgroup_over_a_limit_names_it() {
    let Some(gpu) = open(|request| request.limits.max_compute_invocations_per_workgroup = 128)
    else {
        return;
    };
    let exceeded = |result: Result<Kernel, Error>| match result {
        Err(Error::LimitExceeded { limit, needed, .. }) => (limit, needed),
        other => panic!("{other:?}"),
    };
    let threads = "max_compute_invocations_per_workgroup";
    assert_eq!(exceeded(gpu.kernel(&COPY, &[])), (threads, 256));
    let overridden = "override N = 16u; @compute @workgroup_size(N, N) fn main() { out[0] = 1u; }";
    assert_eq!(exceeded(compile(&gpu, overridden)), (threads, 256));
    let large = "override N = 5000u; var<workgroup> sh: array<u32, N>;
        @compute @workgroup_size(1) fn main() { out[0] = sh[0]; }";
    assert_eq!(exceeded(compile(&gpu, large)), ("max_compute_workgroup_storage_size", 20_000));
}

#[test]
fn safe_code_reaches_no_cooperative_matrices() {
    let Some(consenting) = gpu() else { return };
    let source = "enable wgpu_cooperative_matrix; @compute @workgroup_size(32) fn main() {}";
    let refused = consenting.kernel_from_source("test", source, &[], &[]);
    assert!(matches!(refused, Err(Error::Rejected(_))), "{refused:?}");
    let gpu = Gpu::request().unwrap();
    assert!(!gpu.has(Tier::CooperativeMatrix));
    assert!(!gpu.device().features().intersects(wgpu::Features::all_experimental_mask()));
}
