//! One program, compiled against std's collections and against ours, with only the imports changed.

macro_rules! program {
    ($module:ident, $($library:ident)::+) => {
        mod $module {
            use $($library)::+::hash_map::{self, DefaultHasher, Entry, RandomState};
            use $($library)::+::{HashMap, HashSet, hash_set};
            use std::collections::BTreeSet;
            use std::fmt::Debug;
            use std::hash::{BuildHasherDefault, Hash};

            fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
                let mut items = Vec::from_iter(items);
                items.sort();
                items
            }

            #[test]
            fn entries_and_borrowed_keys() {
                let mut map: HashMap<String, usize, RandomState> = HashMap::default();
                *map.entry("one".into()).or_default() += 1;
                map.entry("three".into()).or_insert_with_key(String::len);
                map.entry("one".into()).and_modify(|n| *n *= 10).or_insert_with(|| 0);
                let Entry::Vacant(vacant) = map.entry("two".into()) else { panic!() };
                assert_eq!(format!("{vacant:?}"), r#"VacantEntry("two")"#);
                assert_eq!(vacant.into_key(), "two");
                assert_eq!(map.get_key_value("one"), Some((&"one".into(), &10)));
                assert_eq!((map["three"], map.len()), (5, 2));
                assert_eq!(map.get_disjoint_mut(["x", "one", "x"]), [None, Some(&mut 10), None]);
            }

            #[test]
            #[should_panic = "duplicate keys found"]
            fn overlapping_keys_are_refused() {
                HashMap::from([(1, 1)]).get_disjoint_mut([&1, &1]);
            }

            #[test]
            fn iterators() {
                let mut map: HashMap<u32, u32> = (0..100).zip(0..).collect();
                map.extend([(&100, &100)]);
                for (key, value) in &mut map {
                    *value += key;
                }
                let mut iter = map.iter();
                iter.nth(40);
                assert_eq!((iter.len(), iter.clone().count()), (60, 60));
                assert_eq!(sorted(map.keys().copied()), Vec::from_iter(0..=100));
                assert_eq!(sorted(map.clone().into_keys()), Vec::from_iter(0..=100));
                assert_eq!(map.values().sum::<u32>(), 10_100);
                assert_eq!(map.clone().into_values().sum::<u32>(), 10_100);
                assert_eq!(hash_map::IntoIter::<u8, u8>::default().len(), 0);
                assert_eq!(hash_set::Iter::<u8>::default().next(), None);
                let mut one = HashMap::from([(1, 'a')]);
                let shown = format!("{one:?} {:?} {:?}", one.keys(), one.clone().into_values());
                assert_eq!(format!("{shown} {:?}", one.drain()), "{1: 'a'} [1] ['a'] [(1, 'a')]");
            }

            #[test]
            fn a_forgotten_iterator_leaves_a_usable_map() {
                let mut map: HashMap<u32, u32> = (0..100).zip(0..).collect();
                let mut picked = map.extract_if(|_, _| true);
                picked.nth(9);
                #[allow(clippy::forget_non_drop, reason = "one of the two has a destructor")]
                std::mem::forget(picked);
                assert!(map.len() == 90 && map.iter().all(|(key, value)| map[key] == *value));
            }

            #[test]
            fn sets() {
                let mut random = fastrand::Rng::with_seed(1);
                for _ in 0..200 {
                    let [a, b] = [0; 2].map(|_| {
                        BTreeSet::from_iter((0..random.u8(..40) >> random.u8(..4)).map(|_| random.u8(..30)))
                    });
                    let [mut x, y] = [&a, &b].map(|set| HashSet::<u8>::from_iter(set.clone()));
                    assert_eq!([&x | &y, &x & &y, &x ^ &y, &x - &y].map(sorted), [&a | &b, &a & &b, &a ^ &b, &a - &b].map(sorted));
                    assert_eq!(x.union(&y).count(), a.union(&b).count());
                    assert_eq!(
                        [x.is_subset(&y), x.is_superset(&y), x.is_disjoint(&y), x == y],
                        [a.is_subset(&b), a.is_superset(&b), a.is_disjoint(&b), a == b]
                    );
                    assert_eq!(sorted(x.extract_if(|n| b.contains(n))), sorted(&a & &b));
                    assert_eq!(sorted(x.drain()), sorted(&a - &b));
                }
            }

            #[test]
            fn only_replace_changes_a_stored_element() {
                let (first, second) = (String::from("same"), String::from("same"));
                let mut set = HashSet::from([first.as_str()]);
                assert!(!set.insert(&second));
                assert_eq!(set.get("same").unwrap().as_ptr(), first.as_ptr());
                assert_eq!(set.replace(&second).unwrap().as_ptr(), first.as_ptr());
                assert_eq!(set.take("same").unwrap().as_ptr(), second.as_ptr());
                assert!(set.replace("new").is_none() && set.remove("new") && !set.contains("new"));
            }

            #[test]
            fn unusual_sizes_and_alignments() {
                fn check<K: Hash + Eq + Clone, V: Eq + Debug + Clone>(len: usize, key: fn(usize) -> K, value: fn(usize) -> V) {
                    let mut map = HashMap::new();
                    (0..len).for_each(|i| assert!(map.insert(key(i), value(i)).is_none()));
                    let mut map = map.clone();
                    assert!(map.iter().all(|(k, v)| (&raw const *k).is_aligned() && (&raw const *v).is_aligned()));
                    (1..len).for_each(|i| assert_eq!(map.remove(&key(i)), Some(value(i))));
                    map.shrink_to_fit();
                    assert_eq!(map[&key(0)], value(0));
                }
                #[derive(Clone, Debug, Hash, PartialEq, Eq)]
                #[repr(align(256))]
                struct Aligned<T>(T);
                #[derive(Clone, Debug, PartialEq, Eq)]
                #[repr(align(8192))]
                struct BeyondAPage(usize);

                check(1, |_| (), |_| ());
                check(1, |_| Aligned(()), |i| i);
                check(200, |i| i as u8, |_| Aligned(()));
                check(200, |i| i as u8, |i| [i as u8; 3]);
                check(9000, Aligned, |i| i as u16);
                check(300, |i| i as u16, BeyondAPage);
                check(1000, |i| [i; 100], |i| [i; 500]);
            }

            #[test]
            fn serde() {
                let map: HashMap<&str, HashSet<u8>> = serde_json::from_str(r#"{"a":[0],"a":[1,1]}"#).unwrap();
                assert_eq!(serde_json::to_string(&map).unwrap(), r#"{"a":[1]}"#);
                let error = serde_json::from_str::<HashMap<u8, u8>>("[]").unwrap_err();
                assert!(error.to_string().contains("expected a map"));
            }

            #[test]
            fn lifetimes_and_threads() {
                fn shorten<'a>(map: HashMap<&'static str, String>) -> HashMap<&'a str, String> {
                    map
                }
                fn shared<T: Send + Sync>(value: T) -> T {
                    value
                }
                const EMPTY: HashMap<u8, u8, BuildHasherDefault<DefaultHasher>> =
                    HashMap::with_hasher(BuildHasherDefault::new());

                let mut map = shorten(HashMap::new());
                let dropped_before_the_map = String::from("key");
                shared(map.entry(&dropped_before_the_map)).or_default();
                assert_eq!(shared(map.iter_mut()).len() + shared(shared(&map).keys()).len(), 2);
                assert!(std::panic::catch_unwind(|| map["other"].len()).is_err());
                assert_eq!(shared(shared(EMPTY).into_iter()).len(), 0);
            }
        }
    };
}

program!(with_std, std::collections);
program!(with_gort, gort_maps);
