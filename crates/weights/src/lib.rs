//! The trained networks of `twinpass-demosaic`, as `training/` writes them. There is no stable API.
#![no_std]

/// `fast`, `balanced` and `best` for Bayer, then for X-Trans.
pub static FILES: [&[u8]; 6] = [
    include_bytes!("../bayer_fast.bin"),
    include_bytes!("../bayer_balanced.bin"),
    include_bytes!("../bayer_best.bin"),
    include_bytes!("../xtrans_fast.bin"),
    include_bytes!("../xtrans_balanced.bin"),
    include_bytes!("../xtrans_best.bin"),
];
