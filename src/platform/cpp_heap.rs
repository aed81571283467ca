//! C++'s `operator new` and `operator delete`, which meshoptimizer calls and WebAssembly has no library for.

use std::alloc::{self, Layout};

/// Each block begins with its own size, in this many bytes. It is also the alignment that C++ expects.
const HEADER: usize = 16;

#[unsafe(export_name = "_Znwm")]
extern "C" fn new(size: usize) -> *mut u8 {
    let layout = Layout::from_size_align(size.saturating_add(HEADER), HEADER).expect("a block is under 2 GiB");
    // SAFETY: the layout is not empty, and has aligned room for the header.
    unsafe {
        let block = alloc::alloc(layout);
        if block.is_null() {
            alloc::handle_alloc_error(layout);
        }
        block.cast::<usize>().write(layout.size());
        block.add(HEADER)
    }
}

#[unsafe(export_name = "_ZdlPv")]
unsafe extern "C" fn delete(data: *mut u8) {
    if !data.is_null() {
        // SAFETY: C++ passes only what `new` returned, once.
        unsafe {
            let block = data.sub(HEADER);
            alloc::dealloc(block, Layout::from_size_align_unchecked(block.cast::<usize>().read(), HEADER));
        }
    }
}
