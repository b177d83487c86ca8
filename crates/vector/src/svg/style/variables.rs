//! Custom properties and `var()`.

use std::collections::HashMap;
use std::rc::Rc;

use cssparser::Token;

use super::tokens::{next_part, parser};

/// The longest value after substitution, in bytes. Variables that each use the last one twice would double without
/// end. The length of the value as written is allowed besides.
const MAX_GROWTH: usize = 1 << 16;
/// Brackets, and variables that are defined by one another on one element.
const MAX_DEPTH: usize = 64;

/// The custom properties that an element declares, over those that it inherits.
#[derive(Debug, Default)]
pub(in crate::svg) struct Variables {
    /// `None` is an invalid value, which hides the inherited one.
    own: HashMap<String, Option<Rc<str>>>,
    inherited: Option<Rc<Variables>>,
}

pub(super) fn has_var(value: &str) -> bool {
    value.as_bytes().windows(4).any(|word| word[3] == b'(' && is_variable(&word[..3]))
}

/// An image has no environment, so `env()` is a variable that is never defined.
fn is_variable(function: &[u8]) -> bool {
    function.eq_ignore_ascii_case(b"var") || function.eq_ignore_ascii_case(b"env")
}

impl Variables {
    pub(super) fn new(mut declared: HashMap<&str, &str>, inherited: &Rc<Self>) -> Self {
        let mut variables = Self { own: HashMap::new(), inherited: Some(Rc::clone(inherited)) };
        declared.retain(|_, value| !matches!(*value, "inherit" | "unset" | "revert"));
        // In order, so that what a cycle gives does not depend on the hasher.
        let mut names: Vec<&str> = declared.keys().copied().collect();
        names.sort_unstable();
        for name in names {
            variables.resolve(name, &declared, 0);
        }
        variables
    }

    fn resolve(
        &mut self,
        name: &str,
        declared: &HashMap<&str, &str>,
        depth: usize,
    ) -> Option<Rc<str>> {
        if let Some(&value) = declared.get(name).filter(|_| !self.own.contains_key(name)) {
            // A cycle finds this.
            self.own.insert(name.to_owned(), None);
            let value =
                replace(value, depth, &mut |name, depth| self.resolve(name, declared, depth));
            self.own.insert(name.to_owned(), value.filter(|it| it != "initial").map(Rc::from));
        }
        self.get(name)
    }

    fn get(&self, name: &str) -> Option<Rc<str>> {
        let mut scopes = std::iter::successors(Some(self), |scope| scope.inherited.as_deref());
        scopes.find_map(|scope| scope.own.get(name))?.clone()
    }

    /// `None` if a variable is missing and has no fallback.
    pub(super) fn substitute(&self, value: &str) -> Option<String> {
        replace(value, 0, &mut |name, _| self.get(name))
    }
}

type Lookup<'a> = dyn FnMut(&str, usize) -> Option<Rc<str>> + 'a;

fn replace(value: &str, depth: usize, lookup: &mut Lookup<'_>) -> Option<String> {
    if !has_var(value) {
        return Some(value.trim().to_owned());
    }
    let (mut input, mut words, mut length) = (parser(value), Vec::new(), 0);
    while let Some(part) = next_part(&mut input).ok().filter(|_| depth < MAX_DEPTH)? {
        let word = match &part.token {
            Token::Function(name) if is_variable(name.as_bytes()) => {
                let mut arguments = parser(part.inner);
                match lookup(arguments.expect_ident().ok()?, depth + 1) {
                    Some(value) => value.to_string(),
                    None => {
                        arguments.expect_comma().ok()?;
                        replace(
                            &part.inner[arguments.position().byte_index()..],
                            depth + 1,
                            lookup,
                        )?
                    }
                }
            }
            Token::Function(name) => format!("{name}({})", replace(part.inner, depth + 1, lookup)?),
            Token::ParenthesisBlock => format!("({})", replace(part.inner, depth + 1, lookup)?),
            _ => part.text.to_owned(),
        };
        length += word.len();
        if length > value.len() + MAX_GROWTH {
            return None;
        }
        words.push(word);
    }
    Some(words.join(" ").trim().to_owned())
}
