//! The program's memory.

/// Trees of Python source are many small blocks, which glibc is slow to hand out and take back.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
