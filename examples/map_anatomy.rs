//! Draws a map's buckets, tags and overflow chains while it grows.

mod report;

use gort::maps::Map;
use serde_json::{Value, json};

/// The lengths to stop at, and what to see there.
const STOPS: [(u32, &str); 7] = [
    (5, "One bucket. Its tags are cheap fingerprints: no key has been hashed."),
    (
        9,
        "The ninth key splits it. Tags are now the top byte of the hash, and entries keep their slots.",
    ),
    (
        26,
        "6.5 entries a bucket, the most there can be. A full bucket chains to an overflow bucket.",
    ),
    (27, "The table has doubled: bucket i has split into i and i + 4."),
    (208, "Full again, with 32 buckets."),
    (209, "An insertion evacuates at most 16 buckets. The others still serve their own keys."),
    (210, "The next insertion finishes the evacuation."),
];

/// Larger tables are drawn in part.
const DRAWN: usize = 4;

fn chain(buckets: &[[u8; 8]]) -> String {
    let tag = |tag: u8| if tag == 0 { "..".to_owned() } else { format!("{tag:02x}") };
    Vec::from_iter(buckets.iter().map(|tags| format!("[{}]", tags.map(tag).join(" ")))).join(" -> ")
}

fn drawing(map: &Map<u32, ()>) -> String {
    let evacuation = map.stats().evacuation;
    let mut lines = Vec::new();
    for (index, buckets) in map.bucket_tags().enumerate() {
        let state = match evacuation {
            Some(evacuation) if index < evacuation.done => "split",
            Some(evacuation) if index < evacuation.total => "waiting",
            Some(_) => "new",
            None => "",
        };
        match index % 16 {
            _ if map.stats().buckets <= 8 => {}
            ..DRAWN => {}
            DRAWN => {
                lines.push("  ...".to_owned());
                continue;
            }
            _ => continue,
        }
        lines.push(format!("{index:5} {state:8}{}", chain(&buckets)));
    }
    lines.join("\n")
}

fn row(map: &Map<u32, ()>) -> Value {
    let stats = map.stats();
    json!({
        "entries": stats.len,
        "b": stats.b,
        "buckets": stats.buckets,
        "load": report::round(stats.load, 2),
        "overflow_buckets": stats.overflow_buckets,
        "evacuated": stats.evacuation.map_or(0, |evacuation| evacuation.done),
        "to_evacuate": stats.evacuation.map_or(0, |evacuation| evacuation.total - evacuation.done),
        "bytes": stats.bytes,
    })
}

fn main() {
    let mut map = Map::with_seed(1);
    let rows = STOPS.map(|(len, remark)| {
        while map.len() < len as usize {
            map.insert(map.len() as u32, ());
        }
        report::note(format!("{len} entries. {remark}\n{}", drawing(&map)));
        let mut row = row(&map);
        if report::wants_json() {
            row["tags"] = json!(Vec::from_iter(map.bucket_tags()));
        }
        row
    });
    report::rows(&rows);
}
