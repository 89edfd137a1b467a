//! Object pools with generational handles.
//!
//! A pool keeps its objects in contiguous slots, and threads a free list through the vacant ones.
//! Inserting, removing and looking up take constant time. An object is named by a [`Handle`], which
//! reaches nothing once the object is gone, however often its slot is reused.
//!
//! Threads can [reserve handles](GenericPool::reserve_handle) without a lock, to be filled later.
//!
//! `Pool` grows on the heap and [`StaticPool`] lies in a fixed array. Both are a [`GenericPool`], whose
//! page lists their methods.
//!
//! ```
//! use quadrille_pool::StaticPool;
//!
//! let mut fleet = StaticPool::<&str, 8>::new();
//! let scout = fleet.insert("scout");
//! assert_eq!(fleet.remove(scout), Some("scout"));
//!
//! let tanker = fleet.insert("tanker");
//! assert_eq!(tanker.index(), scout.index());
//! assert_eq!(fleet.get(scout), None);
//! assert_eq!(fleet[tanker], "tanker");
//! ```
//!
//! | feature | adds |
//! |---|---|
//! | `alloc` | `Pool` and `Spares` |
//! | `std` (default) | `alloc` |
//! | `parallel` (default) | `std`, and rayon's `par_iter` and `par_iter_mut` |
//! | `serde` | saving and loading of pools, handles and spares; needs no heap |

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(all(test, loom))]
extern crate std;

mod cursor;
mod handle;
#[cfg(feature = "alloc")]
mod heap;
mod inline;
#[cfg(all(test, loom, feature = "alloc"))]
mod interleavings;
mod iter;
#[cfg(feature = "parallel")]
mod parallel;
mod pool;
mod reserve;
mod slot;
#[cfg(all(feature = "alloc", target_has_atomic = "32"))]
mod spares;
#[cfg(feature = "serde")]
mod stored;
#[cfg(all(test, not(loom), feature = "alloc"))]
mod tests;
mod validate;

pub use handle::Handle;
#[cfg(feature = "alloc")]
pub use heap::Pool;
pub use inline::StaticPool;
pub use iter::{ChunkMut, IntoIter, Iter, IterMut};
pub use pool::{GenericPool, Storage};
#[cfg(all(feature = "alloc", target_has_atomic = "32"))]
pub use spares::Spares;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub use stored::FormatVersion;
pub use validate::Corruption;
