//! A call's keyword arguments, with errors that name them.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use twinpass::Backend;
use twinpass_gpu_core::Rect;

/// The arguments of a function in the Python half. `None` leaves an option at its default.
#[derive(FromPyObject)]
pub(crate) struct Keywords<'py>(Bound<'py, PyDict>);

pub(crate) fn invalid(name: &str, reason: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(format!("{name}: {reason}"))
}

impl<'py> Keywords<'py> {
    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else {
            return Ok(None);
        };
        value.extract().map(Some).map_err(|error: T::Error| {
            let (error, py): (PyErr, _) = (error.into(), value.py());
            if error.is_instance_of::<PyTypeError>(py) {
                PyTypeError::new_err(format!("{name}: {}", error.value(py)))
            } else {
                invalid(name, error.value(py))
            }
        })
    }

    /// Overwrites `option` if the keyword is given.
    pub(crate) fn set<T: FromPyObjectOwned<'py>>(
        &self,
        name: &str,
        option: &mut T,
    ) -> PyResult<()> {
        self.get(name)?.into_iter().for_each(|value| *option = value);
        Ok(())
    }

    pub(crate) fn flag(&self, name: &str) -> PyResult<bool> {
        Ok(self.get(name)?.unwrap_or(false))
    }

    pub(crate) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        let Some(given) = self.get::<String>(name)? else { return Ok(None) };
        let found = choices.iter().find(|(choice, _)| *choice == given);
        found.map(|&(_, value)| Some(value)).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(choice, _)| *choice).collect();
            invalid(name, format_args!("{given:?} is not one of {}", names.join(", ")))
        })
    }

    pub(crate) fn rect(&self, name: &str) -> PyResult<Option<Rect>> {
        Ok(self.get(name)?.map(rect))
    }

    pub(crate) fn backend(&self) -> PyResult<Backend> {
        let choices = [("auto", Backend::Auto), ("cpu", Backend::Cpu), ("gpu", Backend::Gpu)];
        Ok(self.choice("backend", &choices)?.unwrap_or_default())
    }
}

pub(crate) fn rect([x, y, width, height]: [u32; 4]) -> Rect {
    Rect { x, y, width, height }
}
