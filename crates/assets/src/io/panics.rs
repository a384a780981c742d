//! A library that panics on a damaged file gives an error, like one that refuses it.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use anyhow::{Result, bail};

thread_local!(static IS_DECODING: Cell<bool> = const { Cell::new(false) });

/// The caller adds the file's name, and must not use what `decode` has left half made.
pub fn as_errors<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let our_sources = file!().trim_end_matches("io/panics.rs");
            let is_ours = panic.location().is_some_and(|it| it.file().starts_with(our_sources));
            if !IS_DECODING.get() || cfg!(fuzzing) && is_ours {
                report(panic);
            }
        }));
    });
    let was_decoding = IS_DECODING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(was_decoding);
    outcome.unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no cause given");
        bail!("it is damaged, and its decoder gave up ({cause})")
    })
}

#[test]
fn a_panic_becomes_an_error_with_its_cause() {
    let error = as_errors(|| Ok(Vec::<u8>::new()[3])).unwrap_err().to_string();
    assert!(error.contains("damaged") && error.contains("index is 3"), "{error}");
}
