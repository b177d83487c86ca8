// Raises saturated samples to what their neighbours of other colours suggest. Done before
// interpolation, it leaves a method no false colour edge to ring on.

// A sample is trusted less and less between these fractions of its white level.
const IO_RAMP_START: f32 = 0.94;
const IO_RAMP_END: f32 = 0.98;

fn io_doubt(filled: f32) -> f32 {
    return saturate((filled - IO_RAMP_START) * (1.0 / (IO_RAMP_END - IO_RAMP_START)));
}

// `value` at the sensor's `site`, raised by `doubt` towards the mean of the other colours in its 3x3
// window. Saturated ones among those count as the window's brightest.
fn io_recover(site: vec2<i32>, value: f32, doubt: f32) -> f32 {
    let own = colour_at(site - frame.origin);
    // Colours are compared as they will be after the gain map.
    var gains = vec4(1.0);
    if GAIN_MAP {
        gains = io_gains(site);
        gains /= io_pick(gains, own);
    }
    let interior = io_in_window(site - 1, 3u);
    var brightest = value;
    // Of the other colours: the trusted values, the trust, and the count.
    var sums = vec3(0.0);
    for (var i = 0u; i < 9u; i++) {
        var neighbour = site + vec2(i32(i % 3u), i32(i / 3u)) - 1;
        let channel = io_channel(neighbour - frame.origin);
        let colour = (channel + 1u) >> 1u;
        if colour != own {
            if !interior {
                neighbour = io_mirror(neighbour);
            }
            let sample = io_sample(neighbour, channel);
            let trust = 1.0 - io_doubt(sample * io_pick(frame.inverse_ceiling, channel));
            let level = sample * io_pick(gains, colour);
            brightest = max(brightest, level);
            sums += vec3(trust * level, trust, 1.0);
        }
    }
    let estimate = (sums.x + (sums.z - sums.y) * brightest) / sums.z;
    return value + doubt * max(estimate - value, 0.0);
}
