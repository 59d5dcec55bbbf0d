//! Dates, with or without a time, as days since 1970.

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveTime};
use serde::{Deserialize, Serialize};

/// Which comes first in a date such as `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
}

/// A cell's value with the day first and with the month first. Most spellings mean the same under both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Date {
    day_first: Option<f64>,
    month_first: Option<f64>,
}

impl Date {
    pub fn parse(cell: &str) -> Option<Self> {
        const CERTAIN: [&str; 6] = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y"];
        if let Some(narrow) = super::narrowed(cell) {
            return Self::parse(&narrow);
        } else if let Some(certain) = days(cell, &CERTAIN) {
            return Some(Self { day_first: Some(certain), month_first: Some(certain) });
        }
        let day_first = days(cell, &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"]);
        let month_first = days(cell, &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"]);
        day_first.or(month_first).map(|_| Self { day_first, month_first })
    }

    /// The only order in which this is a date, if there is just one.
    pub fn evidence(self) -> Option<Order> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(Order::DayFirst),
            (None, Some(_)) => Some(Order::MonthFirst),
            _ => None,
        }
    }

    /// The value in the given order. With no order, only a date that needs none has a value.
    pub fn value(self, order: Option<Order>) -> Option<f64> {
        match order {
            Some(Order::DayFirst) => self.day_first,
            Some(Order::MonthFirst) => self.month_first,
            None => self.day_first.filter(|_| self.day_first == self.month_first),
        }
    }
}

fn days(cell: &str, formats: &[&str]) -> Option<f64> {
    formats.iter().find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(cell, format).ok()?;
        let (time, offset) = time_of_day(rest.trim_start_matches(['T', ' ']))?;
        let seconds = date.and_time(time).and_utc().timestamp() - i64::from(offset);
        // `%Y` would take the 31 of 31/01/24 for a year.
        (date.year() >= 1000).then_some(seconds as f64 / 86_400.0)
    })
}

/// The time, and its zone's offset in seconds.
fn time_of_day(text: &str) -> Option<(NaiveTime, i32)> {
    if text.is_empty() {
        return Some((NaiveTime::MIN, 0));
    }
    ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"].iter().find_map(|format| {
        let (time, zone) = NaiveTime::parse_and_remainder(text, format).ok()?;
        match zone.trim() {
            "" | "Z" | "UTC" => Some((time, 0)),
            zone => Some((time, zone.parse::<FixedOffset>().ok()?.local_minus_utc())),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_day_agree() {
        let spellings = ["2024-01-31", "2024/01/31", "31.01.2024", "31 Jan 2024", "January 31, 2024"];
        for cell in spellings.into_iter().chain(["31/01/2024", "1/31/24", "2024-01-31T01:00:00+01:00"]) {
            let date = Date::parse(cell).expect(cell);
            assert_eq!(date.value(date.evidence()), Some(19_753.0), "{cell}");
        }
        assert_eq!(Date::parse("1970-01-02 6:00 PM").unwrap().value(None), Some(1.75));
    }

    #[test]
    fn an_ambiguous_date_needs_an_order() {
        let date = Date::parse("01/02/1970").unwrap();
        let values = [None, Some(Order::DayFirst), Some(Order::MonthFirst)].map(|order| date.value(order));
        assert_eq!(values, [None, Some(31.0), Some(1.0)]);
        assert_eq!(Date::parse("1.2.3"), None);
    }
}
