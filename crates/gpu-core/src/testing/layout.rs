use crate::Shader;

/// Asserts that a Rust struct has the size of the WGSL struct of the same name in a shader, and
/// that the listed fields, which must be all of the WGSL struct's, have the same offsets.
///
/// `cargo xtask shaders` runs the tests with `layout` in their name.
#[macro_export]
#[doc(hidden)]
macro_rules! assert_layout {
    ($shader:expr, $name:ident { $($field:ident),+ $(,)? }) => {
        assert_eq!(
            $crate::testing::wgsl_layout(&$shader, stringify!($name)),
            (
                size_of::<$name>(),
                vec![$((stringify!($field).to_owned(), ::std::mem::offset_of!($name, $field))),+],
            ),
        )
    };
}

/// The size of a WGSL struct, and the name and offset of each member.
pub fn wgsl_layout(shader: &Shader, name: &str) -> (usize, Vec<(String, usize)>) {
    let source = shader.source();
    let module = naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
    let Some(naga::TypeInner::Struct { members, span }) = found.map(|(_, ty)| &ty.inner) else {
        panic!("{} has no struct {name}", shader.name());
    };
    let members = members
        .iter()
        .map(|member| (member.name.clone().unwrap_or_default(), member.offset as usize));
    (*span as usize, members.collect())
}
