use std::borrow::Cow;

/// Values for a shader's `override` constants, by name.
pub type Overrides<'a> = &'a [(&'a str, f64)];

/// An optional device feature that a faster variant of a shader builds on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tier {
    /// Half-precision arithmetic.
    F16,
    /// Subgroup operations, at any subgroup width.
    Subgroups,
    /// Cooperative matrix multiplication. Not available in browsers.
    CooperativeMatrix,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Text(&'static str),
    Generated(fn() -> String),
}

/// A complete WGSL module with one compute entry point, or with render entry points only.
#[derive(Clone, Copy, Debug)]
pub struct Shader {
    name: &'static str,
    source: Source,
    tiers: &'static [Tier],
    variants: &'static [Overrides<'static>],
    loops_end: bool,
}

impl Shader {
    /// A shader from outside this crate. Pipelines are cached by `name`, so it must be unique.
    pub const fn foreign(name: &'static str, source: &'static str) -> Self {
        Self { name, source: Source::Text(source), tiers: &[], variants: &[&[]], loops_end: false }
    }

    /// One of this crate's shaders, named `crate/stage`. Its loops must end on any input.
    pub(crate) const fn new(name: &'static str, source: &'static str) -> Self {
        Self { loops_end: true, ..Self::foreign(name, source) }
    }

    /// Like [`Shader::new`], for text that is written at run time, such as weights as literals.
    pub(crate) const fn generated(name: &'static str, source: fn() -> String) -> Self {
        Self { source: Source::Generated(source), ..Self::new(name, "") }
    }

    /// States the tiers that the shader cannot compile without.
    #[must_use]
    pub const fn needs(self, tiers: &'static [Tier]) -> Self {
        Self { tiers, ..self }
    }

    /// States the sets of overrides that the shader is validated with.
    #[must_use]
    pub const fn with_variants(self, variants: &'static [Overrides<'static>]) -> Self {
        Self { variants, ..self }
    }

    /// The unique name, which labels its pipelines and timings.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The WGSL text, as naga takes it.
    pub fn source(&self) -> Cow<'static, str> {
        match self.source {
            Source::Text(text) => text.into(),
            Source::Generated(write) => write().into(),
        }
    }

    /// The WGSL text, as browsers take it: they require `enable subgroups;`, which naga rejects.
    pub fn browser_source(&self) -> Cow<'static, str> {
        if self.tiers.contains(&Tier::Subgroups) {
            format!("enable subgroups;\n{}", self.source()).into()
        } else {
            self.source()
        }
    }

    /// The tiers that the shader needs.
    pub const fn tiers(&self) -> &'static [Tier] {
        self.tiers
    }

    /// The sets of overrides that the shader is validated with.
    pub const fn variants(&self) -> &'static [Overrides<'static>] {
        self.variants
    }

    /// Whether every loop is known to end, which holds for this crate's own shaders only.
    pub const fn loops_end(&self) -> bool {
        self.loops_end
    }
}
