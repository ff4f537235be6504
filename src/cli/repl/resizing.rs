//! The editor learns that the window has changed size only if that signal interrupts its own thread.

/// Call it before any other thread starts, so that none of them takes the signal.
pub fn ignore() {
    receive(false);
}

pub fn heeded<T>(edit: impl FnOnce() -> T) -> T {
    receive(true);
    let outcome = edit();
    receive(false);
    outcome
}

#[cfg(unix)]
fn receive(is_wanted: bool) {
    let change = if is_wanted { libc::SIG_UNBLOCK } else { libc::SIG_BLOCK };
    // SAFETY: the set is initialised before it is read, and only this thread's mask changes.
    unsafe {
        let mut signals = std::mem::zeroed();
        libc::sigemptyset(&raw mut signals);
        libc::sigaddset(&raw mut signals, libc::SIGWINCH);
        libc::pthread_sigmask(change, &raw const signals, std::ptr::null_mut());
    }
}

#[cfg(not(unix))]
fn receive(_: bool) {}
