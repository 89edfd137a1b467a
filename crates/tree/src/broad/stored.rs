//! Saving and loading with serde. `docs/format.md` describes the format, which later releases must read.

use alloc::vec;
use alloc::vec::Vec;

use quadrille_pool::{FormatVersion, Handle, Pool};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::broad::layers::Layers;
use crate::broad::live::{LivePairs, NONE};
use crate::broad::movement::storable;
use crate::broad::phase::Phase;
use crate::broad::proxy::{Proxy, Record, Stage};
use crate::broad::state::Proxies;

use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::query::search::Search;
use crate::support::error::{Error, ensure};
use crate::support::limits::MAX_OBJECTS;

#[derive(Serialize, Deserialize)]
#[serde(rename = "BroadPhase")]
struct Contents<P, B> {
    values: P,
    /// One for each value, in index order.
    entries: Vec<Entry<B>>,
    removed: Vec<Handle>,
    reported: Vec<Handle>,
    free_pair_ids: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct Entry<B> {
    state: State<B>,
    /// The ids of its pairs, in the order of `pairs_of`.
    pairs: Vec<u32>,
}

/// What has become of a proxy since the last step.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State<B> {
    Resting(Proxy<B>),
    /// With its box at that step.
    Moved(Proxy<B>, B),
    /// Amended or refiltered, so that all its pairs are to be decided.
    Renewed(Proxy<B>),
    Removed,
    /// Inserted, and not yet seen by a step. Version 1 lacks this state, and saved such a proxy as renewed.
    New(Proxy<B>),
}

impl<B: Space + Serialize, T: Serialize> Serialize for Phase<B, T> {
    fn serialize<W: Serializer>(&self, writer: W) -> Result<W::Ok, W::Error> {
        let proxies = self.proxies();
        let entry = |handle: Handle| {
            let index = handle.index() as usize;
            let state =
                proxies.proxy(handle).map_or(State::Removed, |proxy| match proxies.earlier(handle.index()) {
                    _ if proxies.records[index].stage == Stage::New => State::New(proxy),
                    before if before == proxy.aabb => State::Resting(proxy),
                    before if before.is_valid() => State::Moved(proxy, before),
                    _ => State::Renewed(proxy),
                });
            Entry { state, pairs: proxies.live.of(handle.index()).map(|(id, _)| id).collect() }
        };
        let contents = Contents {
            values: &self.values,
            entries: self.values.handles().map(entry).collect(),
            removed: self.removed.clone(),
            reported: self.reported.clone(),
            free_pair_ids: proxies.live.free.clone(),
        };
        (FormatVersion::<2>, contents).serialize(writer)
    }
}

impl<'de, B: Space + Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for Phase<B, T> {
    fn deserialize<R: Deserializer<'de>>(reader: R) -> Result<Self, R::Error> {
        let (FormatVersion::<2>, contents) = Deserialize::deserialize(reader)?;
        restore(contents).map_err(de::Error::custom)
    }
}

fn restore<B: Space, T>(contents: Contents<Pool<T>, B>) -> Result<Phase<B, T>, Error> {
    let Contents { values, entries, removed, reported, free_pair_ids } = contents;
    ensure(values.len() == entries.len(), "the values and entries differ in number")?;
    let entries: Vec<(Handle, Entry<B>)> = values.handles().zip(entries).collect();
    let mut proxies = restore_proxies(&entries)?;
    proxies.live = restore_pairs(&entries, proxies.records.len(), free_pair_ids)?;

    let mut unlisted: Vec<bool> = proxies.records.iter().map(|record| record.is_removed()).collect();
    for &handle in removed.iter().chain(&reported) {
        let is_new = values.contains(handle) && core::mem::take(&mut unlisted[handle.index() as usize]);
        ensure(is_new, "a handle is wrongly listed as removed")?;
    }
    removed.iter().for_each(|handle| proxies.unsettle(handle.index() as usize, Record::NO_EARLIER_BOX));

    let broad = Phase { search: Search::of(proxies), values, removed, reported, ..Phase::new() };
    broad.validate()?;
    Ok(broad)
}

fn restore_proxies<B: Space>(entries: &[(Handle, Entry<B>)]) -> Result<Proxies<B>, Error> {
    let count = entries.last().map_or(0, |(handle, _)| handle.index() as usize + 1);
    let mut proxies = Proxies::default();
    proxies.admit(count);
    let mut present = Vec::new();
    for &(handle, Entry { ref state, .. }) in entries {
        let index = handle.index() as usize;
        let (proxy, earlier) = match *state {
            State::Resting(proxy) => (proxy, proxy.aabb),
            State::Moved(proxy, earlier) => earlier.check(Some(index)).map(|()| (proxy, earlier))?,
            State::Renewed(proxy) | State::New(proxy) => (proxy, B::nowhere()),
            State::Removed => {
                proxies.records[index].generation = handle.generation();
                continue;
            }
        };
        proxy.aabb.check(Some(index))?;
        let stage = if matches!(state, State::New(_)) { Stage::New } else { Stage::Stepped };
        proxies.records[index] = Record::new(handle, &proxy, stage);
        proxies.boxes[index] = storable(proxy.aabb);
        present.push((handle, proxy, earlier));
    }
    if present.len() > MAX_OBJECTS {
        return Err(Error::TooManyObjects);
    }

    let mut layers = Layers::NONE;
    let roots = present.iter().map(|(handle, proxy, _)| (layers.admit(proxy), *handle));
    let mut members = Vec::from_iter(roots);
    members.sort_unstable();
    present.iter().for_each(|(handle, proxy, _)| proxies.trees.set_filter(*handle, proxy.filter));
    proxies.trees.fill(&members, &proxies.boxes);

    // Each proxy that has changed is loaded as one that has moved far, or has no earlier box.
    for (handle, _, earlier) in present.into_iter().filter(|(_, proxy, earlier)| *earlier != proxy.aabb) {
        let index = handle.index() as usize;
        proxies.trees.set_earlier(proxies.trees.slots[index] as usize, B::nowhere());
        match earlier.is_ordered() {
            true => proxies.trees.history.left_behind.push((handle.index(), earlier)),
            false => proxies.unsettle(index, Record::NO_EARLIER_BOX),
        }
    }
    proxies.note_far_moves();
    Ok(proxies)
}

/// Makes a pair of each id that two proxies list. What is left of the checks is done by `validate`.
fn restore_pairs<B>(
    entries: &[(Handle, Entry<B>)],
    proxy_count: usize,
    free: Vec<u32>,
) -> Result<LivePairs, Error> {
    let lists = entries.iter().map(|(handle, entry)| (handle.index(), &entry.pairs[..]));
    let id_count = lists.clone().map(|(_, ids)| ids.len()).sum::<usize>() / 2 + free.len();

    ensure(id_count <= 2 * LivePairs::MOST, "there are too many pair ids")?;

    let mut members = vec![[NONE; 2]; id_count];
    let mut last_partner = vec![NONE; proxy_count];
    for (proxy, ids) in lists.clone() {
        for &id in ids {
            match members.get_mut(id as usize) {
                Some([first @ NONE, _]) => *first = proxy,
                Some([first, second @ NONE]) if *first != proxy => {
                    let previous = core::mem::replace(&mut last_partner[*first as usize], proxy);
                    ensure(previous != proxy, "two proxies are paired twice")?;
                    *second = proxy;
                }
                _ => return Err(Error::Corrupt("a pair id is out of range, or listed too often")),
            }
        }
    }
    ensure(members.iter().all(|&[a, b]| a == NONE || b != NONE), "a pair has only one proxy")?;
    let mut live = LivePairs { free, ..LivePairs::default() };
    live.admit(proxy_count);
    live.raise_id_bound(id_count);
    for (proxy, ids) in lists {
        for &id in ids.iter().rev() {
            match members[id as usize] {
                [lower, upper] if lower == proxy => live.lower.link(id, lower, upper),
                [lower, upper] => live.upper.link(id, upper, lower),
            }
        }
    }
    Ok(live)
}
