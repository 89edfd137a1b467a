//! A linear tree as bytes: a header, then its four arrays as they lie in memory.
//!
//! `docs/format.md` describes the format.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Deref;

use bytemuck::{Pod, Zeroable};

use crate::arena::Arena;
use crate::coords::{Coords, LINE};
use crate::error::ensure;
use crate::layout::{Branch, LEAF_CAPACITY, Node};
use crate::validate::validate_packed;
use crate::view::View;
use crate::{Error, LinearQuadtree, MAX_OBJECTS, Search, WholeTree};

const MAGIC: [u8; 8] = *b"QUADRILL";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    /// Of all the bytes after it.
    checksum: u32,
    nodes: u32,
    objects: u32,
    reserved: [u8; 40],
}

const CHECKED_FROM: usize = core::mem::offset_of!(Header, nodes);
const _: () = assert!(size_of::<Header>() == SavedQuadtree::ALIGNMENT);

impl Header {
    /// The bytes of the nodes, the coordinates, the branches and the ids. That order keeps each aligned.
    fn sizes(&self) -> [u64; 4] {
        let (nodes, slots) = (u64::from(self.nodes), u64::from(self.objects) + LEAF_CAPACITY as u64);
        let bytes = [size_of::<Node>(), size_of::<[f32; LINE]>(), size_of::<Branch>(), size_of::<u32>()];
        let counts = [nodes, slots.div_ceil(4), nodes, slots];
        [0, 1, 2, 3].map(|array| counts[array] * bytes[array] as u64)
    }

    fn total(&self) -> u64 {
        size_of::<Self>() as u64 + self.sizes().iter().sum::<u64>()
    }
}

/// Checks the header, the length and the checksum, and gives the four arrays and the number of objects.
fn open(bytes: &[u8]) -> Result<([&[u8]; 4], usize), Error> {
    if !bytes.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic) {
        return Err(Error::NotSaved);
    }
    let truncated = |needed: u64| Error::Truncated { needed, found: bytes.len() };
    let (header, mut rest) =
        bytes.split_at_checked(size_of::<Header>()).ok_or(truncated(size_of::<Header>() as u64))?;
    let header: Header = bytemuck::pod_read_unaligned(header);
    if header.version > VERSION {
        return Err(Error::NewerVersion { found: header.version, supported: VERSION });
    }
    ensure(header.version == VERSION, "there is no version 0")?;
    ensure(header.objects as usize <= MAX_OBJECTS, "there are too many boxes")?;
    if (bytes.len() as u64) < header.total() {
        return Err(truncated(header.total()));
    }
    ensure(bytes.len() as u64 == header.total(), "there are bytes after the end")?;
    ensure(crc32fast::hash(&bytes[CHECKED_FROM..]) == header.checksum, "the checksum does not match")?;
    let arrays = header.sizes().map(|size| rest.split_off(..size as usize).unwrap_or_default());
    Ok((arrays, header.objects as usize))
}

fn check(view: View<'_, u32>, objects: usize) -> Result<(), Error> {
    validate_packed(view)?;
    ensure(view.geometry.len() == objects, "the header miscounts the boxes")
}

/// A linear tree that is queried straight from saved bytes, such as a memory map, without a copy.
///
/// It derefs to [`Search`], which has the queries.
///
/// ```no_run
/// # let map: &[u8] = &[];
/// let level = quadrille::SavedQuadtree::open(map)?;
/// let underfoot = level.any([3.0, 0.5]);
/// # Ok::<(), quadrille::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct SavedQuadtree<'a>(Search<View<'a, u32>>);

impl<'a> SavedQuadtree<'a> {
    /// The bytes must start at a multiple of this, as a memory map does.
    pub const ALIGNMENT: usize = 64;

    /// Checks what [`LinearQuadtree::to_bytes`] wrote, in linear time and trusting none of it.
    ///
    /// # Errors
    ///
    /// If the bytes are not a saved tree, or are truncated, corrupt, of a newer version or not aligned.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let ([nodes, coords, branches, ids], objects) = open(bytes)?;
        if !bytes.as_ptr().addr().is_multiple_of(Self::ALIGNMENT) {
            return Err(Error::Misaligned);
        }
        use bytemuck::cast_slice as cast;
        let view = View::new(cast(nodes), cast(branches), cast(coords), cast(ids));
        check(view, objects).map(|()| Self(Search(view)))
    }
}

impl<'a> Deref for SavedQuadtree<'a> {
    type Target = Search<View<'a, u32>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl fmt::Debug for SavedQuadtree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedQuadtree").field("len", &self.len()).finish_non_exhaustive()
    }
}

/// Saving and loading, on little-endian targets.
impl LinearQuadtree {
    /// The tree as versioned, checksummed bytes. The same calls give the same bytes on every platform.
    ///
    /// ```
    /// use quadrille::{Aabb, LinearQuadtree};
    ///
    /// let mut tree = LinearQuadtree::new();
    /// tree.rebuild(&[Aabb::new([0.0, 0.0], [2.0, 2.0])])?;
    /// let loaded = LinearQuadtree::from_bytes(&tree.to_bytes())?;
    /// assert_eq!(loaded.any([1.0, 1.0]), Some(0));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Vec<u8> {
        use bytemuck::cast_slice as cast;
        let (View { geometry: tree, ids }, len) = (self.0.view(), self.len());
        let (nodes, objects) = (tree.nodes.len() as u32, len as u32);
        let mut header = Header { magic: MAGIC, version: VERSION, nodes, objects, ..Header::zeroed() };
        let mut bytes = Vec::with_capacity(header.total() as usize);
        bytes.extend_from_slice(bytemuck::bytes_of(&header));
        // The spare slots hold whatever was there before, so they are written as zeros.
        let arrays: [&[u8]; 4] =
            [cast(tree.nodes), cast(&tree.coords[..4 * len]), cast(tree.branches), cast(&ids[..len])];
        for (array, size) in arrays.into_iter().zip(header.sizes()) {
            let end = bytes.len() + size as usize;
            bytes.extend_from_slice(array);
            bytes.resize(end, 0);
        }
        header.checksum = crc32fast::hash(&bytes[CHECKED_FROM..]);
        bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        bytes
    }

    /// Loads a copy of what [`to_bytes`](Self::to_bytes) wrote, from bytes at any address.
    ///
    /// # Errors
    ///
    /// If the bytes are not a saved tree, or are truncated, corrupt or of a newer version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        use bytemuck::pod_collect_to_vec as copy;
        let ([nodes, floats, branches, ids], objects) = open(bytes)?;
        let mut coords = Coords::default();
        coords.resize(floats.len() / size_of::<f32>());
        bytemuck::cast_slice_mut(&mut coords).copy_from_slice(floats);
        let arena = Arena { nodes: copy(nodes), branches: copy(branches), coords, ids: copy(ids) };
        check(arena.view(), objects).map(|()| Self::adopt(arena))
    }
}
