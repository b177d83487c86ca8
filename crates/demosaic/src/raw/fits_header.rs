//! The cards of a FITS header, by the FITS standard 4.0.

use super::Error;

pub(super) const BLOCK_BYTES: usize = 2880;
pub(super) const CARD_BYTES: usize = 80;

pub(super) type Card = [u8; CARD_BYTES];

pub(super) fn keyword(card: &Card) -> &[u8] {
    card[..8].trim_ascii_end()
}

/// The cards of a header, without `END`.
#[derive(Clone, Default)]
pub(super) struct Header(pub(super) Vec<Card>);

impl Header {
    /// The value of the first card of this name, without its quotes and its comment.
    pub(super) fn text(&self, name: &str) -> Option<String> {
        let card =
            self.0.iter().find(|card| keyword(card) == name.as_bytes() && card[8] == b'=')?;
        let field = String::from_utf8_lossy(card[9..].trim_ascii_start());
        let value = match field.strip_prefix('\'') {
            Some(quoted) => quoted.split('\'').next(),
            None => field.split('/').next(),
        };
        value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub(super) fn number(&self, name: &str) -> Result<Option<f64>, Error> {
        let parse = |text: String| {
            let number = text.replace(['D', 'd'], "E").parse().ok().filter(|n: &f64| n.is_finite());
            number.ok_or_else(|| Error::damaged(format!("its {name} is {text:?}, not a number")))
        };
        self.text(name).map(parse).transpose()
    }

    pub(super) fn count(&self, name: &str, default: Option<u64>) -> Result<u64, Error> {
        match self.number(name)? {
            Some(number) if number >= 0.0 && number.fract() == 0.0 => Ok(number as u64),
            Some(number) => Err(Error::damaged(format!("its {name} is {number}, not a count"))),
            None => default.ok_or_else(|| Error::damaged(format!("its header has no {name}"))),
        }
    }

    pub(super) fn is_bottom_up(&self) -> bool {
        self.text("ROWORDER").is_some_and(|order| order.eq_ignore_ascii_case("BOTTOM-UP"))
    }
}
