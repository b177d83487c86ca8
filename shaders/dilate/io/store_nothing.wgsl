// For the optional outputs alone, while fragment.wgsl writes the motion.

fn store_motion(pixel: vec2i, motion: Motion) {}
