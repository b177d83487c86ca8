//! Rust's errors as Python's exceptions.

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use twinpass_align::files;

pyo3::import_exception!(twinpass, Error);
pyo3::import_exception!(twinpass, NoMatchError);

pub(crate) fn to_python(error: anyhow::Error) -> PyErr {
    let error = match error.downcast::<PyErr>() {
        Ok(raised) => return raised,
        Err(error) => error,
    };
    let (message, of_files) = (twinpass::causes(&error), error.downcast_ref::<files::Error>());
    if let Some(files::Error::Unreadable { path, source }) = of_files {
        return PyOSError::new_err((
            source.raw_os_error(),
            source.kind().to_string(),
            path.clone().into_os_string(),
        ));
    }
    let pair = error.downcast_ref().and_then(twinpass_align::Error::refused_pair);
    match (of_files, pair) {
        (Some(files::Error::Refused(refusal)), _) => {
            NoMatchError::new_err((message, refusal.cause.refused_pair().map(<(_, _)>::from)))
        }
        (_, Some([first, second])) => NoMatchError::new_err((message, (first, second))),
        _ => Error::new_err(message),
    }
}
