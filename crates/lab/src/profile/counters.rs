//! Cache misses from the processor's own counters, which Linux offers through `perf_event_open`.

pub(super) use system::Counter;

#[cfg(target_os = "linux")]
mod system {
    use std::io;

    use perf_event::{
        Builder, CountAndTime,
        events::{Cache, CacheId, CacheOp, CacheResult, Event},
    };

    /// A running count of one event in the thread that opened it, outside the kernel.
    pub struct Counter(perf_event::Counter);

    impl Counter {
        /// The reads that miss the L1 data cache, and those that miss the last level.
        ///
        /// The generic `cache-misses` event is no stand-in for the latter: on AMD it counts L2.
        pub fn of_misses() -> [io::Result<Self>; 2] {
            [CacheId::L1D, CacheId::LL]
                .map(|which| Self::open(Cache { which, operation: CacheOp::READ, result: CacheResult::MISS }))
        }

        fn open(event: impl Event) -> io::Result<Self> {
            Builder::new(event).enabled(true).build().map(Self)
        }

        /// The events during `work`, unless the kernel never got to count them.
        pub fn during(&mut self, work: impl FnOnce()) -> Option<u64> {
            let before = self.0.read_count_and_time();
            work();
            between(before.ok()?, self.0.read_count_and_time().ok()?)
        }
    }

    /// Events take turns on scarce counters, so a count is scaled up to the whole time.
    fn between(before: CountAndTime, after: CountAndTime) -> Option<u64> {
        let whole =
            u128::from(after.count - before.count) * u128::from(after.time_enabled - before.time_enabled);
        whole.checked_div((after.time_running - before.time_running).into())?.try_into().ok()
    }

    #[test]
    fn a_shared_counter_is_scaled_and_an_idle_one_gives_no_number() {
        let at = |count, time_enabled, time_running| CountAndTime { count, time_enabled, time_running };
        assert_eq!(between(at(7, 10, 10), at(107, 50, 20)), Some(400));
        assert_eq!(between(at(7, 10, 10), at(7, 50, 10)), None);
    }

    /// Page faults are counted in software, so this runs on virtual machines too.
    #[test]
    fn only_the_events_of_the_work_are_counted() {
        let Ok(mut faults) = Counter::open(perf_event::events::Software::PAGE_FAULTS) else {
            return eprintln!("skipped: this system forbids perf_event_open");
        };
        let touch = || drop(std::hint::black_box(vec![1_u8; 64 << 20]));
        assert!(faults.during(touch).unwrap() >= 32);
        touch();
        assert!(faults.during(|| ()).unwrap() < 8);
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::io;

    /// Never opens.
    pub enum Counter {}

    impl Counter {
        pub fn of_misses() -> [io::Result<Self>; 2] {
            [(); 2].map(|()| Err(io::ErrorKind::Unsupported.into()))
        }

        pub fn during(&mut self, _: impl FnOnce()) -> Option<u64> {
            match *self {}
        }
    }
}
