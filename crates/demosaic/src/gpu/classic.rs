//! AHD and the edge-aware method on the GPU. Each is one dispatch, with no scratch memory.

use twinpass_shaders::demosaic::classic::{AHD, EDGE_AWARE_BAYER, EDGE_AWARE_XTRANS};

use super::program::{Pass, Program};
use crate::cfa::Layout;

/// A tile is the shader's owned pixels, less its ring on each side.
pub(super) fn ahd() -> Program {
    Program::single(5, Pass::new(AHD, [28, 16]))
}

pub(super) fn edge_aware(layout: Layout, noisy: bool) -> Program {
    let mut pass = match (layout, noisy) {
        (Layout::Bayer, false) => Pass::new(EDGE_AWARE_BAYER, [28, 28]),
        // A ring of three pixels starts each tile in the middle of a cell.
        (Layout::Bayer, true) => Pass { margin: 1, ..Pass::new(EDGE_AWARE_BAYER, [26, 26]) },
        (Layout::XTrans, _) => Pass::new(EDGE_AWARE_XTRANS, [42, 18]),
    };
    pass.constants.push(("SMOOTH", f64::from(noisy)));
    Program::single(7, pass)
}
