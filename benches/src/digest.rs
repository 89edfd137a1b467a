//! Answers reduced to a few words, so that they can be compared whatever their order.

use std::hash::{Hash, Hasher};

/// The size and hash of a multiset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest {
    count: usize,
    hash: u64,
}

impl Digest {
    /// The digest of `items` in any order.
    pub fn of(items: impl IntoIterator<Item: Hash>) -> Self {
        items.into_iter().fold(Self::default(), |sum, item| {
            let mut hasher = rustc_hash::FxHasher::default();
            item.hash(&mut hasher);
            // That hash is nearly linear, so errors could cancel in a sum unless it is scrambled first.
            let hash = quadrille_scenes::Rng::new(hasher.finish()).next_u64();
            Self { count: sum.count + 1, hash: sum.hash.wrapping_add(hash) }
        })
    }

    /// The digest of `pairs` in any order, each with either id first.
    pub fn of_pairs(pairs: &[impl Copy + Into<[u32; 2]>]) -> Self {
        Self::of(pairs.iter().map(|&pair| {
            let [a, b] = pair.into();
            u64::from(a.min(b)) << 32 | u64::from(a.max(b))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_order_of_pairs_is_ignored() {
        let digest = Digest::of_pairs(&[[0, 1], [2, 3]]);
        assert_eq!(digest, Digest::of_pairs(&[(3, 2), (0, 1)]));
        assert_ne!(digest, Digest::of_pairs(&[[0, 3], [1, 2]]));
        assert_ne!(digest, Digest::of_pairs(&[[0, 1], [2, 3], [2, 3]]));
    }
}
