//! Style sheets and `style` attributes, read into rules and declarations.

use std::borrow::Cow;
use std::collections::HashMap;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, StyleSheetParser, Token,
};
use selectors::SelectorList;
use selectors::parser::{ParseRelative, Selector};

use super::conditions::{Screen, supports};
use super::selector::{Css, Namespaces};
use super::tokens::{Part, commas, next_part, only, parser, parts, rest};

/// The most simple selectors in one selector. Matching recurses for each.
const MAX_SELECTOR_LENGTH: usize = 256;
/// The most copies of outer selectors that a nested rule may stand for.
const MAX_NESTED_COPIES: usize = 4096;
/// Style sheets that import one another.
const MAX_IMPORT_DEPTH: usize = 16;

#[derive(Clone, Debug)]
pub(in crate::svg) struct Declaration<'a> {
    /// In lower case, unless it is a custom property.
    pub(in crate::svg) name: Cow<'a, str>,
    pub(in crate::svg) value: Cow<'a, str>,
    pub(super) important: bool,
}

pub(super) type Block = Vec<Declaration<'static>>;

pub(super) struct Rule {
    pub(super) selector: Selector<Css>,
    /// In [`Sheet::blocks`], whose order is the source's.
    pub(super) block: usize,
    /// Later layers win, and rules in none come last.
    pub(super) layer: usize,
}

/// An `@font-face` rule.
pub(in crate::svg) struct FontRule {
    pub(in crate::svg) descriptors: Vec<Declaration<'static>>,
    /// The link of the style sheet that holds it, up to its last slash.
    pub(in crate::svg) base: String,
}

/// Gives the text of a linked style sheet. The second argument is the base of the link.
pub(in crate::svg) type Import<'a> = dyn FnMut(&str, &str) -> Option<String> + 'a;

/// All of a document's style sheets.
#[derive(Default)]
pub(in crate::svg) struct Sheet {
    pub(super) rules: Vec<Rule>,
    pub(super) blocks: Vec<Block>,
    pub(in crate::svg) fonts: Vec<FontRule>,
    /// The first and the last keyframe of each animation.
    pub(super) keyframes: HashMap<String, [Block; 2]>,
    layers: HashMap<String, usize>,
    /// Whether a rule was left out for the size of its selector.
    pub(in crate::svg) has_vast_selector: bool,
}

impl Sheet {
    /// Adds a style sheet that applies under the query list `media`.
    pub(in crate::svg) fn add(
        &mut self,
        text: &str,
        media: &str,
        screen: Screen,
        import: &mut Import<'_>,
    ) {
        if screen.matches(&parts(media)) {
            Reader::new(self, screen, import, String::new(), 0).read(text);
        }
    }
}

/// The declarations of a `style` attribute.
pub(super) fn declarations(text: &str) -> Vec<Declaration<'_>> {
    read_declarations(&mut parser(text))
}

fn read_declarations<'i>(input: &mut Parser<'i>) -> Vec<Declaration<'i>> {
    let mut list = Vec::new();
    while !input.is_exhausted() {
        let read = input.parse_until_after(cssparser::Delimiter::Semicolon, |input| {
            input.skip_whitespace();
            let start = input.position();
            let name = input.expect_ident_cloned()?;
            let written = input.slice_from(start);
            input.expect_colon()?;
            declaration(
                if *name == *written { written.into() } else { name.to_string().into() },
                input,
            )
        });
        list.extend(read);
    }
    list
}

fn declaration<'i>(
    mut name: Cow<'i, str>,
    input: &mut Parser<'i>,
) -> Result<Declaration<'i>, ParseError<()>> {
    let is_custom = name.starts_with("--");
    if !is_custom && name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_mut().make_ascii_lowercase();
    }
    input.skip_whitespace();
    let start = input.position();
    let (mut value, mut important) = ("", false);
    while let Some(part) = next_part(input)? {
        match part.token {
            Token::Delim('!') => {
                input.expect_ident_matching("important")?;
                input.expect_exhausted()?;
                important = true;
            }
            // It is a nested rule, such as `a:hover { }`.
            Token::CurlyBracketBlock if !is_custom => return Err(ParseError::unexpected_token()),
            _ => value = input.slice_from(start),
        }
    }
    Ok(Declaration { name, value: value.into(), important })
}

fn owned(Declaration { name, value, important }: Declaration<'_>) -> Declaration<'static> {
    Declaration { name: name.into_owned().into(), value: value.into_owned().into(), important }
}

/// The selectors of a style rule.
#[derive(Clone)]
struct Subject {
    selectors: SelectorList<Css>,
    /// How many selectors it stands for, with those of the rules around it.
    copies: usize,
}

struct Reader<'a, 'b> {
    sheet: &'a mut Sheet,
    screen: Screen,
    import: &'a mut Import<'b>,
    base: String,
    imports_deep: usize,
    namespaces: Namespaces,
    layer: usize,
    /// The at-rule around this one whose condition is not worked out.
    unknown_condition: Option<&'static str>,
    /// The style rule that is being read, and its declarations since the last nested rule.
    subject: Option<Subject>,
    pending: Block,
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(
        sheet: &'a mut Sheet,
        screen: Screen,
        import: &'a mut Import<'b>,
        base: String,
        imports_deep: usize,
    ) -> Self {
        let (namespaces, layer) = (Namespaces::default(), usize::MAX);
        Self {
            sheet,
            screen,
            import,
            base,
            imports_deep,
            namespaces,
            layer,
            unknown_condition: None,
            subject: None,
            pending: Vec::new(),
        }
    }

    fn read(&mut self, text: &str) {
        StyleSheetParser::new(&mut parser(text), self).for_each(drop);
    }

    fn body(&mut self, input: &mut Parser<'_>) {
        self.flush();
        RuleBodyParser::new(input, self).for_each(drop);
        self.flush();
    }

    fn flush(&mut self) {
        let Some(subject) = self.subject.as_ref().filter(|_| !self.pending.is_empty()) else {
            return;
        };
        if let Some(name) = self.unknown_condition {
            // The elements that the rule may apply to get its name, and report it.
            self.pending =
                vec![Declaration { name: name.into(), value: "".into(), important: false }];
        }
        let (block, layer) = (self.sheet.blocks.len(), self.layer);
        self.sheet.blocks.push(std::mem::take(&mut self.pending));
        let selectors = subject.selectors.slice().iter().cloned();
        self.sheet.rules.extend(selectors.map(|selector| Rule { selector, block, layer }));
    }

    fn layer_named(&mut self, name: &[Part<'_>]) -> usize {
        let count = self.sheet.layers.len();
        let name: String = name.iter().map(|part| part.text).collect();
        *self
            .sheet
            .layers
            .entry(if name.is_empty() { count.to_string() } else { name })
            .or_insert(count)
    }

    fn import(&mut self, prelude: &[Part<'_>]) -> Option<()> {
        let (link, conditions) =
            prelude.split_first().filter(|_| self.imports_deep < MAX_IMPORT_DEPTH)?;
        let link = link.url().or(link.string().map(str::to_owned))?;
        let is_media = |part: &Part<'_>| !part.is("layer") && part.function().is_none();
        let media = &conditions[conditions.iter().position(is_media).unwrap_or(conditions.len())..];
        let text = self.screen.matches(media).then(|| (self.import)(&link, &self.base))??;
        let folder =
            link.rfind('/').filter(|_| !link.starts_with("data:")).map_or("", |end| &link[..=end]);
        let base = format!("{}{folder}", self.base);
        Reader::new(self.sheet, self.screen, self.import, base, self.imports_deep + 1).read(&text);
        Some(())
    }

    fn keyframes(&mut self, name: &str, body: &str) {
        let mut ends = [Block::new(), Block::new()];
        for frame in parts(body).split_inclusive(|part| part.token == Token::CurlyBracketBlock) {
            let Some((block, times)) = frame.split_last() else { continue };
            for (end, names) in ends.iter_mut().zip([["from", "0%"], ["to", "100%"]]) {
                if times.iter().any(|time| names.contains(&time.text)) {
                    end.extend(declarations(block.inner).into_iter().map(owned));
                }
            }
        }
        self.sheet.keyframes.insert(name.to_owned(), ends);
    }
}

impl<'i> DeclarationParser<'i> for Reader<'_, '_> {
    type Declaration = ();
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Result<(), ParseError<()>> {
        self.pending.push(owned(declaration(name.to_string().into(), input)?));
        Ok(())
    }
}

impl<'i> QualifiedRuleParser<'i> for Reader<'_, '_> {
    type Prelude = Subject;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Result<Subject, ParseError<()>> {
        let start = input.position();
        let relative =
            if self.subject.is_some() { ParseRelative::ForNesting } else { ParseRelative::No };
        let selectors = SelectorList::parse(&self.namespaces, input, relative)
            .map_err(|_| ParseError::unexpected_token())?;
        let own = selectors.len().max(input.slice_from(start).matches('&').count());
        let copies = own * self.subject.as_ref().map_or(1, |outer| outer.copies);
        if selectors.slice().iter().any(|selector| selector.len() > MAX_SELECTOR_LENGTH)
            || (self.subject.is_some() && copies > MAX_NESTED_COPIES)
        {
            self.sheet.has_vast_selector = true;
            return Err(ParseError::unexpected_token());
        }
        let nested =
            self.subject.as_ref().map(|outer| selectors.replace_parent_selector(&outer.selectors));
        Ok(Subject { selectors: nested.unwrap_or(selectors), copies })
    }

    fn parse_block(
        &mut self,
        subject: Subject,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Result<(), ParseError<()>> {
        self.flush();
        let outer = self.subject.replace(subject);
        self.body(input);
        self.subject = outer;
        Ok(())
    }
}

impl<'i> AtRuleParser<'i> for Reader<'_, '_> {
    type Prelude = (String, &'i str);
    type AtRule = ();
    type Error = ();

    fn parse_prelude(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
    ) -> Result<Self::Prelude, ParseError<()>> {
        Ok((name.to_ascii_lowercase(), rest(input)?))
    }

    fn rule_without_block(
        &mut self,
        (name, prelude): Self::Prelude,
        _: &ParserState,
    ) -> Result<(), ()> {
        let prelude = parts(prelude);
        match (name.as_str(), &prelude[..]) {
            ("import", _) => self.import(&prelude).ok_or(())?,
            ("layer", _) => commas(&prelude).for_each(|name| _ = self.layer_named(name)),
            ("namespace", [prefix @ .., url]) => {
                let url = url.url().or(url.string().map(str::to_owned)).ok_or(())?;
                self.namespaces.0.insert(prefix.first().map_or("", |it| it.text).to_owned(), url);
            }
            _ => {}
        }
        Ok(())
    }

    fn parse_block(
        &mut self,
        (name, prelude): Self::Prelude,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Result<(), ParseError<()>> {
        match name.as_str() {
            "media" if self.screen.matches(&parts(prelude)) => self.body(input),
            "supports" if supports(&parts(prelude)) => self.body(input),
            "layer" => {
                self.flush();
                let layer = self.layer_named(&parts(prelude));
                let outer = std::mem::replace(&mut self.layer, layer);
                self.body(input);
                self.layer = outer;
            }
            "container" | "scope" => {
                self.flush();
                let name = if name == "scope" { "@scope" } else { "@container" };
                let outer = self.unknown_condition.replace(name);
                self.body(input);
                self.unknown_condition = outer;
            }
            "property" if self.subject.is_none() => {
                let descriptors = read_declarations(input);
                if let Some(initial) = descriptors.iter().rfind(|it| it.name == "initial-value") {
                    let outer = std::mem::replace(&mut self.layer, 0);
                    self.read(&format!(":where(:root){{{prelude}:{}}}", initial.value));
                    self.layer = outer;
                }
            }
            "font-face" => {
                let descriptors = read_declarations(input).into_iter().map(owned).collect();
                self.sheet.fonts.push(FontRule { descriptors, base: self.base.clone() });
            }
            "keyframes" | "-webkit-keyframes" => {
                let name = only(prelude).ok_or_else(ParseError::unexpected_token)?;
                self.keyframes(name.string().unwrap_or(name.text), rest(input)?);
            }
            _ => {}
        }
        Ok(())
    }
}

impl RuleBodyItemParser<'_, (), ()> for Reader<'_, '_> {
    fn parse_declarations(&self) -> bool {
        self.subject.is_some()
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}
