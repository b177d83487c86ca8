//! Hidden files, which become outputs once they are whole. A signal that ends the command removes
//! them first.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// A hidden file, which is removed when this is dropped.
#[derive(Debug)]
pub(super) struct Hidden(PathBuf);

/// The hidden files that exist. They are made, renamed and removed only under this lock.
fn existing() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static EXISTING: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    EXISTING.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Hidden {
    /// A new, empty file in the folder of `target`.
    pub(super) fn beside(target: &Path) -> io::Result<(Self, File)> {
        static WATCH: Once = Once::new();
        WATCH.call_once(watch_signals);
        let random = RandomState::new().hash_one(target);
        let path = target.with_file_name(format!(".twinpass-{random:016x}"));
        let mut existing = existing();
        let file = File::create_new(&path)?;
        existing.insert(path.clone());
        Ok((Self(path), file))
    }

    pub(super) fn rename(self, target: &Path) -> io::Result<()> {
        let mut existing = existing();
        fs::rename(&self.0, target).map(|()| _ = existing.remove(&self.0))
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        let mut existing = existing();
        if existing.remove(&self.0) {
            let _ = fs::remove_file(&self.0);
        }
    }
}

/// Removes every hidden file, and keeps the lock so that the dying process makes no more.
#[cfg(any(unix, windows))]
fn remove_all() {
    let existing = existing();
    existing.iter().for_each(|path| _ = fs::remove_file(path));
    std::mem::forget(existing);
}

#[cfg(unix)]
fn watch_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // `nohup`, and a shell's background jobs, start with some of these ignored.
    let is_heeded = |&signal: &i32| {
        // SAFETY: zeros are a valid `sigaction`, and with a null second argument the call only
        // writes the current action into the third.
        #[allow(unsafe_code)]
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
                && action.sa_sigaction != libc::SIG_IGN
        }
    };
    let heeded: Vec<i32> = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(is_heeded).collect();
    let (started, wait) = std::sync::mpsc::channel::<()>();
    // The thread takes the signals over itself, so they still end the process if it cannot start.
    let _ = std::thread::Builder::new().spawn(move || {
        let signals = signal_hook::iterator::Signals::new(heeded);
        drop(started);
        if let Some(signal) = signals.ok().and_then(|mut signals| signals.forever().next()) {
            remove_all();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    let _ = wait.recv();
}

#[cfg(windows)]
fn watch_signals() {
    /// `STATUS_CONTROL_C_EXIT`, which is the status of a process that has no handler.
    const INTERRUPTED: u32 = 0xC000_013A;
    let _ = ctrlc::set_handler(|| {
        remove_all();
        std::process::exit(INTERRUPTED.cast_signed());
    });
}

#[cfg(not(any(unix, windows)))]
fn watch_signals() {}
