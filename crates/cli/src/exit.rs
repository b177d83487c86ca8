//! Exit statuses. Any error that is not one of the types here gives status 1.

use crate::message;

pub(crate) const USAGE: u8 = 2;

/// Arguments that parse but do not make sense together: status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub(crate) String);

/// Frames that do not overlap, or that fit in more than one place: status 3.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NoMatch(pub(crate) String);

/// An error and its causes on one line, leaving out a cause that the text already ends with.
pub fn causes(error: &anyhow::Error) -> String {
    error.chain().skip(1).fold(error.to_string(), |text, cause| {
        let cause = cause.to_string();
        if text.ends_with(&cause) { text } else { format!("{text}: {cause}") }
    })
}

pub(crate) fn describe(error: &anyhow::Error) -> String {
    format!("error: {}", causes(error))
}

/// Prints the error, if any, and gives the status.
pub(crate) fn report(result: anyhow::Result<()>) -> u8 {
    let Err(error) = result else { return 0 };
    message::line(describe(&error));
    if error.is::<NoMatch>() {
        3
    } else if error.is::<Usage>() {
        USAGE
    } else {
        1
    }
}
