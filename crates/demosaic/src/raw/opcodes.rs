//! Sorts a DNG's opcodes by where they are applied, and refuses required ones that cannot be.

use flashraw::FrameInfo;
use flashraw::low_level::codecs::dng_opcodes::{self, Opcode, PlaneImage};

use super::dng::{VERSION, version_name};
use super::shading::{Shading, merge};
use super::{Error, Warning};
use crate::{Cfa, GainMap, Rect, Warp};

/// The number of `WarpRectilinear2`. An optional one is followed by a `WarpRectilinear` to use instead.
const WARP_RECTILINEAR_2: u32 = 14;

#[derive(Default)]
pub(super) struct Opcodes {
    /// List 1, which mends stored values.
    pub(super) on_stored: Vec<Opcode>,
    /// List 2, if any of it is more than a smooth gain.
    pub(super) on_host: Vec<Opcode>,
    pub(super) gain_map: Option<GainMap>,
    pub(super) warps: Vec<Warp>,
    /// What a `TrimBounds` at the end of list 3 keeps of the active area.
    pub(super) trim: Option<Rect>,
}

struct Entry {
    opcode: Opcode,
    id: u32,
    optional: bool,
    version: [u8; 4],
}

impl Entry {
    /// Skips an opcode that is optional, and refuses the file otherwise.
    fn skip(&self, list: usize, warnings: &mut Vec<Warning>) -> Result<(), Error> {
        let mut name = match (&self.opcode, self.id) {
            (_, WARP_RECTILINEAR_2) => "WarpRectilinear2".to_owned(),
            (Opcode::Other { .. }, id) => format!("number {id}"),
            (opcode, _) => opcode.name().to_owned(),
        };
        if self.version > VERSION {
            name += &format!(" of version {}", version_name(self.version));
        }
        if !self.optional {
            let reason = format!(
                "it requires the DNG opcode {name} in OpcodeList{list}, which is not supported"
            );
            return Err(Error::unsupported(reason));
        }
        let warning = Warning::SkippedOpcode { name };
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
        Ok(())
    }
}

/// The opcodes of `OpcodeList{list}` that are of a known version.
fn parse(bytes: &[u8], list: usize, warnings: &mut Vec<Warning>) -> Result<Vec<Entry>, Error> {
    if bytes.len() <= 4 {
        return Ok(Vec::new());
    }
    let parsed = dng_opcodes::parse_entries(bytes)
        .map_err(|error| Error::damaged(format!("its OpcodeList{list} is damaged: {error}")))?;
    let (mut entries, mut at) = (Vec::new(), 4);
    for parsed in parsed {
        // FlashRaw has checked each entry's number, version, flags and length, and drops the version.
        let words = bytes[at..].as_chunks::<4>().0;
        at += 16 + u32::from_be_bytes(words[3]) as usize;
        let entry = Entry {
            opcode: parsed.op,
            id: parsed.id,
            optional: parsed.optional,
            version: words[1],
        };
        match entry.version > VERSION {
            true => entry.skip(list, warnings)?,
            false => entries.push(entry),
        }
    }
    Ok(entries)
}

/// The opcodes that change only values.
fn of_values(
    entries: Vec<Entry>,
    list: usize,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Opcode>, Error> {
    let (values, others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| entry.opcode.is_pixel_opcode());
    others.iter().try_for_each(|entry| entry.skip(list, warnings))?;
    Ok(values.into_iter().map(|entry| entry.opcode).collect())
}

impl Opcodes {
    /// `planes` is the plane of red, green and blue.
    pub(super) fn new(
        info: &FrameInfo,
        cfa: Option<Cfa>,
        planes: [usize; 3],
        warnings: &mut Vec<Warning>,
    ) -> Result<Self, Error> {
        let Some(stored) = &info.opcodes else { return Ok(Self::default()) };
        let [first, second, third] =
            [1, 2, 3].map(|list| parse(&stored.lists[list - 1], list, warnings));
        let mut opcodes = Self { on_stored: of_values(first?, 1, warnings)?, ..Self::default() };
        let (mut before, mut after) = (of_values(second?, 2, warnings)?, third?);
        if cfa.is_none() {
            // No interpolation lies between the lists.
            let count = after.iter().take_while(|entry| entry.opcode.is_pixel_opcode()).count();
            before.extend(after.drain(..count).map(|entry| entry.opcode));
        }
        let fused: Option<Vec<_>> =
            before.iter().map(|opcode| Shading::new(opcode, info, cfa, planes)).collect();
        if fused.is_none() {
            opcodes.on_host.clone_from(&before);
        }
        let mut shadings = fused.unwrap_or_default();
        for (index, entry) in after.iter().enumerate() {
            match entry.opcode {
                Opcode::WarpRectilinear { planes: ref sets, cx, cy } if !sets.is_empty() => {
                    let planes = planes.map(|plane| {
                        let ([r0, r1, r2, r3], [t0, t1]) = sets[plane.min(sets.len() - 1)];
                        [r0, r1, r2, r3, t0, t1].map(|coefficient| coefficient as f32)
                    });
                    // Phones write a warp that moves nothing.
                    if planes != [[1.0, 0.0, 0.0, 0.0, 0.0, 0.0]; 3] {
                        opcodes.warps.push(Warp { planes, centre: [cx as f32, cy as f32] });
                    }
                }
                Opcode::WarpRectilinear { .. } if !entry.optional => {
                    return Err(Error::damaged("its WarpRectilinear is damaged"));
                }
                Opcode::TrimBounds { top, left, bottom, right } if index + 1 == after.len() => {
                    let (width, height) = (right.saturating_sub(left), bottom.saturating_sub(top));
                    opcodes.trim = Some(Rect { x: left, y: top, width, height });
                }
                _ => match Shading::new(&entry.opcode, info, None, planes) {
                    Some(shading) => shadings.push(shading.after(opcodes.warps.len())),
                    None => entry.skip(3, warnings)?,
                },
            }
        }
        if !shadings.is_empty() {
            let size = [info.active_area.width, info.active_area.height];
            opcodes.gain_map = Some(merge(&shadings, &opcodes.warps, size)?);
        }
        Ok(opcodes)
    }
}

/// Applies opcodes to an image of `size` whose white is `1 / scale` of the largest 16-bit code.
pub(super) fn apply(
    opcodes: &[Opcode],
    values: &mut [f32],
    [width, height]: [u32; 2],
    info: &FrameInfo,
    scale: f32,
) {
    let mut image = PlaneImage::new(values, width as usize, height as usize, info.cpp as usize);
    dng_opcodes::apply(opcodes, &mut image, info.cfa.map_or(1, |cfa| cfa.width()), scale, true);
}
