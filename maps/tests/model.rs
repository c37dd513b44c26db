//! Random operations on a `Map` and on std's `HashMap`, which must agree. The length swings up and
//! down, so that operations meet tables that are growing and shrinking, with and without cursors.

mod support;

use fastrand::Rng;
use gort_maps::map::{DetachedCursor, Entry};
use gort_maps::{Map, RandomState};
use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use support::{Deliberate, Masked, Tracked, alive, seeds, set_fuse, set_liar};

type Subject = Map<Tracked, Tracked, Masked>;

/// An open cursor, and what Go's rules say of it.
struct Ledger {
    cursor: DetachedCursor,
    /// The keys that have been there since it opened, and are not yet produced.
    owed: HashSet<u32>,
    /// The keys that it has produced, and that have not been removed since.
    produced: HashSet<u32>,
}

struct Trial {
    random: Rng,
    map: Subject,
    model: HashMap<u32, u32>,
    ledgers: Vec<Ledger>,
    /// Keys are below this.
    range: u32,
    /// The length that the operations drift toward.
    target: usize,
    /// Whether the map's answers can be held against the model's.
    honest: bool,
}

macro_rules! agree {
    ($trial:expr, $actual:expr, $expected:expr) => {{
        let (actual, expected) = ($actual, $expected);
        if $trial.honest {
            assert_eq!(actual, expected);
        }
    }};
}

fn numbers<'a>(entries: impl Iterator<Item = (&'a Tracked, &'a Tracked)>) -> Vec<(u32, u32)> {
    sorted(entries.map(|(key, value)| (key.get(), value.get())))
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

impl Trial {
    fn new(seed: u64, hash_bits: u64, range: u32) -> Self {
        let hasher = Masked(RandomState::with_seed(seed), hash_bits);
        let (random, map) = (Rng::with_seed(seed), Map::with_seed_and_hasher(seed, hasher));
        Self { random, map, model: HashMap::new(), ledgers: vec![], range, target: 0, honest: true }
    }

    fn step(&mut self) {
        if self.map.len().abs_diff(self.target) < 2 && self.random.u8(..16) == 0 {
            self.target = self.random.usize(..self.range as usize / 2)
                >> self.random.choice([0, 0, 4, 8]).unwrap();
        }
        // Operations on the whole map are rare, except in the middle of an evacuation.
        let rarity = if self.map.stats().evacuation.is_some() { 60 } else { 100 + self.map.len() };
        if self.random.usize(..rarity) == 0 {
            return self.whole_map();
        }
        match (self.random.u8(..10), self.map.len() < self.target) {
            (0..6, true) | (6, false) => self.insert(),
            (0..6, false) | (6, true) => self.remove(),
            (7, _) => self.look_up(),
            _ => self.advance_a_cursor(),
        }
    }

    fn any_key(&mut self) -> u32 {
        self.random.u32(..self.range)
    }

    fn likely_key(&mut self) -> u32 {
        match self.map.random_entry() {
            Some((key, _)) if self.random.u8(..8) > 0 => key.get(),
            _ => self.any_key(),
        }
    }

    fn insert(&mut self) {
        let (key, value) = (self.any_key(), self.random.u32(..));
        let (new_key, new_value) = (Tracked::new(key), Tracked::new(value));
        let old = match self.random.u8(..3) {
            0 => self.map.insert(new_key, new_value),
            1 => match self.map.entry(new_key) {
                Entry::Occupied(mut entry) => Some(entry.insert(new_value)),
                Entry::Vacant(entry) => {
                    assert_eq!(entry.insert_entry(new_value).get().get(), value);
                    None
                }
            },
            _ => {
                let mut old = None;
                let entry = self.map.entry(new_key).and_modify(|value| old = Some(value.clone()));
                entry.or_insert(new_value).number = value;
                old
            }
        };
        agree!(self, old.map(|old| old.get()), self.model.insert(key, value));
    }

    fn remove(&mut self) {
        let key = self.likely_key();
        let sought = Tracked::new(key);
        let old = match self.random.u8(..4) {
            0 => self.map.remove(&sought).as_ref().map(Tracked::get),
            1 => self.map.remove_entry(&sought).map(|(_, value)| value.get()),
            2 => match self.map.entry(sought) {
                Entry::Occupied(entry) => Some(entry.remove().get()),
                Entry::Vacant(_) => None,
            },
            _ => {
                let old = self.map.get(&sought).map(Tracked::get);
                self.map.entry(sought).insert_entry(Tracked::new(0)).remove();
                old
            }
        };
        agree!(self, old, self.forget(key));
    }

    fn forget(&mut self, key: u32) -> Option<u32> {
        for ledger in &mut self.ledgers {
            ledger.owed.remove(&key);
            ledger.produced.remove(&key);
        }
        self.model.remove(&key)
    }

    fn forget_all(&mut self, doomed: impl Fn(u32) -> bool) -> Vec<(u32, u32)> {
        let keys = sorted(self.model.keys().copied().filter(|&key| doomed(key)));
        keys.into_iter().map(|key| (key, self.forget(key).unwrap())).collect()
    }

    fn look_up(&mut self) {
        let keys = [self.likely_key(), self.any_key()];
        let (sought, expected) =
            (keys.map(Tracked::new), keys.map(|k| self.model.get(&k).copied()));
        for (key, expected) in sought.iter().zip(expected) {
            agree!(self, self.map.get(key).map(Tracked::get), expected);
            agree!(self, self.map.get_mut(key).map(|value| value.get()), expected);
            agree!(self, self.map.contains_key(key), expected.is_some());
        }
        if keys[0] != keys[1] && self.honest {
            let values = self.map.get_disjoint_mut(sought.each_ref());
            assert_eq!(values.map(|value| value.map(|value| value.get())), expected);
        }
    }

    fn open_a_cursor(&mut self) {
        if self.ledgers.len() < 3 {
            let (cursor, owed) = (self.map.detached_cursor(), self.model.keys().copied().collect());
            self.ledgers.push(Ledger { cursor, owed, produced: HashSet::new() });
        }
    }

    fn advance_a_cursor(&mut self) {
        if self.ledgers.is_empty() {
            return;
        }
        let which = self.random.usize(..self.ledgers.len());
        for _ in 0..self.random.u8(..12) {
            let ledger = &mut self.ledgers[which];
            let Some(entry) = ledger.cursor.next_entry(&mut self.map) else {
                agree!(self, self.ledgers.swap_remove(which).owed, HashSet::new());
                return;
            };
            let key = entry.key().get();
            agree!(self, Some(entry.get().get()), self.model.get(&key).copied());
            agree!(self, ledger.produced.insert(key), true);
            ledger.owed.remove(&key);
            if self.random.u8(..32) == 0 {
                entry.remove();
                self.forget(key);
            }
        }
    }

    fn whole_map(&mut self) {
        let (modulus, amount) = (self.random.u32(1..20), self.random.usize(..self.range as usize));
        match self.random.u8(..24) {
            0..5 => self.open_a_cursor(),
            5 => self.ledgers.clear(),
            6 => self.ledgers.drain(..).for_each(|mut ledger| ledger.cursor.close(&mut self.map)),
            7 => {
                self.map.clear();
                self.forget_all(|_| true);
            }
            8 => {
                let drained = self.map.drain().take(amount).map(|(k, v)| (k.get(), v.get()));
                let (drained, all) = (Vec::from_iter(drained), self.forget_all(|_| true));
                agree!(self, drained.len(), all.len().min(amount));
                agree!(self, drained.iter().all(|entry| all.binary_search(entry).is_ok()), true);
            }
            9 => {
                self.map.retain(|key, _| key.get() % modulus == 0);
                self.forget_all(|key| key % modulus != 0);
            }
            10 => {
                let picked = self.map.extract_if(|key, _| key.get() % modulus == 0).take(amount);
                for (key, value) in Vec::from_iter(picked.map(|(k, v)| (k.get(), v.get()))) {
                    agree!(self, (key % modulus, Some(value)), (0, self.forget(key)));
                }
            }
            11 => {
                self.map.reserve(amount);
                assert!(self.map.capacity() >= self.map.len() + amount);
            }
            12 => self.map.shrink_to(amount),
            13..16 => self.map.shrink_to_fit(),
            16 => {
                let clone = self.map.clone();
                agree!(self, clone == self.map, true);
                self.ledgers.clear();
                let taken = std::mem::replace(&mut self.map, clone).into_iter().take(amount);
                assert_eq!(taken.count(), self.map.len().min(amount));
            }
            17 => {
                self.map.values_mut().for_each(|value| value.number ^= modulus);
                self.model.values_mut().for_each(|value| *value ^= modulus);
            }
            18 => {
                let entries: Vec<_> = (0..amount / 4).map(|_| (self.any_key(), modulus)).collect();
                self.map.extend(entries.iter().map(|&(k, v)| (Tracked::new(k), Tracked::new(v))));
                self.model.extend(entries);
            }
            19..22 if self.map.len() > 500 && self.honest => {
                self.ledgers.clear();
                self.map.shrink_to_fit();
                while self.map.stats().evacuation.is_none() && !self.map.is_empty() {
                    self.remove();
                }
                if self.random.bool() {
                    self.open_a_cursor();
                }
            }
            _ => {}
        }
        self.check();
    }

    fn check(&self) {
        agree!(self, numbers(self.map.iter()), sorted(self.model.iter().map(|(&k, &v)| (k, v))));
        assert_eq!(alive(), 2 * self.map.len(), "entries were leaked");
        let chains = Vec::from_iter(self.map.bucket_tags());
        let stats = self.map.stats();
        assert_eq!(chains.iter().flatten().flatten().filter(|&&tag| tag != 0).count(), stats.len);
        assert_eq!(chains.iter().flatten().count(), stats.buckets + stats.overflow_buckets);
    }

    /// After a panic, makes the model follow the map, all of whose keys must still be found.
    fn resynchronise(&mut self) {
        self.model = numbers(self.map.iter()).into_iter().collect();
        self.ledgers.iter_mut().for_each(|ledger| ledger.owed.clear());
        self.ledgers.iter_mut().for_each(|ledger| ledger.produced.clear());
        assert!(self.map.iter().all(|(key, value)| self.map.get(key) == Some(value)));
        self.check();
    }
}

/// Runs a trial for each seed, and returns how many steps began while the table was growing and
/// while it was shrinking: without a cursor, then with one.
fn run(usual: u64, hash_bits: u64, range: u32, mut step: impl FnMut(&mut Trial)) -> [[u32; 2]; 2] {
    let mut coverage = [[0; 2]; 2];
    for seed in seeds(usual) {
        println!("seed {seed}");
        let mut trial = Trial::new(seed, hash_bits, range);
        for _ in 0..30_000 {
            if let Some(evacuation) = trial.map.stats().evacuation {
                coverage[usize::from(evacuation.growing)][trial.ledgers.len().min(1)] += 1;
            }
            step(&mut trial);
        }
        trial.check();
        drop(trial);
        assert_eq!(alive(), 0);
    }
    coverage
}

#[test]
fn agrees_with_std_while_growing_and_shrinking() {
    let coverage = run(40, u64::MAX, 6000, Trial::step);
    println!("{coverage:?}");
    assert!(coverage.as_flattened().iter().all(|&steps| steps > 10));
}

#[test]
fn agrees_with_std_around_one_bucket() {
    run(15, u64::MAX, 40, Trial::step);
}

#[test]
fn agrees_with_std_under_a_constant_hash() {
    run(8, 0, 500, Trial::step);
}

#[test]
fn agrees_with_std_when_long_chains_split_and_merge() {
    run(20, 0x0300_0000_0000_00f1, 3000, Trial::step);
}

#[test]
fn survives_hash_eq_clone_and_drop_that_panic() {
    let mut panics = 0;
    for (hash_bits, range) in [(u64::MAX, 40), (u64::MAX, 1000), (0x0100_0000_0000_003c, 600)] {
        run(4, hash_bits, range, |trial| {
            let calls = trial.random.u32(..200) >> trial.random.u8(..6);
            set_fuse((trial.random.u8(..8) == 0).then_some(calls));
            let outcome = catch_unwind(AssertUnwindSafe(|| trial.step()));
            set_fuse(None);
            match outcome {
                Ok(()) => {}
                Err(panic) if panic.is::<Deliberate>() => {
                    panics += 1;
                    trial.resynchronise();
                }
                Err(panic) => resume_unwind(panic),
            }
        });
    }
    assert!(panics > 100);
}

#[test]
fn survives_hash_and_eq_that_lie() {
    for (hash_bits, range) in [(u64::MAX, 40), (u64::MAX, 3000), (0xf0, 600)] {
        run(4, hash_bits, range, |trial| {
            trial.honest = false;
            set_liar(Some(trial.random.u64(..)));
            trial.step();
        });
    }
}
