//! Applies the macOS policy in `seatbelt.sb`. Paths travel as parameters, never as policy text.

use std::{
    ffi::{CStr, CString, c_char, c_int},
    os::unix::ffi::OsStrExt,
    path::Path,
    ptr,
};

use anyhow::bail;
use hometabs_proto::worker::Fence;

use super::Grants;

// Each names the operations that the profile denies, since a wildcard alone would lose to those.
pub const WRITE: &str = "allow file-read* file-read-data file-read-xattr file-write* file-link";
pub const READ: &str = "allow file-read* file-read-data file-read-xattr";
pub const HIDE: &str = "deny file-read-data file-read-xattr";
const RUN: &str = "allow file-read* file-read-data file-read-xattr process-exec*";

pub fn restrict(grants: &Grants) -> anyhow::Result<()> {
    let mut profile = reading(grants.fence)?;
    for path in &grants.runnable {
        profile.add(RUN, path)?;
    }
    profile.add(WRITE, grants.folder)?;
    for port in &grants.fence.ports {
        profile.text += &format!("(allow network-outbound (remote tcp \"*:{port}\"))\n");
    }
    profile.apply()
}

pub fn restrict_to_reading(fence: &Fence) -> anyhow::Result<()> {
    let mut profile = reading(fence)?;
    // Not even a name may be looked up.
    profile.text += "(deny network-bind network-outbound)\n";
    profile.apply()
}

fn reading(fence: &Fence) -> anyhow::Result<Profile> {
    let mut profile = Profile::new();
    for path in &fence.private {
        profile.add(HIDE, path)?;
    }
    for path in &fence.readable {
        profile.add(READ, path)?;
    }
    Ok(profile)
}

pub struct Profile {
    pub text: String,
    /// Names and values in turn.
    parameters: Vec<CString>,
}

impl Profile {
    pub fn new() -> Self {
        Self { text: include_str!("seatbelt.sb").to_owned(), parameters: Vec::new() }
    }

    pub fn add(&mut self, rule: &str, path: &Path) -> anyhow::Result<()> {
        // Seatbelt matches real paths: `/tmp` is `/private/tmp`. What does not exist needs no rule.
        let Ok(path) = path.canonicalize() else { return Ok(()) };
        let name = format!("PATH_{}", self.parameters.len());
        self.text += &format!("({rule} (subpath (param \"{name}\")))\n");
        self.parameters.extend([CString::new(name)?, CString::new(path.as_os_str().as_bytes())?]);
        Ok(())
    }

    #[allow(unsafe_code)]
    pub fn apply(self) -> anyhow::Result<()> {
        unsafe extern "C" {
            fn sandbox_init_with_parameters(
                profile: *const c_char,
                flags: u64,
                parameters: *const *const c_char,
                error: *mut *mut c_char,
            ) -> c_int;
        }
        let text = CString::new(self.text)?;
        let parameters: Vec<_> = self.parameters.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect();
        let mut error = ptr::null_mut();
        // SAFETY: the profile and each parameter are C strings that outlive the call, and the list ends with null.
        if unsafe { sandbox_init_with_parameters(text.as_ptr(), 0, parameters.as_ptr(), &mut error) } == 0 {
            return Ok(());
        }
        if error.is_null() {
            bail!("Seatbelt refused the profile");
        }
        // SAFETY: on failure the call stores a C string here. It is never freed, since the worker now exits.
        bail!("Seatbelt refused the profile: {}", unsafe { CStr::from_ptr(error) }.to_string_lossy())
    }
}
