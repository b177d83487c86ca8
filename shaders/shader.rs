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

impl Tier {
    /// The text of a shader that needs `tiers`, as browsers take it.
    #[doc(hidden)]
    pub fn for_browsers<'a>(tiers: &[Self], source: Cow<'a, str>) -> Cow<'a, str> {
        if tiers.contains(&Self::Subgroups) {
            format!("enable subgroups;\n{source}").into()
        } else {
            source
        }
    }
}

/// Where a shader's text is and its length, or where the function that writes it is.
#[doc(hidden)]
pub type Address = (usize, Option<usize>);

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
}

impl Shader {
    /// A shader from outside this crate. Its `name` labels its errors and timings.
    pub const fn foreign(name: &'static str, source: &'static str) -> Self {
        Self { name, source: Source::Text(source), tiers: &[], variants: &[&[]] }
    }

    /// One of this crate's shaders, named `crate/stage`. Its loops must end on any input.
    pub(crate) const fn new(name: &'static str, source: &'static str) -> Self {
        Self::foreign(name, source)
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

    /// The name, which labels its pipelines and timings.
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
        Tier::for_browsers(self.tiers, self.source())
    }

    /// The tiers that the shader needs.
    pub const fn tiers(&self) -> &'static [Tier] {
        self.tiers
    }

    /// The sets of overrides that the shader is validated with.
    pub const fn variants(&self) -> &'static [Overrides<'static>] {
        self.variants
    }

    /// Shaders with one address have one source.
    #[doc(hidden)]
    pub fn address(&self) -> Address {
        match self.source {
            Source::Text(text) => (text.as_ptr().addr(), Some(text.len())),
            Source::Generated(write) => (write as usize, None),
        }
    }
}
