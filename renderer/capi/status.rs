//! How a call ends: a code, a message for its thread, and never a panic.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ash::vk;

use crate::Error;
use crate::query::QueryError;
use crate::scene::SceneError;

/// How a call ended. `luc_error_message` says more about any but `LUC_STATUS_OK`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[must_use]
pub enum LucStatus {
    /// It did what was asked.
    Ok = 0,
    /// A pointer that is needed is null or misaligned.
    BadPointer = 1,
    /// A handle is null, or its item has been removed or destroyed.
    StaleHandle = 2,
    /// A struct's `size` is not set, or is that of a newer header than the library's.
    BadSize = 3,
    /// A value is outside its range, or does not suit the item.
    BadValue = 4,
    /// An open frame or another thread is using the scene, view or renderer.
    Busy = 5,
    /// The call is out of order, such as a stage before one that it reads from.
    OutOfOrder = 6,
    /// The device lacks something, or was made without it.
    Unsupported = 7,
    /// Something is larger than the device or the renderer takes.
    TooLarge = 8,
    /// Device memory could not be had.
    OutOfMemory = 9,
    /// The device is lost. The scene and its views can go on with a new renderer.
    DeviceLost = 10,
    /// Another Vulkan call failed.
    VulkanFailed = 11,
    /// A fault in Lucerna itself. Destroy what the call was given.
    Internal = 12,
}

pub struct Failure(LucStatus, String);

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn status(&self) -> LucStatus {
        self.0
    }
}

impl LucStatus {
    pub(super) fn because(self, message: impl ToString) -> Failure {
        Failure(self, message.to_string())
    }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        use SceneError::*;
        match error {
            StaleNode(_) | StaleMesh(_) | StaleMaterial(_) | StaleTexture(_) => LucStatus::StaleHandle,
            _ => LucStatus::BadValue,
        }
        .because(error)
    }
}

impl From<QueryError> for Failure {
    fn from(error: QueryError) -> Self {
        match error {
            QueryError::Scene(error) => error.into(),
            _ => LucStatus::Internal.because(error),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Scene(error) => return error.into(),
            _ if error.is_device_lost() => LucStatus::DeviceLost,
            Error::Vulkan(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY)
            | Error::Allocation { .. } => LucStatus::OutOfMemory,
            Error::Vulkan(_) => LucStatus::VulkanFailed,
            Error::Missing(_) => LucStatus::Unsupported,
            Error::Limit { .. } => LucStatus::TooLarge,
            Error::NotRendered | Error::NoView | Error::StageTooEarly { .. } | Error::StageTooLate(_) => {
                LucStatus::OutOfOrder
            }
            #[allow(unreachable_patterns, reason = "the enum grows")]
            _ => LucStatus::BadValue,
        }
        .because(error)
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// The body of every exported function.
pub fn guard(call: impl FnOnce() -> Outcome) -> LucStatus {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return LucStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            LucStatus::Internal.because(format_args!("a fault in Lucerna: {}", text.unwrap_or("no message")))
        }
    };
    // A host's own destructors may call after the thread's message has gone.
    let _ = MESSAGE.try_with(|kept| kept.replace(c_text(&message)));
    status
}

pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Why this thread's last failed call failed, in UTF-8. It is never null, and lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn luc_error_message() -> *const c_char {
    MESSAGE.try_with(|kept| kept.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        assert_eq!(guard(|| panic!("at {}", std::hint::black_box(7))), LucStatus::Internal);
        assert_eq!(MESSAGE.with_borrow(Clone::clone).as_c_str(), c"a fault in Lucerna: at 7");
    }
}
