//! Exit statuses. Any error that is not one of the types here gives status 1.

use std::process::ExitCode;

/// Arguments that parse but do not make sense together: status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub(crate) String);

/// Frames that do not overlap, or that fit in more than one place: status 3.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NoMatch(pub(crate) String);

/// An error and its causes on one line, leaving out a cause that the text already ends with.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    error.chain().skip(1).fold(format!("error: {error}"), |text, cause| {
        let cause = cause.to_string();
        if text.ends_with(&cause) { text } else { format!("{text}: {cause}") }
    })
}

/// Prints the error, if any, and gives the status.
pub(crate) fn report(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("{}", describe(&error));
    ExitCode::from(if error.is::<NoMatch>() {
        3
    } else if error.is::<Usage>() {
        2
    } else {
        1
    })
}
