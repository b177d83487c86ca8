// Sky fill for a single pixel, where no workgroup shares the work as in sky_fill.wgsl.
// Joined to users' shaders after scan.wgsl. It expects DILATE_SKY.

const DILATE_SKY_OFF = 0u;
const DILATE_SKY_THIN = 2u;

// From the d4r kernel: the radius of the disc of donors, and the run that makes a pixel thick.
const DILATE_SKY_REACH = 8;
const DILATE_THICK_RUN = 4;

// Donors are ordered by one key: squared distance, then x, then y.
const DILATE_NO_DONOR = (DILATE_SKY_REACH * DILATE_SKY_REACH + 1) << 16u;

fn dilate_key_x(dx: i32) -> i32 {
    return ((dx * dx) << 16u) + ((dx + DILATE_SKY_REACH) << 8u);
}

fn dilate_key_y(dy: i32) -> i32 {
    return dy * dy * 0x10000 + dy + DILATE_SKY_REACH;
}

// The packed offset to the donor with this key, or `otherwise` if it is out of reach.
fn dilate_donor_offset(key: i32, otherwise: i32) -> i32 {
    let offset = dilate_pack(((key >> 8u) & 0xff) - DILATE_SKY_REACH, (key & 0xff) - DILATE_SKY_REACH);
    return select(otherwise, offset, key < DILATE_NO_DONOR);
}

// NaN is neither sky nor foreground. The searches below negate those tests, which a compiler that
// assumes no NaN may turn into the opposite comparison, so NaN is told by its bits.
fn dilate_is_nan(depth: f32) -> bool {
    return (bitcast<u32>(depth) & 0x7fffffffu) > 0x7f800000u;
}

fn dilate_has_foreground(pixel: vec2i, size: vec2i, scale: DilateScale) -> bool {
    if any(vec2u(pixel) >= vec2u(size)) {
        return false;
    }
    let depth = dilate_depth(pixel);
    return !dilate_is_nan(depth) && dilate_is_foreground(depth, scale);
}

fn dilate_in_thick_run(pixel: vec2i, along: vec2i, size: vec2i, scale: DilateScale) -> bool {
    var run = 1;
    for (var side = -1; side <= 1; side += 2) {
        for (var i = 1; run < DILATE_THICK_RUN && dilate_has_foreground(pixel + along * side * i, size, scale); i++) {
            run++;
        }
    }
    return run == DILATE_THICK_RUN;
}

fn dilate_is_donor(pixel: vec2i, size: vec2i, scale: DilateScale) -> bool {
    if !dilate_has_foreground(pixel, size, scale) {
        return false;
    }
    return DILATE_SKY != DILATE_SKY_THIN
        || !dilate_in_thick_run(pixel, vec2i(1, 0), size, scale)
        || !dilate_in_thick_run(pixel, vec2i(0, 1), size, scale);
}

// `dilate_scan`, and then sky fill if it is on.
fn dilate_search(pixel: vec2i, size: vec2i, scale: DilateScale) -> i32 {
    let scanned = dilate_scan(pixel, size, scale);
    if DILATE_SKY == DILATE_SKY_OFF {
        return scanned;
    }
    let centre = dilate_tap(pixel, vec2i(0), size);
    if dilate_is_nan(centre) || !dilate_is_sky(centre, scale) {
        return scanned;
    }
    var best = DILATE_NO_DONOR;
    for (var dy = -DILATE_SKY_REACH; dy <= DILATE_SKY_REACH; dy++) {
        for (var dx = -DILATE_SKY_REACH; dx <= DILATE_SKY_REACH; dx++) {
            let key = dilate_key_x(dx) + dilate_key_y(dy);
            if key < best && dilate_is_donor(pixel + vec2i(dx, dy), size, scale) {
                best = key;
            }
        }
    }
    return dilate_donor_offset(best, scanned);
}
