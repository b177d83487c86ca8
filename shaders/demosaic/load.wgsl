// Reads the mosaic: unpacks, normalises and mirrors it.

const IO_U8: u32 = 0u;
const IO_U16: u32 = 1u;
const IO_F32: u32 = 2u;
const IO_RAW10: u32 = 3u;

// The colour measured at `p`: 0 for red, 1 for green, 2 for blue. `p` is at least -600.
fn colour_at(p: vec2<i32>) -> u32 {
    let q = vec2<u32>(p + 600);
    if XTRANS {
        // A row is six pairs of bits, and a word holds two rows.
        let y = q.y % 6u;
        let rows = select(select(0x498945u, 0x165612u, y < 4u), 0x165945u, y < 2u);
        return (rows >> (12u * (y & 1u) + 2u * (q.x % 6u))) & 3u;
    }
    return (q.x & 1u) + (q.y & 1u);
}

fn io_byte(address: u32) -> u32 {
    return (mosaic[address >> 2u] >> ((address & 3u) << 3u)) & 0xffu;
}

// The stored value at the sensor's `site`, which is in the window.
fn io_raw(site: vec2<i32>) -> f32 {
    let x = u32(site.x);
    let row = frame.mosaic_start + u32(site.y) * frame.mosaic_stride;
    if SAMPLE_FORMAT == IO_U16 {
        let address = row + 2u * x;
        return f32((mosaic[address >> 2u] >> ((address & 2u) << 3u)) & 0xffffu);
    } else if SAMPLE_FORMAT == IO_U8 {
        return f32(io_byte(row + x));
    } else if SAMPLE_FORMAT == IO_F32 {
        // WGSL may assume that floats are finite, so NaN and infinity are mended as bits.
        let bits = mosaic[(row + 4u * x) >> 2u];
        let magnitude = bits & 0x7fffffffu;
        let finite = (bits & 0x80000000u) | min(magnitude, 0x7f7fffffu);
        return bitcast<f32>(select(finite, 0u, magnitude > 0x7f800000u));
    } else if SAMPLE_FORMAT == IO_RAW10 {
        let group = row + 5u * (x >> 2u);
        let low = io_byte(group + 4u) >> (2u * (x & 3u));
        return f32((io_byte(group + (x & 3u)) << 2u) | (low & 3u));
    }
    let group = row + 3u * (x >> 1u);
    let low = io_byte(group + 2u) >> (4u * (x & 1u));
    return f32((io_byte(group + (x & 1u)) << 4u) | (low & 15u));
}

// The sample that stands in for `site`. It has the colour that `site` would have.
fn io_mirror(site: vec2<i32>) -> vec2<i32> {
    let cycle = vec2<u32>(2 * (frame.last_mirror - frame.first_mirror));
    let offset = vec2<u32>(abs(site - frame.first_mirror)) % cycle;
    let folded = frame.first_mirror + vec2<i32>(min(offset, cycle - offset));
    let source = select(folded, site, vec2<u32>(site) < frame.sensor_size);
    // Only pixels that are thrown away read past the window.
    return clamp(source, frame.window_start, frame.window_start + vec2<i32>(frame.window_size) - 1);
}

fn io_in_window(site: vec2<i32>, extent: u32) -> bool {
    return all(vec2<u32>(site - frame.window_start) < frame.window_size - (extent - 1u));
}

// Selects, because threads that index a uniform differently take turns.
fn io_pick(values: vec4<f32>, channel: u32) -> f32 {
    let pair = select(values.xy, values.zw, channel >= 2u);
    return select(pair.x, pair.y, (channel & 1u) == 1u);
}

fn io_channel(p: vec2<i32>) -> u32 {
    if XTRANS {
        let colour = colour_at(p);
        return colour + (colour >> 1u);
    }
    return u32(p.x & 1) + 2u * u32(p.y & 1);
}

fn io_sample(site: vec2<i32>, channel: u32) -> f32 {
    let scaled = (io_raw(site) - io_pick(frame.black, channel)) * io_pick(frame.gain, channel);
    return clamp(scaled, -IO_MAX_SAMPLE, io_pick(frame.ceiling, channel));
}

// The factor that evens out Bayer's two greens. The rest of the gain map follows interpolation.
fn io_green_split(site: vec2<i32>, channel: u32) -> f32 {
    if GAIN_MAP && !XTRANS {
        if channel == 1u || channel == 2u {
            let gains = io_gains(site);
            return 1.0 + select(-gains.w, gains.w, channel == 1u) / gains.y;
        }
    }
    return 1.0;
}

// The signed, balanced sample at any `p`.
fn load(p: vec2<i32>) -> f32 {
    var site = p + frame.origin;
    if !io_in_window(site, 1u) {
        site = io_mirror(site);
    }
    let channel = io_channel(p);
    let sample = io_sample(site, channel);
    let value = sample * io_green_split(site, channel);
    let filled = sample * io_pick(frame.inverse_ceiling, channel);
    if HIGHLIGHTS && filled > IO_RAMP_START {
        return io_recover(site, value, io_doubt(filled));
    }
    return value;
}

// The 2x2 samples at an even `p`, row by row.
fn load_cell(p: vec2<i32>) -> vec4<f32> {
    var low = p + frame.origin;
    var high = low + 1;
    if !io_in_window(low, 2u) {
        low = io_mirror(low);
        high = io_mirror(high);
    }
    var channels = vec4(0u, 1u, 2u, 3u);
    if XTRANS {
        channels = vec4(io_channel(p), io_channel(p + vec2(1, 0)), io_channel(p + vec2(0, 1)), io_channel(p + 1));
    }
    let right = vec2(high.x, low.y);
    let below = vec2(low.x, high.y);
    let samples = vec4(
        io_sample(low, channels.x),
        io_sample(right, channels.y),
        io_sample(below, channels.z),
        io_sample(high, channels.w),
    );
    var cell = samples * vec4(1.0, io_green_split(right, 1u), io_green_split(below, 2u), 1.0);
    if HIGHLIGHTS {
        let filled = samples * vec4(
            io_pick(frame.inverse_ceiling, channels.x),
            io_pick(frame.inverse_ceiling, channels.y),
            io_pick(frame.inverse_ceiling, channels.z),
            io_pick(frame.inverse_ceiling, channels.w),
        );
        if max(max(filled.x, filled.y), max(filled.z, filled.w)) > IO_RAMP_START {
            // A loop over set bits, which no compiler unrolls: every call holds a copy of this.
            var left = dot(vec4<u32>(filled > vec4(IO_RAMP_START)), vec4(1u, 2u, 4u, 8u));
            for (; left != 0u; left &= left - 1u) {
                let i = firstTrailingBit(left);
                let site = select(low, high, vec2((i & 1u) == 1u, i >= 2u));
                let value = io_recover(site, io_pick(cell, i), io_doubt(io_pick(filled, i)));
                cell = select(cell, vec4(value), vec4(0u, 1u, 2u, 3u) == vec4(i));
            }
        }
    }
    return cell;
}
