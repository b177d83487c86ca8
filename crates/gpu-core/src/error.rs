/// A plane that does not fit its slice, or a device that cannot do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Rows would overlap.
    #[error("a stride of {stride} is less than the width of {width}")]
    StrideTooSmall {
        /// Elements from one row to the next.
        stride: usize,
        /// Elements in a row.
        width: u32,
    },
    /// The slice or buffer ends before the last row does.
    #[error("{width}x{height} at a stride of {stride} does not fit in {len} elements")]
    TooShort {
        /// Elements in a row.
        width: u32,
        /// Rows.
        height: u32,
        /// Elements from one row to the next.
        stride: usize,
        /// Elements given.
        len: u64,
    },
    /// A transfer's two ends differ in size.
    #[error("cannot copy {}x{} elements into {}x{}", from[0], from[1], to[0], to[1])]
    SizeMismatch {
        /// Width and height of the source.
        from: [u32; 2],
        /// Width and height of the destination.
        to: [u32; 2],
    },
    /// The system has no usable GPU driver.
    #[error("no GPU adapter: {0}")]
    NoAdapter(String),
    /// The adapter would not give a device.
    #[error("the GPU adapter refused a device: {0}")]
    NoDevice(String),
    /// The job needs more than one of the device's limits allows.
    #[error("{what} needs {needed}, but the device's {limit} is {allowed}")]
    LimitExceeded {
        /// What needed it.
        what: &'static str,
        /// The name of the limit.
        limit: &'static str,
        /// The amount needed.
        needed: u64,
        /// The amount allowed.
        allowed: u64,
    },
    /// The device was created without a feature that the call needs.
    #[error("the device lacks the feature {0}")]
    MissingFeature(String),
    /// A buffer or texture was created without a usage that the call needs.
    #[error("{what} lacks the usage {usage}")]
    MissingUsage {
        /// The buffer or texture.
        what: &'static str,
        /// The usages that it lacks.
        usage: String,
    },
    /// A buffer or texture is not of a kind that the call takes.
    #[error("{what} is {found}, but must be {allowed}")]
    Unsupported {
        /// The buffer or texture.
        what: &'static str,
        /// What it is.
        found: String,
        /// What it may be.
        allowed: String,
    },
    /// One buffer or texture was given in two places, and is written in at least one.
    #[error("{first} and {second} are the same memory, which is written")]
    Aliased {
        /// One place.
        first: String,
        /// The other.
        second: String,
    },
    /// A shader uses a variable for which no resource was given.
    #[error("{kernel} uses `{variable}`, and nothing was bound to it")]
    MissingBinding {
        /// The shader's name.
        kernel: &'static str,
        /// The variable's name.
        variable: String,
    },
    /// The device refused an allocation.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The device was destroyed, or its driver failed.
    #[error("the GPU device was lost or destroyed")]
    DeviceLost,
    /// wgpu rejected a call, with this description.
    #[error("the GPU device rejected the work: {0}")]
    Rejected(String),
    /// A download was read before its job was submitted.
    #[error("a download was read before its job was submitted")]
    NotSubmitted,
}
