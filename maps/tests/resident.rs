//! Alone in its process, so that no other test moves the figure.

#![cfg(target_os = "linux")]

fn resident_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

#[test]
fn resident_memory_returns_after_mass_removal() {
    let before = resident_kib();
    let mut map = gort_maps::Map::new();
    (0..10_000_000_u64).for_each(|key| _ = map.insert(key, key));
    let full = resident_kib();
    (1000..10_000_000).for_each(|key| assert_eq!(map.remove(&key), Some(key)));
    let after = resident_kib();
    println!("resident: {before} KiB, then {full} KiB, then {after} KiB");
    assert!(full > before + 160_000 && after < before + 5000);
    assert!(map.len() == 1000 && (0..1000).all(|key| map[&key] == key));
}
