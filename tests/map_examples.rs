//! The map examples' JSON. `cargo test` builds the examples beside the tests.

use serde_json::Value;
use std::process::Command;

/// The rows of an example that have `field`.
fn rows(example: &str, field: &str) -> Vec<Value> {
    let program = std::env::current_exe().unwrap().with_file_name("../examples").join(example);
    let output = Command::new(program).arg("--json").output();
    let output = output.expect("the examples should be built: run `cargo build --examples`");
    assert!(output.status.success());
    let text = String::from_utf8(output.stdout).unwrap();
    let rows = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.filter(|row| row.get(field).is_some()).collect()
}

#[test]
fn the_first_key_is_biased_and_a_random_entry_is_not() {
    assert_eq!(rows("map_order", "order").len(), 3);
    let rows = rows("map_order", "shares");
    assert_eq!(rows.len(), 4);
    for row in rows {
        let shares: Vec<f64> = serde_json::from_value(row["shares"].clone()).unwrap();
        let expected = match (row["keys"].as_u64().unwrap(), row["method"].as_str().unwrap()) {
            (4, "first") => vec![0.625, 0.125, 0.125, 0.125],
            (keys, _) => vec![1.0 / keys as f64; keys as usize],
        };
        assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        assert!(shares.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{row}");
    }
}

#[test]
fn the_anatomy_shows_overflow_and_evacuation() {
    let rows = rows("map_anatomy", "tags");
    assert!(rows.iter().any(|row| row["entries"] == 26 && row["overflow_buckets"] != 0));
    assert!(rows.iter().any(|row| row["evacuated"] == 16 && row["to_evacuate"] == 16));
}

#[test]
fn the_costs_cover_three_updates() {
    assert_eq!(rows("map_costs", "look_ups").len(), 3);
}
