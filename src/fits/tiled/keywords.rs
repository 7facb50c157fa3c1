//! The keywords of a compressed image, and the header that it has without compression.

use foldhash::HashMap;

use crate::fits::card::Card;
use crate::fits::header::Header;
use crate::fits::structure::is_numbered;
use crate::fits::value::{Value, unusable};
use crate::{Error, Result};

/// Typed values. A keyword may be missing, but not of another type.
pub(super) struct Keywords<'a>(HashMap<&'a str, &'a Card>);

impl<'a> Keywords<'a> {
    pub fn of(header: &'a Header) -> Self {
        Self(header.index())
    }

    pub fn get(&self, keyword: &str) -> Option<&'a Value> {
        self.0.get(keyword).map(|card| &card.value)
    }

    pub fn unusable(&self, keyword: &str, wanted: &str) -> Error {
        unusable(keyword, self.get(keyword), wanted)
    }

    fn typed<T>(
        &self,
        keyword: &str,
        wanted: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let read = |value| read(value).ok_or_else(|| self.unusable(keyword, wanted));
        self.get(keyword).map(read).transpose()
    }

    pub fn text(&self, keyword: &str) -> Result<Option<&'a str>> {
        self.typed(keyword, "text", |value| match value {
            Value::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    pub fn real(&self, keyword: &str) -> Result<Option<f64>> {
        self.typed(keyword, "a number", Value::real)
    }

    pub fn integer(&self, keyword: &str) -> Result<Option<i128>> {
        self.typed(keyword, "an integer", |value| match *value {
            Value::Integer(number) => Some(number),
            Value::Real(number) if number.fract() == 0.0 => Some(number as i128),
            Value::Logical(flag) => Some(flag.into()),
            _ => None,
        })
    }

    /// A count from `least` on, which is required unless it has a default.
    pub fn count(&self, keyword: &str, least: u64, default: Option<u64>) -> Result<u64> {
        let count = self.integer(keyword)?.map_or(default, |count| count.try_into().ok());
        let wanted = || self.unusable(keyword, &format!("a count of {least} or more"));
        count.filter(|&count| count >= least).ok_or_else(wanted)
    }

    /// The `ZVALn` whose `ZNAMEn` is `name`.
    pub fn parameter(&self, name: &str) -> Result<Option<i128>> {
        for number in 1..1000 {
            match self.text(&format!("ZNAME{number}"))? {
                Some(own) if own.eq_ignore_ascii_case(name) => {
                    return self.integer(&format!("ZVAL{number}"));
                }
                Some(_) => {}
                None => break,
            }
        }
        Ok(None)
    }
}

/// Whether `keyword` describes the table of tiles, or stands for a keyword of the image.
pub(super) fn is_reserved(keyword: &str) -> bool {
    const FIXED: &str = "TFIELDS THEAP ZIMAGE ZCMPTYPE ZBITPIX ZNAXIS ZMASKCMP ZQUANTIZ ZDITHER0 \
        ZSCALE ZZERO ZBLANK ZSIMPLE ZTENSION ZEXTEND ZBLOCKED ZPCOUNT ZGCOUNT ZHECKSUM ZDATASUM";
    const NUMBERED: &str = "TTYPE TFORM TUNIT TSCAL TZERO TNULL TDISP TDIM ZNAXIS ZTILE ZNAME ZVAL";
    FIXED.split(' ').any(|fixed| fixed == keyword)
        || NUMBERED.split(' ').any(|stem| is_numbered(keyword, stem))
}
