//! Filters a chunk of pairs without a branch, so that the cache misses of its tests overlap.

/// How many pairs are tested in one loop.
pub(crate) const CHUNK: usize = 256;

/// The positions in a chunk that pass a test.
pub(crate) struct Picks {
    positions: [u8; CHUNK],
    pub len: usize,
}

impl Picks {
    #[inline(always)]
    pub fn of(count: usize, test: impl Fn(usize) -> bool) -> Self {
        // In two loops: a store whose address waits for a miss would hold up the loads after it.
        let mut passes = [0u8; CHUNK];
        for (at, passed) in passes[..count].iter_mut().enumerate() {
            *passed = test(at).into();
        }
        let mut positions = [0; CHUNK];
        let mut len = 0;
        for (at, &passed) in passes[..count].iter().enumerate() {
            positions[len % CHUNK] = at as u8;
            len += usize::from(passed);
        }
        Self { positions, len }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.positions[..self.len].iter().map(|&at| at.into())
    }
}
