//! A library to preload into the real binary. It makes one chosen write, sync or rename go wrong,
//! SQLite's included, so that the product needs no test hooks.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `FAULT_PATH` | Only calls on paths that contain this are counted. |
//! | `FAULT_AT` | Which of them goes wrong, from 1; or 0 for all. |
//! | `FAULT_MODE` | `fail` with a full disk, `kill` the process, or `pause` until the marker is gone. |
//! | `FAULT_MARKER` | A link that is made to say that the fault was reached, and at which call. |
#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "standing in for C library functions cannot be done without it")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, ptr, thread, time};

const ENOSPC: c_int = 28;
const SIGKILL: c_int = 9;
const RTLD_NEXT: *mut c_void = ptr::without_provenance_mut(usize::MAX);

static CALLS: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    safe fn __errno_location() -> *mut c_int;
    safe fn raise(signal: c_int) -> c_int;
}

fn should_fail(function: &str, path: &str) -> bool {
    let setting = |name| env::var(name).unwrap_or_default();
    if !path.contains(&setting("FAULT_PATH")) {
        return false;
    }
    let call = CALLS.fetch_add(1, Ordering::SeqCst) + 1;
    if !setting("FAULT_AT").parse().is_ok_and(|at: usize| at == 0 || at == call) {
        return false;
    }
    let marker = setting("FAULT_MARKER");
    // A link, because writing a file would come back through here.
    let _ = std::os::unix::fs::symlink(format!("{function} {path}"), &marker);
    match setting("FAULT_MODE").as_str() {
        "kill" => raise(SIGKILL) == 0,
        "pause" => {
            while Path::new(&marker).is_symlink() {
                thread::sleep(time::Duration::from_millis(1));
            }
            false
        }
        _ => true,
    }
}

fn path_of(descriptor: c_int) -> String {
    fs::read_link(format!("/proc/self/fd/{descriptor}")).unwrap_or_default().to_string_lossy().into_owned()
}

macro_rules! intercept {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty, on $path:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            // SAFETY: the signature is the C library's own, and the arguments are passed on as they came.
            unsafe {
                if should_fail(stringify!($name), &$path) {
                    *__errno_location() = ENOSPC;
                    return -1;
                }
                let real = dlsym(RTLD_NEXT, concat!(stringify!($name), "\0").as_ptr().cast());
                std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($type),*) -> $result>(real)($($argument),*)
            }
        }
    )*};
}

intercept! {
    fn write(file: c_int, bytes: *const c_void, length: usize) -> isize, on path_of(file);
    fn pwrite64(file: c_int, bytes: *const c_void, length: usize, offset: i64) -> isize, on path_of(file);
    fn ftruncate64(file: c_int, length: i64) -> c_int, on path_of(file);
    fn fsync(file: c_int) -> c_int, on path_of(file);
    fn fdatasync(file: c_int) -> c_int, on path_of(file);
    fn rename(from: *const c_char, to: *const c_char) -> c_int, on CStr::from_ptr(to).to_string_lossy();
}
