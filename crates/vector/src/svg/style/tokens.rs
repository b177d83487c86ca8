//! A CSS value as a list of its parts.

use cssparser::{ParseError, Parser, Token};

/// Brackets inside one another. It bounds the recursion of everything that reads CSS here.
const MAX_NESTING: u8 = 32;

/// A token, with its block if it opens one.
#[derive(Clone, Debug)]
pub(in crate::svg) struct Part<'a> {
    pub(in crate::svg) token: Token<'a>,
    pub(in crate::svg) text: &'a str,
    /// What lies between the brackets.
    pub(in crate::svg) inner: &'a str,
}

impl Part<'_> {
    pub(in crate::svg) fn is(&self, keyword: &str) -> bool {
        matches!(&self.token, Token::Ident(name) if name.eq_ignore_ascii_case(keyword))
    }

    pub(in crate::svg) fn is_delimiter(&self, delimiter: char) -> bool {
        self.token == Token::Delim(delimiter)
    }

    /// In lower case.
    pub(in crate::svg) fn keyword(&self) -> Option<String> {
        if let Token::Ident(name) = &self.token { Some(name.to_ascii_lowercase()) } else { None }
    }

    /// The name, in lower case.
    pub(in crate::svg) fn function(&self) -> Option<String> {
        if let Token::Function(name) = &self.token { Some(name.to_ascii_lowercase()) } else { None }
    }

    pub(in crate::svg) fn string(&self) -> Option<&str> {
        if let Token::QuotedString(text) = &self.token { Some(text) } else { None }
    }

    pub(in crate::svg) fn url(&self) -> Option<String> {
        match &self.token {
            Token::UnquotedUrl(url) => Some(url.to_string()),
            Token::Function(name) if name.eq_ignore_ascii_case("url") => {
                only(self.inner)?.string().map(str::to_owned)
            }
            _ => None,
        }
    }
}

pub(super) fn parser(text: &str) -> Parser<'_> {
    let mut parser = Parser::new(text);
    parser.set_nested_block_limit(MAX_NESTING);
    parser
}

/// Reads the next part. `Ok(None)` is the end.
pub(super) fn next_part<'a>(input: &mut Parser<'a>) -> Result<Option<Part<'a>>, ParseError<()>> {
    input.skip_whitespace();
    let start = input.position();
    let Ok(token) = input.next().cloned() else { return Ok(None) };
    let inner = match token {
        Token::Function(_)
        | Token::ParenthesisBlock
        | Token::SquareBracketBlock
        | Token::CurlyBracketBlock => input.parse_nested_block(rest)?,
        _ if token.is_parse_error() => return Err(ParseError::unexpected_token()),
        _ => "",
    };
    Ok(Some(Part { token, text: input.slice_from(start), inner }))
}

/// The text of all that is left.
pub(super) fn rest<'a>(input: &mut Parser<'a>) -> Result<&'a str, ParseError<()>> {
    let start = input.position();
    while next_part(input)?.is_some() {}
    Ok(input.slice_from(start))
}

/// Without white space and comments. A malformed value has none.
pub(in crate::svg) fn parts(value: &str) -> Vec<Part<'_>> {
    let mut input = parser(value);
    let parts = std::iter::from_fn(|| next_part(&mut input).transpose());
    parts.collect::<Result<_, _>>().unwrap_or_default()
}

/// The part of a value that has exactly one.
pub(in crate::svg) fn only(value: &str) -> Option<Part<'_>> {
    let mut input = parser(value);
    next_part(&mut input).ok()?.filter(|_| input.is_exhausted())
}

/// The items of a list.
pub(in crate::svg) fn commas<'p, 'a>(
    parts: &'p [Part<'a>],
) -> impl Iterator<Item = &'p [Part<'a>]> {
    parts.split(|part| part.token == Token::Comma)
}

/// The parts as a value again.
pub(in crate::svg) fn join(parts: &[Part<'_>]) -> String {
    parts.iter().map(|part| part.text).collect::<Vec<_>>().join(" ")
}

/// What `table` gives for a keyword, in any case.
pub(in crate::svg) fn choose<T: Copy>(value: &str, table: &[(&str, T)]) -> Option<T> {
    table.iter().find(|(name, _)| name.eq_ignore_ascii_case(value)).map(|&(_, meaning)| meaning)
}
