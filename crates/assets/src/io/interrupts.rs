//! Ctrl-C waits while a temporary file is on disk, so that none is left behind.

use std::sync::{
    Arc, LazyLock, Mutex, PoisonError,
    atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag, low_level,
};

#[derive(Default)]
struct Signals {
    are_allowed: Arc<AtomicBool>,
    /// The last that came, or 0.
    pending: Arc<AtomicUsize>,
    holders: Mutex<usize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals::default();
    for signal in [SIGINT, SIGTERM] {
        // Without a handler the signal acts at once, as it does in any program.
        let _ = flag::register_conditional_default(signal, signals.are_allowed.clone())
            .and_then(|_| flag::register_usize(signal, signals.pending.clone(), signal as usize));
    }
    signals
});

/// While one of these lives, an interrupt is put off. It ends the process when the last is dropped.
pub struct Deferred(());

impl Deferred {
    pub fn begin() -> Self {
        let mut holders = SIGNALS.holders.lock().unwrap_or_else(PoisonError::into_inner);
        *holders += 1;
        SIGNALS.are_allowed.store(false, SeqCst);
        Self(())
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        let mut holders = SIGNALS.holders.lock().unwrap_or_else(PoisonError::into_inner);
        *holders -= 1;
        SIGNALS.are_allowed.store(*holders == 0, SeqCst);
        if let (0, signal @ 1..) = (*holders, SIGNALS.pending.load(SeqCst)) {
            let _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}
