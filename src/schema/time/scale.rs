//! Time scales, and the differences between their clocks.

use chrono::NaiveDate;

/// What a clock shows, in nanoseconds since it showed the start of 1970, with days of 86400 s.
pub type Nanos = i128;
pub const SECOND: Nanos = 1_000_000_000;
pub const DAY: Nanos = 86_400 * SECOND;

/// A way of counting time. C numbers the scales in this order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
#[allow(missing_docs)]
pub enum Scale {
    Utc,
    Tai,
    Tcb,
    Tcg,
    Tdb,
    Tt,
    Ut1,
}

/// The start of a day that exists.
pub const fn midnight(year: i32, month: u32, day: u32) -> Nanos {
    NaiveDate::from_ymd_opt(year, month, day).expect("a real date").to_epoch_days() as Nanos * DAY
}

/// The years and months that began after a leap second, from the IERS.
#[rustfmt::skip]
const LEAPS: [(i32, u32); 27] = [
    (1972, 7), (1973, 1), (1974, 1), (1975, 1), (1976, 1), (1977, 1), (1978, 1), (1979, 1),
    (1980, 1), (1981, 7), (1982, 7), (1983, 7), (1985, 7), (1988, 1), (1990, 1), (1991, 1),
    (1992, 7), (1993, 7), (1994, 7), (1996, 1), (1997, 7), (1999, 1), (2006, 1), (2009, 1),
    (2012, 7), (2015, 7), (2017, 1),
];

fn leaps_until(utc: Nanos) -> Nanos {
    LEAPS.partition_point(|&(year, month)| midnight(year, month, 1) <= utc) as Nanos
}

/// Until 1972 UTC also ran slow. From each year and month on: its lag as carried back or forward to
/// 1965, and the lag's growth in a day, in seconds.
#[rustfmt::skip]
const DRIFTS: [(i32, u32, f64, f64); 14] = [
    (1960, 1, 3.311_274, 0.001_296), (1961, 1, 3.316_274, 0.001_296),
    (1961, 8, 3.266_274, 0.001_296), (1962, 1, 3.076_885_2, 0.001_123_2),
    (1963, 11, 3.176_885_2, 0.001_123_2), (1964, 1, 3.240_13, 0.001_296),
    (1964, 4, 3.340_13, 0.001_296), (1964, 9, 3.440_13, 0.001_296),
    (1965, 1, 3.540_13, 0.001_296), (1965, 3, 3.640_13, 0.001_296),
    (1965, 7, 3.740_13, 0.001_296), (1965, 9, 3.840_13, 0.001_296),
    (1966, 1, 3.367_09, 0.002_592), (1968, 2, 3.267_09, 0.002_592),
];

/// The seconds by which UTC is behind TAI; none before there was a UTC.
fn utc_lag(utc: Nanos) -> f64 {
    if utc >= midnight(1972, 1, 1) {
        return 10.0 + leaps_until(utc) as f64;
    }
    let days = (utc - midnight(1965, 1, 1)) as f64 / DAY as f64;
    let drift = DRIFTS.iter().rfind(|&&(year, month, ..)| midnight(year, month, 1) <= utc);
    drift.map_or(0.0, |&(.., lag, growth)| lag + growth * days)
}

/// The length of the UTC day that begins at `start`.
pub fn utc_day_length(start: Nanos) -> Nanos {
    DAY + (leaps_until(start + DAY) - leaps_until(start)) * SECOND
}

impl Scale {
    /// What a clock of `other` shows when one of this scale shows `reading`.
    pub(super) fn convert(self, reading: Nanos, other: Scale) -> Nanos {
        if self == other {
            return reading;
        }
        let tai = reading - self.lead_over_tai(reading);
        // The lead depends on the very reading that is sought.
        (0..3).fold(tai, |guess, _| tai + other.lead_over_tai(guess))
    }

    /// UT1 is taken for UTC, which stays within 0.9 s of it. TDB is good to 50 microseconds.
    fn lead_over_tai(self, reading: Nanos) -> Nanos {
        const TT: f64 = 32.184;
        let since = |year| (reading - midnight(year, 1, 1)) as f64 / 1e9;
        let anomaly = (357.53 + 0.985_600_28 * (since(2000) / 86_400.0 - 0.5)).to_radians();
        let tdb = TT + 0.001_657 * anomaly.sin() + 0.000_014 * (2.0 * anomaly).sin();
        let seconds = match self {
            Self::Tai => 0.0,
            Self::Utc | Self::Ut1 => -utc_lag(reading),
            Self::Tt => TT,
            Self::Tcg => TT + 6.969_290_134e-10 * (since(1977) - TT),
            Self::Tdb => tdb,
            Self::Tcb => tdb + 1.550_519_768e-8 * (since(1977) - TT) + 6.55e-5,
        };
        (seconds * 1e9).round() as Nanos
    }
}
