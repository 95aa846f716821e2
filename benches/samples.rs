//! Repeated measurements, and their medians.

use std::time::Duration;

/// Keys keep the order in which they first came.
pub struct Samples<K>(Vec<(K, Vec<f64>)>);

impl<K> Default for Samples<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq> Samples<K> {
    pub fn add(&mut self, key: K, value: f64) {
        match self.0.iter_mut().find(|(known, _)| *known == key) {
            Some((_, values)) => values.push(value),
            None => self.0.push((key, vec![value])),
        }
    }

    pub fn median(&self, key: &K) -> Option<f64> {
        self.medians().find(|(known, _)| *known == key).map(|(_, median)| median)
    }

    pub fn medians(&self) -> impl Iterator<Item = (&K, f64)> {
        self.0.iter().map(|(key, values)| (key, median(values.iter().copied())))
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

pub fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

pub fn mb(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}
