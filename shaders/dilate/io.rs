//! Writes the binding of each image, and the function that reads or writes one of its pixels.

/// An image's part in a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Depth,
    Motion,
    Out,
    PreviousDepth,
    /// What cover.wgsl writes.
    Cover,
    OutDepth,
    OutOffset,
    OutMask,
    OutTileMax,
    Colour,
    OutColour,
}

/// What an image is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Io {
    Absent,
    /// Rows of elements of this size.
    Buffer {
        bytes: u32,
    },
    /// A texture that is read. A wide one has four channels.
    Texture {
        is_wide: bool,
        is_multisampled: bool,
    },
    /// A storage texture of this WGSL format.
    Storage(&'static str),
}

impl Slot {
    pub(super) const COUNT: usize = Self::OutColour as usize + 1;

    /// The shader's variable.
    pub const fn variable(self) -> &'static str {
        match self {
            Self::Depth => "in_depth",
            Self::Motion => "in_motion",
            Self::Out => "out_motion",
            Self::PreviousDepth => "in_previous_depth",
            Self::Cover => "in_cover",
            Self::OutDepth => "out_depth",
            Self::OutOffset => "out_offset",
            Self::OutMask => "out_mask",
            Self::OutTileMax => "out_tile_max",
            Self::Colour => "in_colour",
            Self::OutColour => "out_colour",
        }
    }

    /// The index into `params.places`, as place.wgsl has it. Slots that no call has both of share one.
    pub const fn place(self) -> usize {
        match self {
            Self::Depth => 0,
            Self::Motion => 1,
            Self::Out | Self::OutColour => 2,
            Self::PreviousDepth | Self::Cover | Self::Colour => 3,
            Self::OutDepth => 4,
            Self::OutOffset => 5,
            Self::OutMask => 6,
            Self::OutTileMax => 7,
        }
    }

    /// The variable's `@binding`. 0 is the uniform's.
    pub const fn binding(self) -> u32 {
        self as u32 + 1
    }

    pub fn is_input(self) -> bool {
        self.variable().starts_with("in_")
    }
}

/// `load_NAME` for `in_NAME` or `store_NAME` for `out_NAME`, and `HAS_` with the variable's name.
pub(super) fn access(slot: Slot, images: &[Io; Slot::COUNT]) -> String {
    let (io, variable, place) = (images[slot as usize], slot.variable(), slot.place());
    let name = variable.split_once('_').map_or(variable, |(_, name)| name);
    let binding = format!("@group(0) @binding({}) var", slot.binding());
    let element = format!("{variable}[element(params.places[{place}], pixel)]");
    let texel = format!("{variable}, params.places[{place}].origin + pixel");
    let is_wide = matches!(io, Io::Texture { is_wide: true, .. });
    // The type, and the value as a part of a texel or the texel for a value.
    let (of, conversion) = match slot {
        Slot::Depth | Slot::PreviousDepth => ("f32", ".x"),
        Slot::Cover => ("u32", ""),
        Slot::Motion => ("Motion", if is_wide { "" } else { ".xy" }),
        Slot::Colour => ("Colour", ""),
        Slot::Out => ("Motion", "motion_texel(value)"),
        Slot::OutDepth | Slot::OutMask => ("f32", "vec4f(value)"),
        Slot::OutOffset => ("vec2i", "vec4i(value, 0, 0)"),
        Slot::OutTileMax => ("vec2f", ""),
        Slot::OutColour => ("Colour", "value"),
    };
    let (declaration, body) = match io {
        Io::Absent if slot.is_input() => (String::new(), format!("return {of}();")),
        Io::Absent => (String::new(), String::new()),
        Io::Buffer { .. } if slot.is_input() => (
            format!("{binding}<storage, read> {variable}: array<{of}>;"),
            format!("return {element};"),
        ),
        Io::Buffer { .. } => {
            let (of, value) = match slot {
                Slot::OutOffset => ("i32", "(value.x & 0xffff) | (value.y << 16u)"),
                _ => (of, "value"),
            };
            let declaration = format!("{binding}<storage, read_write> {variable}: array<{of}>;");
            (declaration, format!("{element} = {value};"))
        }
        // Every depth format can be bound as an unfilterable float.
        Io::Texture { is_multisampled: false, .. } => (
            format!("{binding} {variable}: texture_2d<f32>;"),
            format!("return textureLoad({texel}, 0){conversion};"),
        ),
        Io::Texture { .. } => {
            let (functions, sample) = sample(slot, images);
            (
                format!("{binding} {variable}: texture_multisampled_2d<f32>;\n{functions}"),
                format!("return textureLoad({texel}, {sample}){conversion};"),
            )
        }
        Io::Storage(format) => (
            format!("{binding} {variable}: texture_storage_2d<{format}, write>;"),
            format!("textureStore({texel}, {conversion});"),
        ),
    };
    let signature = match slot.is_input() {
        true => format!("load_{name}(pixel: vec2i) -> {of}"),
        false => format!("store_{name}(pixel: vec2i, value: {of})"),
    };
    let (flag, is_present) = (variable.to_uppercase(), io != Io::Absent);
    format!(
        "\nconst HAS_{flag} = {is_present};\n{declaration}\nfn {signature} {{ {body} }}\n{}",
        layout(slot, images)
    )
}

/// Which sample of a multisampled pixel is read: the nearest, and for motion that same one.
fn sample(slot: Slot, images: &[Io; Slot::COUNT]) -> (String, String) {
    let has_samples =
        matches!(images[Slot::Depth as usize], Io::Texture { is_multisampled: true, .. });
    match slot {
        Slot::Motion if has_samples => {
            let nearest = "min(nearest_in_depth(pixel), textureNumSamples(in_motion) - 1u)";
            (String::new(), format!("select({nearest}, 0u, UPSCALED)"))
        }
        Slot::Motion => (String::new(), "0".into()),
        _ => {
            let text = include_str!("io/multisampled.wgsl").replace("IMAGE", slot.variable());
            let text = text.replace("PLACE", &slot.place().to_string());
            (text, format!("nearest_{}(pixel)", slot.variable()))
        }
    }
}

/// What goes with an image's type.
fn layout(slot: Slot, images: &[Io; Slot::COUNT]) -> &'static str {
    match (slot, images[slot as usize]) {
        (Slot::Motion, Io::Buffer { bytes: 4 }) => include_str!("io/motion_f16.wgsl"),
        (Slot::Motion, Io::Buffer { .. }) => include_str!("io/motion_f32.wgsl"),
        (Slot::Motion, Io::Texture { is_wide: true, .. }) => include_str!("io/motion_rgba.wgsl"),
        (Slot::Motion, _) => include_str!("io/motion_rg.wgsl"),
        (Slot::Colour, Io::Buffer { bytes: 8 }) => include_str!("io/colour_f16.wgsl"),
        (Slot::Colour, _) => include_str!("io/colour_f32.wgsl"),
        (Slot::Out, Io::Buffer { .. }) => "const OUT_IS_BUFFER = true;\n",
        (Slot::Out, _) => "const OUT_IS_BUFFER = false;\n",
        _ => "",
    }
}
