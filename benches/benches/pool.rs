//! `Pool` against slotmap and slab, on pools whose free lists churn has scrambled.
//!
//! All three do the same work in the same order, and every answer is checked. slab has no generations, so it
//! does less: its stale keys reach other objects.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use quadrille_pool::{Handle, Pool};
use slab::Slab;
use slotmap::{DefaultKey, SlotMap};

/// An object of `W` words. Its first word is its number.
type Object<const W: usize> = [u32; W];

trait Contender<T>: Default {
    type Key: Copy;

    fn add(&mut self, object: T) -> Self::Key;
    fn take(&mut self, key: Self::Key) -> Option<T>;
    fn find(&self, key: Self::Key) -> Option<&T>;
    fn entries<'a>(&'a self) -> impl Iterator<Item = (Self::Key, &'a T)>
    where
        T: 'a;
}

macro_rules! contender {
    ($pool:ty, $key:ty, $remove:ident) => {
        impl<T> Contender<T> for $pool {
            type Key = $key;

            #[inline(always)]
            fn add(&mut self, object: T) -> $key {
                self.insert(object)
            }

            #[inline(always)]
            fn take(&mut self, key: $key) -> Option<T> {
                self.$remove(key)
            }

            #[inline(always)]
            fn find(&self, key: $key) -> Option<&T> {
                self.get(key)
            }

            #[inline(always)]
            fn entries<'a>(&'a self) -> impl Iterator<Item = ($key, &'a T)>
            where
                T: 'a,
            {
                self.iter()
            }
        }
    };
}

contender!(Pool<T>, Handle, remove);
contender!(SlotMap<DefaultKey, T>, DefaultKey, remove);
contender!(Slab<T>, usize, try_remove);

/// A pool of `count` objects, with a quarter as many vacant slots scattered among them.
struct Churned<P: Contender<Object<W>>, const W: usize> {
    pool: P,
    /// The key of each object, by its number.
    keys: Vec<P::Key>,
}

#[derive(Clone, Copy, Debug)]
enum Work {
    Insert,
    Get,
    Remove,
    /// Sums the objects in a `for` loop.
    Iterate,
    /// Sums them with `sum`, which lets the iterator run the loop.
    Fold,
    /// Removes each object and at once inserts another.
    Replace,
}

const WORKS: [Work; 6] = [Work::Insert, Work::Get, Work::Remove, Work::Iterate, Work::Fold, Work::Replace];

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

impl<P: Contender<Object<W>>, const W: usize> Churned<P, W> {
    fn new(count: usize) -> Self {
        let mut pool = P::default();
        let in_order: Vec<P::Key> = (0..count + count / 4).map(|_| pool.add([0; W])).collect();
        let mut shuffled: Vec<usize> = (0..in_order.len()).collect();
        shuffled.sort_by_cached_key(|position| BuildHasherDefault::<DefaultHasher>::new().hash_one(position));
        let mut keys: Vec<P::Key> = shuffled.into_iter().map(|position| in_order[position]).collect();
        for &key in &keys {
            pool.take(key);
        }
        keys.truncate(count);
        let mut churned = Self { pool, keys };
        churned.insert();
        churned
    }

    fn check(&self, sum: u64) {
        let count = self.keys.len() as u64;
        assert_eq!(sum, count * (count - 1) / 2, "an object is missing or wrong");
    }

    #[inline(never)]
    fn insert(&mut self) {
        for (number, key) in self.keys.iter_mut().enumerate() {
            *key = self.pool.add([number as u32; W]);
        }
    }

    #[inline(never)]
    fn get(&self) {
        self.check(self.keys.iter().filter_map(|&key| self.pool.find(key)).map(Self::number).sum());
    }

    #[inline(never)]
    fn remove(&mut self) {
        let sum = self.keys.iter().filter_map(|&key| self.pool.take(key)).map(|old| Self::number(&old)).sum();
        self.check(sum);
    }

    #[inline(never)]
    fn iterate(&self) {
        let mut sum = 0;
        for (_, object) in self.pool.entries() {
            sum += Self::number(object);
        }
        self.check(sum);
    }

    #[inline(never)]
    fn fold(&self) {
        self.check(self.pool.entries().map(|(_, object)| Self::number(object)).sum());
    }

    #[inline(never)]
    fn replace(&mut self) {
        let mut sum = 0;
        for (number, key) in self.keys.iter_mut().enumerate() {
            sum += self.pool.take(*key).map_or(0, |old| Self::number(&old));
            *key = self.pool.add([number as u32; W]);
        }
        self.check(sum);
    }

    fn number(object: &Object<W>) -> u64 {
        object[0].into()
    }

    /// The time of one pass over all the objects, which are there again afterwards.
    fn time(&mut self, work: Work) -> Duration {
        let this = black_box(self);
        match work {
            Work::Get => timed(|| this.get()),
            Work::Iterate => timed(|| this.iterate()),
            Work::Fold => timed(|| this.fold()),
            Work::Replace => timed(|| this.replace()),
            Work::Insert => {
                this.remove();
                timed(|| this.insert())
            }
            Work::Remove => {
                let time = timed(|| this.remove());
                this.insert();
                time
            }
        }
    }
}

fn race<const W: usize>(criterion: &mut Criterion) {
    for work in WORKS {
        let mut group = criterion.benchmark_group(format!("pool/{work:?}/{}B", 4 * W).to_lowercase());
        for count in [1_000, 100_000, 1_000_000] {
            group.throughput(Throughput::Elements(count as u64));
            let mut enter = |name: &str, time: &mut dyn FnMut() -> Duration| {
                group.bench_function(BenchmarkId::new(name, count), |bencher| {
                    bencher.iter_custom(|passes| (0..passes).map(|_| time()).sum());
                });
            };
            enter("quadrille", &mut passes::<Pool<_>, W>(count, work));
            enter("slotmap", &mut passes::<SlotMap<_, _>, W>(count, work));
            enter("slab", &mut passes::<Slab<_>, W>(count, work));
        }
    }
}

/// Times a pass at each call. The pool is built by the first, so that benchmarks filtered out cost nothing.
fn passes<P: Contender<Object<W>>, const W: usize>(count: usize, work: Work) -> impl FnMut() -> Duration {
    let mut churned: Option<Churned<P, W>> = None;
    move || churned.get_or_insert_with(|| Churned::new(count)).time(work)
}

/// Reserves every handle and then fills them all: the work of `pool/insert`, done in two steps.
fn reserve_and_fill(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pool/reserve_and_fill/24b");
    for count in [1_000, 100_000] {
        let mut churned = Churned::<Pool<_>, 6>::new(count);
        let mut pass = || {
            churned.remove();
            let Churned { pool, keys } = &mut churned;
            timed(|| {
                keys.fill_with(|| pool.reserve_handle().unwrap());
                (0..).zip(&*keys).for_each(|(number, &key)| pool.fill(key, [number; 6]).unwrap());
            })
        };
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("quadrille", count), |bencher| {
            bencher.iter_custom(|passes| (0..passes).map(|_| pass()).sum());
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = race::<1>, race::<6>, reserve_and_fill
}
criterion_main!(benches);
