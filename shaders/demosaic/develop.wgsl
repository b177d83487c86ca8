// Develops a pixel of balanced camera RGB, encodes it, and puts it in place the right way up.

const IO_RGBA8: u32 = 0u;
const IO_RGBA16: u32 = 1u;
const IO_RGBA16_FLOAT: u32 = 2u;

// The transfer curve of IEC 61966-2-1.
fn io_srgb_curve(light: vec3<f32>) -> vec3<f32> {
    const KNEE = vec3(0.0031308);
    let curved = 1.055 * exp2(log2(max(light, KNEE)) * (1.0 / 2.4)) - 0.055;
    return select(12.92 * light, curved, light > KNEE);
}

fn io_develop(p: vec2<i32>, camera: vec3<f32>) -> vec3<f32> {
    var rgb = camera;
    if GAIN_MAP {
        rgb *= io_gains(p + frame.origin).rgb;
    }
    rgb = frame.matrix * rgb + frame.offset;
    if CURVE && PIXEL_FORMAT <= IO_RGBA16 {
        return io_srgb_curve(rgb);
    }
    return rgb;
}

// `values` clipped to 0..1, scaled to `full` and rounded, in the low bits of the result. Adding 2^23
// leaves the integer in the mantissa, which is quicker than a conversion.
fn io_quantise(values: vec3<f32>, full: f32) -> vec3<u32> {
    return bitcast<vec3<u32>>(saturate(values) * full + 8388608.0);
}

// Writes the pixel at `p`, unless it is outside the wanted region.
fn store(p: vec2<i32>, camera: vec3<f32>) {
    if any(vec2<u32>(p) - frame.skip >= frame.size - frame.skip) {
        return;
    }
    var rgb = camera;
    if DEVELOP {
        rgb = io_develop(p, camera);
    }
    let pixel = frame.picture_start + u32(p.x * frame.picture_step.x + p.y * frame.picture_step.y);
    if PIXEL_FORMAT == IO_RGBA8 {
        let codes = io_quantise(rgb, 255.0);
        picture[pixel] = codes.r | (codes.g << 8u) | (codes.b << 16u) | 0xff000000u;
    } else if PIXEL_FORMAT == IO_RGBA16 {
        let codes = io_quantise(rgb, 65535.0);
        picture[2u * pixel] = (codes.r & 0xffffu) | (codes.g << 16u);
        picture[2u * pixel + 1u] = codes.b | 0xffff0000u;
    } else if PIXEL_FORMAT == IO_RGBA16_FLOAT {
        let finite = clamp(rgb, vec3(-IO_MAX_SAMPLE), vec3(IO_MAX_SAMPLE));
        picture[2u * pixel] = pack2x16float(finite.rg);
        picture[2u * pixel + 1u] = pack2x16float(vec2(finite.b, 1.0));
    } else {
        picture[4u * pixel] = bitcast<u32>(rgb.r);
        picture[4u * pixel + 1u] = bitcast<u32>(rgb.g);
        picture[4u * pixel + 2u] = bitcast<u32>(rgb.b);
        picture[4u * pixel + 3u] = bitcast<u32>(1.0f);
    }
}
