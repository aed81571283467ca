//! Ends that come from outside a command: a signal, memory that runs out, or a device that fails where wgpu panics.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    ffi::c_int,
    fmt::Display,
    panic::PanicHookInfo,
    sync::{
        Mutex, MutexGuard, OnceLock, PoisonError, TryLockError,
        atomic::{AtomicBool, AtomicI32, Ordering},
    },
    time::{Duration, Instant},
};

use super::report;
use crate::gpu::{Gpu, GpuError};

/// How long a failure waits for the file that is being written. The thread that failed may be its writer.
const PATIENCE: Duration = Duration::from_secs(2);
/// How the panics of std and of rayon read when the system refuses a thread.
const NO_THREAD: [&str; 2] = ["failed to spawn thread", "ThreadPoolBuildError"];

static WRITING: Mutex<()> = Mutex::new(());
static DEFERRED_SIGNAL: AtomicI32 = AtomicI32::new(0);
static HAS_FAILED: AtomicBool = AtomicBool::new(false);
static DEVICE_FAILURE: OnceLock<Box<dyn Fn() -> Option<GpuError> + Send + Sync>> = OnceLock::new();

/// While this lives, nothing ends the program, so that no temporary file stays behind. One exists at a time.
pub struct Uninterrupted {
    handlers: Vec<(c_int, libc::sighandler_t)>,
    _lock: MutexGuard<'static, ()>,
}

impl Uninterrupted {
    pub fn begin() -> Self {
        extern "C" fn defer(signal: c_int) {
            DEFERRED_SIGNAL.store(signal, Ordering::SeqCst);
        }
        let lock = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
        let defer = defer as extern "C" fn(c_int) as libc::sighandler_t;
        let wanted = [
            (libc::SIGINT, defer),
            (libc::SIGTERM, defer),
            #[cfg(unix)]
            (libc::SIGHUP, defer),
            // A file beyond `ulimit -f` then fails as one on a full disk does.
            #[cfg(unix)]
            (libc::SIGXFSZ, libc::SIG_IGN),
        ];
        // SAFETY: the handler only stores to an atomic.
        let handlers = wanted.map(|(signal, handler)| (signal, unsafe { libc::signal(signal, handler) })).into();
        Self { handlers, _lock: lock }
    }
}

impl Drop for Uninterrupted {
    /// A signal that came meanwhile now does what it would have done: nothing, under `nohup`.
    fn drop(&mut self) {
        for &(signal, handler) in &self.handlers {
            // SAFETY: this is the handler that the signal had.
            unsafe { libc::signal(signal, handler) };
        }
        if let signal @ 1.. = DEFERRED_SIGNAL.swap(0, Ordering::SeqCst) {
            // SAFETY: raising a signal has no preconditions.
            unsafe { libc::raise(signal) };
        }
    }
}

/// Prints the program's one error, and ends it. It allocates nothing, and runs no destructor: other threads and the
/// driver may be in any state.
pub fn fail(message: impl Display, status: u8) -> ! {
    if !HAS_FAILED.swap(true, Ordering::SeqCst) {
        let since = Instant::now();
        let _lock = std::iter::repeat_with(|| WRITING.try_lock())
            .find(|lock| !matches!(lock, Err(TryLockError::WouldBlock)) || since.elapsed() > PATIENCE);
        report::note(format_args!("error: {message}"));
    } else {
        // Another thread is saying why.
        std::thread::sleep(2 * PATIENCE);
    }
    // SAFETY: ending the process has no preconditions.
    unsafe { libc::_exit(status.into()) }
}

/// The system's allocator, except that running out of memory is a failure like any other, and no abort.
pub struct Allocator;

fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { fail("out of memory; try a smaller --size or scene", 1) } else { memory }
}

// SAFETY: each call goes to `System` as it came.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

/// Makes a failure of each panic that is the machine's fault. Those that are ours stay panics.
pub fn explain_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match outside_cause(panic) {
        Some(cause) => fail(cause, 1),
        None => usual(panic),
    }));
}

/// Names the device whose failure explains a panic. wgpu panics when it presents, polls or maps on a failed one.
pub fn watch(gpu: &Gpu) {
    DEVICE_FAILURE.get_or_init(|| Box::new(gpu.failure_watch()));
}

fn outside_cause(panic: &PanicHookInfo) -> Option<String> {
    let message = panic.payload_as_str().unwrap_or_default();
    match DEVICE_FAILURE.get().and_then(|failure| failure()) {
        Some(failure @ (GpuError::OutOfMemory | GpuError::Lost(_))) => Some(failure.to_string()),
        _ if NO_THREAD.iter().any(|words| message.contains(words)) => {
            Some("out of memory or of threads: the system refused another thread".into())
        }
        _ => (message.strip_prefix("Error in Surface::"))
            .and_then(|rest| rest.trim().lines().last())
            .map(|cause| format!("cannot draw to the window: {}", cause.trim())),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::{
        os::unix::process::ExitStatusExt,
        process::{Command, Output},
    };

    use super::*;

    /// Runs `ending` in a process of its own, which is this test again.
    fn apart(ending: impl FnOnce()) -> Output {
        const CHILD: &str = "SSGI_TEST_CHILD";
        if std::env::var_os(CHILD).is_some() {
            explain_panics();
            ending();
            std::process::exit(0);
        }
        let mut command = Command::new(std::env::current_exe().unwrap());
        let test = std::thread::current().name().unwrap().to_owned();
        command.args([&test, "--exact", "--nocapture"]).env(CHILD, "1").output().unwrap()
    }

    #[test]
    fn a_signal_waits_for_the_file_and_then_ends_the_program() {
        let output = apart(|| {
            let _writing = Uninterrupted::begin();
            // SAFETY: raising a signal has no preconditions.
            unsafe { libc::raise(libc::SIGTERM) };
            report::note("written");
        });
        assert_eq!((output.status.signal(), &*output.stderr), (Some(libc::SIGTERM), &b"written\n"[..]));
    }

    #[test]
    fn a_panic_of_wgpu_on_a_lost_device_is_one_message() {
        let output = apart(|| {
            let gpu = Gpu::new(&Default::default()).unwrap();
            watch(&gpu);
            gpu.device.destroy();
            gpu.device.poll(wgpu::PollType::wait_indefinitely()).ok();
            let usage = wgpu::BufferUsages::COPY_SRC;
            let descriptor = wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: true };
            gpu.device.create_buffer(&descriptor).get_mapped_range(..);
        });
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert!(message.contains("error: the GPU device was lost") && !message.contains("panicked"), "{message}");
    }
}
