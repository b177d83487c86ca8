// lavapipe silently ends all of a thread's loops after 65,535 iterations. This tells whether they still run. `unknown`
// is any value that the compiler cannot know.
fn loops_run(unknown: u32) -> bool {
    var rest = unknown | 0x100u;
    while rest > 1u {
        rest >>= 4u;
    }
    return rest <= 1u;
}
