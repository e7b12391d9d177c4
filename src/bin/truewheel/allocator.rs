//! The program's memory.

/// Trees of Python source are many small blocks, which glibc is slow to hand out and take back.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// In mimalloc's own memory huge pages would add 10 MiB to the peak, so it has turned them off for
/// the whole process. Where the system gives them only on request, the buffers for large members can
/// have them.
#[cfg(target_os = "linux")]
pub fn allow_requested_huge_pages() {
    let mode = std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled");
    if mode.is_ok_and(|mode| mode.contains("[madvise]")) {
        let _ = rustix::thread::disable_transparent_huge_pages(false);
    }
}
