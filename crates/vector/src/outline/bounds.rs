//! Narrows every draw's box to its clips, and every clip's and layer's box to its contents.

use peniko::Compose;

use super::edges::{Draw, flag};
use crate::Error;
use crate::clip_stack::{self, Element};
use crate::scene::list::{Item, List};

/// Coordinates are held within this, so that a frame's transform cannot take them past `f32`.
pub(super) const FAR: f32 = 1e18;

pub(super) const EMPTY: [f32; 4] = [FAR, FAR, -FAR, -FAR];
pub(super) const EVERYWHERE: [f32; 4] = [-FAR, -FAR, FAR, FAR];

pub(super) fn intersect(a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
    let both = [a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])];
    if both[0] < both[2] && both[1] < both[3] { both } else { EMPTY }
}

fn unite(a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

/// Whether a layer that composes so erases what lies under its empty parts.
fn erases(compose: Compose) -> bool {
    use Compose::{Clear, Copy, DestAtop, DestIn, SrcIn, SrcOut};
    matches!(compose, Clear | Copy | SrcIn | DestIn | SrcOut | DestAtop)
}

/// Whether a layer that composes so leaves nothing where nothing lies under it, as a mask does.
fn is_confined(compose: Compose) -> bool {
    use Compose::{Clear, Dest, DestIn, DestOut, SrcAtop, SrcIn};
    matches!(compose, Clear | Dest | SrcIn | DestIn | DestOut | SrcAtop)
}

/// Nests the draws' bounds, and links each push to its pop.
pub(super) fn nest(list: &List, draws: &mut [Draw]) -> Result<(), Error> {
    let is_group = |draw: &&Draw| draw.flags & (flag::CLIP | flag::LAYER) != 0;
    let element = |draw: &Draw| match draw.flags {
        flags if flags & flag::POP != 0 => Element::POP,
        flags if flags & flag::CLIP != 0 => Element::push(draw.bounds),
        _ => Element::push(EVERYWHERE),
    };
    let elements: Vec<_> = draws.iter().filter(is_group).map(element).collect();
    let (mut parents, mut clips) = (vec![0; elements.len()], vec![[0.0; 4]; elements.len()]);
    clip_stack::resolve(&elements, &mut parents, &mut clips)?;

    let mut confined = vec![false; elements.len()];
    let groups =
        list.items.iter().filter(|item| !matches!(item, Item::Fill { .. } | Item::Stroke { .. }));
    for (item, &parent) in groups.zip(&parents) {
        if let Item::PopLayer(layer) = item {
            confined[parent as usize] = is_confined(layer.blend.compose);
        }
    }

    // Where the open layers that are confined can have any effect.
    let mut reach = EVERYWHERE;
    // What has been drawn so far in the innermost group, and in the innermost layer. The background is everywhere.
    let (mut clip, mut in_group, mut in_layer) = (EVERYWHERE, EMPTY, EVERYWHERE);
    // For each element so far: its draw, and those three boxes as it found them.
    let mut found = Vec::with_capacity(elements.len());
    let mut depth = 0;
    for index in 0..draws.len() {
        let Draw { flags, bounds, .. } = draws[index];
        let drawn = if is_group(&&draws[index]) {
            let parent = parents[found.len()] as usize;
            let element = found.len();
            found.push((index, in_group, in_layer, reach));
            if flags & flag::POP != 0 {
                reach = found[parent].3;
            } else if confined[element] {
                reach = intersect(reach, in_layer);
            }
            clip = intersect(clips[element], reach);
            if flags & flag::POP == 0 {
                depth += 1;
                (in_group, draws[index].paint) = (EMPTY, depth);
                in_layer = if flags & flag::LAYER != 0 { EMPTY } else { in_layer };
                continue;
            }
            let (push, outer_group, outer_layer, _) = found[parent];
            let mut drawn = std::mem::replace(&mut in_group, outer_group);
            if let Item::PopLayer(layer) = list.items[index] {
                in_layer = outer_layer;
                if erases(layer.blend.compose) {
                    drawn = unite(drawn, intersect(in_layer, clip));
                }
            }
            (draws[push].bounds, draws[push].pop) = (drawn, index as u32);
            // A clip's coverage is worked out at its pop on the GPU.
            draws[index].flags |= draws[push].flags;
            depth -= 1;
            drawn
        } else {
            draws[index].flags &= if depth == 0 { !0 } else { !flag::HIDES };
            intersect(bounds, clip)
        };
        draws[index].bounds = drawn;
        (in_group, in_layer) = (unite(in_group, drawn), unite(in_layer, drawn));
    }
    Ok(())
}
