//! The header of a saved tree, and the checks that every version starts with. `docs/format.md` has the format.

use bytemuck::{Pod, Zeroable};

use crate::geometry::space::Space;
use crate::storage::filter::{LaneFilters, StoredFilter};
use crate::storage::link::LEAF_CAPACITY;
use crate::support::aligned::CACHE_LINE;
use crate::support::error::{Error, ensure};
use crate::support::limits::MAX_OBJECTS;

const MAGIC: [u8; 8] = *b"QUADRILL";
pub(super) const VERSION: u32 = 2;
/// The bit of the two sections that hold filters.
const FILTERS: u16 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    magic: [u8; 8],
    pub version: u32,
    /// Of all the bytes after it.
    checksum: u32,
    pub nodes: u32,
    pub objects: u32,
    // Version 1 ends here.
    axes: u8,
    float_bits: u8,
    /// A bit for each section that follows the ids.
    more_sections: u16,
    reserved: [u8; 36],
}

const CHECKED_FROM: usize = core::mem::offset_of!(Header, nodes);
const _: () = assert!(size_of::<Header>() == CACHE_LINE);

impl Header {
    pub fn new<B: Space>(nodes: usize, objects: usize, has_filters: bool) -> Self {
        let float_bits = 8 * size_of::<B::Float>() as u8;
        let (nodes, objects) = (nodes as u32, objects as u32);
        Self {
            magic: MAGIC,
            version: VERSION,
            nodes,
            objects,
            axes: B::AXES as u8,
            float_bits,
            more_sections: if has_filters { FILTERS } else { 0 },
            ..Self::zeroed()
        }
    }

    /// Reads the header of a tree in the space `B`, of a version that this release knows.
    pub fn read<B: Space>(bytes: &[u8]) -> Result<Self, Error> {
        if !bytes.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic) {
            return Err(Error::NotSaved);
        }
        let truncated = Error::Truncated { needed: size_of::<Self>() as u64, found: bytes.len() };
        let header: Self = bytemuck::pod_read_unaligned(bytes.get(..size_of::<Self>()).ok_or(truncated)?);
        let (axes, float_bits, more_sections) = match header.version {
            0 => return Err(Error::Corrupt("there is no version 0")),
            1 => (2, 32, 0),
            VERSION => (header.axes, header.float_bits, header.more_sections),
            found => return Err(Error::NewerVersion { found, supported: VERSION }),
        };
        ensure(matches!((axes, float_bits), (2 | 3, 32 | 64)), "the header names no space")?;
        let expected = Self::new::<B>(0, 0, false);
        if (axes, float_bits) != (expected.axes, expected.float_bits) {
            return Err(Error::WrongSpace { axes, float_bits });
        }
        ensure(more_sections & !FILTERS == 0, "it has sections that this release does not know")?;
        ensure(header.objects as usize <= MAX_OBJECTS, "there are too many boxes")?;
        Ok(Self { more_sections, ..header })
    }

    /// The bytes of the nodes, the coordinates, the branches, the ids, the padding after those, and the filters of
    /// the lanes and of the boxes, given those of one node, box and branch. That order keeps each aligned.
    pub fn sizes(&self, [node, aabb, branch]: [usize; 3]) -> [u64; 7] {
        let nodes = u64::from(self.nodes);
        let slots = u64::from(self.objects) + LEAF_CAPACITY as u64;
        let coordinates = (slots * aabb as u64).next_multiple_of(CACHE_LINE as u64);
        let branches = nodes * branch as u64;
        let ids = slots * size_of::<u32>() as u64;
        let [padding, lane_filters, filters] = match self.more_sections & FILTERS {
            0 => [0; 3],
            _ => [
                (branches + ids).wrapping_neg() % CACHE_LINE as u64,
                nodes * size_of::<LaneFilters>() as u64,
                u64::from(self.objects) * size_of::<StoredFilter>() as u64,
            ],
        };
        [nodes * node as u64, coordinates, branches, ids, padding, lane_filters, filters]
    }

    /// Checks the length and the checksum of a file with this header, and gives its sections.
    pub fn sections<'a>(&self, bytes: &'a [u8], element_sizes: [usize; 3]) -> Result<[&'a [u8]; 7], Error> {
        let sizes = self.sizes(element_sizes);
        let needed = size_of::<Self>() as u64 + sizes.iter().sum::<u64>();
        if (bytes.len() as u64) < needed {
            return Err(Error::Truncated { needed, found: bytes.len() });
        }
        ensure(bytes.len() as u64 == needed, "there are bytes after the end")?;
        ensure(crc32fast::hash(&bytes[CHECKED_FROM..]) == self.checksum, "the checksum does not match")?;
        let mut rest = &bytes[size_of::<Self>()..];
        Ok(sizes.map(|size| rest.split_off(..size as usize).unwrap_or_default()))
    }

    /// Writes it, with the checksum, over the start of a file that is complete otherwise.
    pub fn seal(mut self, bytes: &mut [u8]) {
        bytes[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(&self));
        self.checksum = crc32fast::hash(&bytes[CHECKED_FROM..]);
        bytes[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(&self));
    }
}
