//! Sets up glibc's heap for jobs whose time would otherwise go in good part to page faults.
//!
//! Every step is advice, and the program is right without it.

/// Room for a picture of 4 megapixels and all that leads to it. Pages that are not touched cost nothing.
const HEAP_BYTES: usize = 30 << 20;

/// For one small drawing: gives all threads one heap, on huge pages where the kernel has them. It must run before
/// rayon's threads start.
#[cfg(feature = "vector")]
pub(crate) fn use_huge_pages() {
    const PAGE_BYTES: usize = 4096;

    #[allow(unsafe_code)]
    // SAFETY: `mallopt` takes only numbers. The advice covers whole pages within a block that is ours until it is freed,
    // and changes none of their contents.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        // Large blocks then come from the heap, and their pages are used again once they are freed.
        libc::mallopt(libc::M_MMAP_THRESHOLD, (HEAP_BYTES + PAGE_BYTES) as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 * HEAP_BYTES as i32);
        let block = libc::malloc(HEAP_BYTES);
        if !block.is_null() {
            let start = block.byte_add(block.addr().next_multiple_of(PAGE_BYTES) - block.addr());
            libc::madvise(start, HEAP_BYTES - PAGE_BYTES, libc::MADV_HUGEPAGE);
            libc::free(block);
        }
    }
}

/// For a stream of frames: each thread's heap grows in large steps, and the next frame gets the pages of the last.
/// Growing a heap and unmapping a frame both hold up every other thread's page faults.
#[cfg(feature = "align")]
pub(crate) fn keep_pages() {
    #[allow(unsafe_code)]
    // SAFETY: `mallopt` takes only numbers.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, HEAP_BYTES as i32);
        libc::mallopt(libc::M_TOP_PAD, 2 * HEAP_BYTES as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 * HEAP_BYTES as i32);
    }
}
