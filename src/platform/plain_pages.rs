//! Memory for a large table, from the allocator. See `huge_pages` for what each function does.

pub struct Pages(Vec<u64>);

impl Pages {
    pub fn zeroed(bytes: usize) -> Pages {
        Pages(vec![0; bytes.div_ceil(8)])
    }

    pub fn grow(&mut self, _used: usize, bytes: usize, _ceiling: usize) {
        // What is added is touched at once, so it is only a little more than is asked for.
        self.0.resize((bytes + bytes / 16).div_ceil(8), 0);
    }

    pub fn shrink(&mut self, used: usize, _spare: usize) -> bool {
        self.0.truncate(used.div_ceil(8));
        self.0.shrink_to_fit();
        true
    }
}

impl std::ops::Deref for Pages {
    type Target = [u8];
    #[inline(always)]
    fn deref(&self) -> &[u8] {
        bytemuck::must_cast_slice(&self.0)
    }
}

impl std::ops::DerefMut for Pages {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        bytemuck::must_cast_slice_mut(&mut self.0)
    }
}
