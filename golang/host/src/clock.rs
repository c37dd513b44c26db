//! The contents of time zone files.

use gort_runtime::Extern;
use tz::timezone::{RuleDay, TransitionRule};
use tz::{LocalTimeType, TimeZone};

use crate::binding::{give, quick};

pub fn externs() -> Vec<Extern> {
    vec![quick("parse_zone", |words: &mut [i64], file: &[u8]| {
        TimeZone::from_tz_data(file).map_or(0, |zone| give(words, &flatten(&zone)))
    })]
}

/// A zone as records of four words: a start, an offset, whether it is summer time, and the bytes of
/// an abbreviation. If a yearly rule follows the last, there are then two with the start `i64::MAX`
/// for winter and summer, and one each for when summer starts and ends.
fn flatten(zone: &TimeZone) -> Vec<i64> {
    let zone = zone.as_ref();
    let types = zone.local_time_types();
    let mut records = vec![period(i64::MIN, &types[0])];
    records.extend(zone.transitions().iter().map(|transition| {
        period(transition.unix_leap_time(), &types[transition.local_time_type_index()])
    }));
    if let Some(TransitionRule::Alternate(rule)) = zone.extra_rule() {
        records.extend([
            period(i64::MAX, rule.std()),
            period(i64::MAX, rule.dst()),
            change(rule.dst_start(), rule.dst_start_time()),
            change(rule.dst_end(), rule.dst_end_time()),
        ]);
    }
    records.concat()
}

fn period(start: i64, clock: &LocalTimeType) -> [i64; 4] {
    let letters = clock.time_zone_designation().bytes();
    let abbreviation = letters.rfold(0, |word, letter| word << 8 | i64::from(letter));
    [start, clock.ut_offset().into(), clock.is_dst().into(), abbreviation]
}

/// A month, a day that may run past it, the weekday to go on to or -1, and the seconds into that day.
fn change(day: &RuleDay, seconds: i32) -> [i64; 4] {
    let [month, day, weekday] = match day {
        RuleDay::Julian0WithLeap(day) => [1, i64::from(day.get()) + 1, -1],
        RuleDay::Julian1WithoutLeap(day) if day.get() < 60 => [1, day.get().into(), -1],
        RuleDay::Julian1WithoutLeap(day) => [3, i64::from(day.get()) - 59, -1],
        RuleDay::MonthWeekDay(day) => {
            match [day.month(), day.week(), day.week_day()].map(i64::from) {
                [month, 5, weekday] => [month + 1, -6, weekday],
                [month, week, weekday] => [month, 7 * week - 6, weekday],
            }
        }
    };
    [month, day, weekday, seconds.into()]
}
