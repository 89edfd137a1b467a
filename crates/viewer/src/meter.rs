//! Times and counts, made steady and short enough to read while they change.

use std::{collections::VecDeque, time::Duration};

const SAMPLES: usize = 15;

/// The median of the last few times.
#[derive(Default)]
pub struct Meter(VecDeque<Duration>);

impl Meter {
    pub fn add(&mut self, time: Duration) {
        self.0.truncate(SAMPLES - 1);
        self.0.push_front(time);
    }

    /// Whether more samples would make it no steadier.
    pub fn is_full(&self) -> bool {
        self.0.len() == SAMPLES
    }

    pub fn median(&self) -> Option<Duration> {
        let mut times = Vec::from(self.0.clone());
        times.sort_unstable();
        times.get(times.len() / 2).copied()
    }

    pub fn text(&self) -> String {
        match self.median().map(|time| time.as_secs_f64()) {
            None => "–".to_owned(),
            Some(seconds) if seconds < 1e-3 => format!("{:.1} µs", seconds * 1e6),
            Some(seconds) => format!("{:.2} ms", seconds * 1e3),
        }
    }
}

#[test]
fn a_meter_ignores_a_spike_and_forgets_the_past() {
    let mut meter = Meter::default();
    assert_eq!(meter.text(), "–");
    [40, 9000, 42].map(Duration::from_micros).into_iter().for_each(|time| meter.add(time));
    assert_eq!((meter.text().as_str(), meter.is_full()), ("42.0 µs", false));
    (0..2 * SAMPLES).for_each(|_| meter.add(Duration::from_millis(3)));
    assert_eq!((meter.text().as_str(), meter.is_full()), ("3.00 ms", true));
}
