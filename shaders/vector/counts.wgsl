// Hands out room in the buffers. A request that does not fit is still counted, so the host learns what to allocate.

@group(0) @binding(1) var<storage, read_write> counts: Counts;

const NO_ROOM = 0xffffffffu;

fn room(buffer: u32) -> u32 {
    return frame.room[buffer / 4u][buffer % 4u];
}

// The first of `count` places in a buffer, or `NO_ROOM`.
fn allocate(buffer: u32, count: u32) -> u32 {
    let first = atomicAdd(&counts.needed[buffer], count);
    if first <= room(buffer) && count <= room(buffer) - first {
        return first;
    }
    if !fell_short(1u << buffer) {
        atomicOr(&counts.short, 1u << buffer);
    }
    return NO_ROOM;
}

fn fell_short(buffers: u32) -> bool {
    return (atomicLoad(&counts.short) & buffers) != 0u;
}

// How many items an earlier stage put in a buffer: none, if any buffer before `stage` was too small.
fn filled(buffer: u32, stage: u32) -> u32 {
    return select(min(atomicLoad(&counts.needed[buffer]), room(buffer)), 0u, fell_short((1u << stage) - 1u));
}

// Reports a driver that has stopped running this thread's loops, so that a wrong picture is never passed as whole.
fn check_loops() {
    if !loops_run(frame.band_size.x) {
        atomicOr(&counts.short, 1u << LOOPS);
    }
}
