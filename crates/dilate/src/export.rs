use crate::plan::Search;
use crate::{Error, Options, Rule, SkyFill};

/// The rule as WGSL, to join to a TAA shader in place of a separate pass.
///
/// Your shader defines two functions, which are only asked for pixels inside `size`, and calls a
/// third. Every other name in the text starts with `dilate`, in some case.
///
/// ```wgsl
/// fn dilate_depth(pixel: vec2i) -> f32 { return textureLoad(depth, pixel, 0); }
/// fn dilate_motion(pixel: vec2i) -> vec2f { return textureLoad(motion, pixel, 0).xy; }
///
/// // In any stage:
/// let velocity = dilate_motion(dilate_source(pixel, size));
/// ```
///
/// It picks the same sources as the pass. Of the options it takes the depth kind, rule, radius,
/// threshold, sky fill, sky depth and clip planes. Sky fill costs up to 197 taps a pixel here.
///
/// ```
/// use twinpass_dilate::{DepthKind, Options, wgsl};
///
/// let my_shader = "/* ... */";
/// let source = wgsl(&Options::new(DepthKind::Reversed))? + my_shader;
/// assert!(source.contains("fn dilate_source(pixel: vec2i, size: vec2i) -> vec2i"));
/// # Ok::<(), twinpass_dilate::Error>(())
/// ```
pub fn wgsl(options: &Options) -> Result<String, Error> {
    let search = Search::new(options)?;
    let ([rule, radius, sky], scale) = (search.shader_constants(), search.scale);
    Ok(format!(
        "const DILATE_RULE = {rule}u;\n\
         const DILATE_RADIUS = {radius}i;\n\
         const DILATE_BY_SLOPE = {};\n\
         const DILATE_SKY = {sky}u;\n\
         const DILATE_SCALE = DilateScale({:e}f, {:e}f, {}u, {}u, {:e}f, {:e}f, {:e}f, {:e}f);\n\n\
         {}\n",
        search.by_slope,
        scale.sign,
        scale.bias,
        scale.valid_first,
        scale.valid_count,
        scale.step,
        scale.tie,
        scale.sky_level,
        scale.least_rounding,
        twinpass_shaders::dilate::EXPORT,
    ))
}

impl Search {
    /// `DILATE_RULE`, `DILATE_RADIUS` and `DILATE_SKY`.
    pub(crate) fn shader_constants(&self) -> [u32; 3] {
        let rule = match self.rule {
            Rule::Default => 0,
            Rule::D4r => 1,
            Rule::Fsr2 => 2,
            Rule::Bevy => 3,
        };
        let sky = match self.sky_fill {
            SkyFill::Off => 0,
            SkyFill::All => 1,
            SkyFill::Thin => 2,
        };
        [rule, self.radius, sky]
    }
}
