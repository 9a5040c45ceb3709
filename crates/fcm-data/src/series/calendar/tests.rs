use jiff::ToSpan;
use jiff::civil::{DateTime, date};

use super::*;
use crate::{DateOrder, Random, parse_date};

fn seconds(dates: impl IntoIterator<Item = DateTime>) -> Vec<f64> {
    dates.into_iter().map(Timeline::seconds).collect()
}

fn timeline(times: &[f64]) -> Timeline {
    let (calendar, ticks) = Calendar::learn(times, true, false).unwrap();
    let (calendar, last) = (calendar.counted_from(ticks[ticks.len() - 1]), times[times.len() - 1]);
    Timeline { calendar, ..Timeline::new(None, last) }
}

fn time(text: &str) -> f64 {
    Timeline::seconds(parse_date(text, DateOrder::YearFirst).unwrap())
}

#[test]
fn months_and_working_days_have_no_breaks() {
    assert_eq!(Calendar::breaks(&[1.0, 2.0, 3.0, 5.0], false), [3]);
    let breaks = |dates: &[DateTime]| Calendar::breaks(&seconds(dates.to_vec()), true);
    let first = DateTime::from(date(2024, 1, 1));
    assert_eq!(breaks(&first.series(1.month()).take(30).collect::<Vec<_>>()), [0; 0]);
    let mut days: Vec<_> = first.series(1.day()).take(30).collect();
    days.remove(9);
    assert_eq!(breaks(&days), [9]);
    for closed_from in [6, 5] {
        days.retain(|day| day.weekday().to_monday_zero_offset() < closed_from);
        assert_eq!(breaks(&days), [0; 0]);
    }
}

#[test]
fn dates_go_on_in_their_own_step() {
    for (dates, next, season) in [
        ("2023-10,2023-11,2023-12", "2024-01,2024-02", Some(12)),
        ("2023-11-30,2023-12-31,2024-01-31", "2024-02-29,2024-03-31", Some(12)),
        ("2023-07-15,2023-08-15", "2023-09-15,2023-10-15", Some(12)),
        ("2023Q2,2023Q3,2023Q4", "2024-01,2024-04", Some(4)),
        ("2021-06-30,2022-06-30,2023-06-30", "2024-06-30,2025-06-30", None),
        (
            "1969-12-19,1969-12-22,1969-12-23,1969-12-24,1969-12-25",
            "1969-12-26,1969-12-29",
            Some(5),
        ),
        ("2024-02-26,2024-02-27,2024-02-28", "2024-02-29,2024-03-01", Some(7)),
        ("2024-01-01,2024-01-29,2024-02-26", "2024-03-25,2024-04-22", Some(13)),
        ("2024-01-01 21:00,2024-01-01 22:00", "2024-01-01 23:00:00,2024-01-02 00:00:00", Some(24)),
        // Last and first working days, and second Tuesdays.
        (
            "2024-03-29,2024-04-30,2024-05-31,2024-06-28,2024-07-31",
            "2024-08-30,2024-09-30",
            Some(12),
        ),
        (
            "2024-06-03,2024-07-01,2024-08-01,2024-09-02,2024-10-01",
            "2024-11-01,2024-12-02",
            Some(12),
        ),
        (
            "2024-01-09,2024-02-13,2024-03-12,2024-04-09,2024-05-14",
            "2024-06-11,2024-07-09",
            Some(12),
        ),
    ] {
        let line = timeline(&dates.split(',').map(time).collect::<Vec<_>>());
        assert_eq!([1, 2].map(|ahead| line.label(ahead).unwrap()).join(","), next);
        assert_eq!(line.calendar.season(), season, "{dates}");
    }
}

/// Any weekdays and hours, with a few holes. The times that were held back must come next.
#[test]
fn any_working_week_and_opening_hours_go_on() {
    let mut random = Random::new(1);
    for _ in 0..200 {
        let (weekdays, is_hourly) = (1 + random.below(127), random.below(2) == 0);
        let (opens, closes, short_day) =
            (random.below(11) as i8, 14 + random.below(8) as i8, random.below(14) as i8);
        let is_open = |time: &DateTime| {
            let day = time.weekday().to_monday_zero_offset();
            let hours =
                if is_hourly { opens..if day == short_day { 13 } else { closes } } else { 0..1 };
            weekdays >> day & 1 == 1 && hours.contains(&time.hour())
        };
        let hours = DateTime::from(date(2024, 4, 1 + random.below(7) as i8)).series(1.hour());
        let all = seconds(hours.take(24 * 7 * 24).filter(is_open));
        let (known, next) = all.split_at(all.len() - 5 - random.below(3));
        let is_kept = |&(at, _): &(usize, &f64)| at + 1 == known.len() || random.uniform() > 0.02;
        let line = timeline(
            &known.iter().enumerate().filter(is_kept).map(|(_, &time)| time).collect::<Vec<_>>(),
        );
        let found: Vec<_> = (1..=5).map(|ahead| time(&line.label(ahead).unwrap())).collect();
        assert_eq!(found, next[..5], "{weekdays:07b} {is_hourly} {opens} {closes} {short_day}");
        assert_eq!(time(&line.label(-2).unwrap()), known[known.len() - 3]);
    }
}

#[test]
fn holes_close_no_time() {
    let mut random = Random::new(2);
    for (hours, rows, share) in [(24, 60, 0.1), (24, 400, 0.3), (1, 500, 0.05), (1, 2000, 0.2)] {
        let closed = (0..50).filter(|_| {
            let all = DateTime::from(date(2024, 1, 1)).series(hours.hours()).take(rows);
            timeline(&seconds(all.filter(|_| random.uniform() > share))).calendar.open.is_some()
        });
        assert!(closed.count() <= 1, "{hours} {rows} {share}");
    }
}

#[test]
fn summer_months_and_retail_periods_go_on() {
    let months = DateTime::from(date(2020, 1, 1)).series(1.month()).take(48);
    let line = timeline(&seconds(months.filter(|month| (4..=10).contains(&month.month()))));
    assert_eq!((line.label(1).unwrap().as_str(), line.calendar.season()), ("2024-04", Some(7)));

    let weeks = DateTime::from(date(2021, 1, 2)).series(1.week()).take(13 * 12 + 1).enumerate();
    let line = timeline(&seconds(
        weeks.filter(|(week, _)| [0, 4, 8].contains(&(week % 13))).map(|(_, day)| day),
    ));
    assert_eq!(
        [1, 2, 3].map(|ahead| line.label(ahead).unwrap()),
        ["2024-01-27", "2024-02-24", "2024-03-30"]
    );
}

#[test]
fn the_working_days_of_format_version_1_go_on() {
    let stored = serde_json::json!({"name": "Day", "last": time("2024-03-07"), "step": "working-days", "order": null});
    let line: Timeline = serde_json::from_value(stored).unwrap();
    assert_eq!([1, 2].map(|ahead| line.label(ahead).unwrap()), ["2024-03-08", "2024-03-11"]);
    assert_eq!(
        serde_json::from_value::<Timeline>(serde_json::to_value(&line).unwrap()).unwrap(),
        line
    );
}

#[test]
fn a_changed_clock_leaves_even_steps() {
    let even = |day: &str, times: &str| {
        let times: Vec<_> = times.split(' ').map(|hour| time(&format!("{day} {hour}"))).collect();
        let mut even = clock_changes::without_changes(&times);
        even.sort_by(f64::total_cmp);
        even.windows(2).all(|pair| pair[1] - pair[0] == even[1] - even[0])
    };
    assert!(even("2023-10-29", "1:00 1:30 2:00 2:00 2:30 2:30 3:00"));
    assert!(even("2024-03-31", "0:00 1:00 3:00 4:00"));
    // On other days these are a repeat and a hole.
    assert!(
        !even("2023-10-28", "1:00 2:00 2:00 3:00") && !even("2024-06-02", "0:00 1:00 3:00 4:00")
    );
}
