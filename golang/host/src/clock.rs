//! The wall clock and time zones.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use gort_runtime::Extern;
use parking_lot::RwLock;
use tz::TimeZone;

use crate::binding::{blocking, give, quick};

pub fn externs() -> Vec<Extern> {
    let zones = Arc::new(Zones::default());
    let loaded = zones.clone();
    vec![
        quick("wall_clock", || match SystemTime::now().duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i64,
            Err(before) => -(before.duration().as_nanos() as i64),
        }),
        blocking("load_zone", move |name: &[u8]| zones.load(&String::from_utf8_lossy(name))),
        quick("find_zone", move |abbreviation: &mut [u8], zone: usize, unix: i64| {
            match loaded.0.read()[zone].1.find_local_time_type(unix) {
                Ok(found) => {
                    let len = give(abbreviation, found.time_zone_designation().as_bytes());
                    (len, i64::from(found.ut_offset()), found.is_dst())
                }
                Err(_) => (give(abbreviation, b"UTC"), 0, false),
            }
        }),
    ]
}

#[derive(Default)]
struct Zones(RwLock<Vec<(String, TimeZone)>>);

impl Zones {
    /// The number of the zone that has this name or path, or -1.
    fn load(&self, name: &str) -> i64 {
        if let Some(at) = self.0.read().iter().position(|(known, _)| known == name) {
            return at as i64;
        }
        let Ok(zone) = TimeZone::from_posix_tz(&format!(":{name}")) else { return -1 };
        let mut zones = self.0.write();
        zones.push((name.into(), zone));
        zones.len() as i64 - 1
    }
}
