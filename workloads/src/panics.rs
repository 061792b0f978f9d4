//! Turning a collector's panic into a message.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, Location, PanicHookInfo};
use std::sync::Once;

type Hook = Box<dyn Fn(&PanicHookInfo<'_>) + Send + Sync>;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static MESSAGE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Runs `body`. If it panics, gives the panic's message and place instead of printing them.
pub(crate) fn catch<T>(body: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous: Hook = panic::take_hook();
        panic::set_hook(Box::new(move |info: &PanicHookInfo<'_>| {
            if !CATCHING.get() {
                return previous(info);
            }
            let place: String = info.location().map(Location::to_string).unwrap_or_default();
            MESSAGE.set(format!(
                "panic at {place}: {}",
                info.payload_as_str().unwrap_or("no message")
            ));
        }));
    });
    let outer: bool = CATCHING.replace(true);
    let result: Result<T, String> =
        panic::catch_unwind(AssertUnwindSafe(body)).map_err(|_| MESSAGE.take());
    CATCHING.set(outer);
    result
}
