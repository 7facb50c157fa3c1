//! Units of measure, as far as converting between them needs.

use std::f64::consts::PI;
use std::hash::{BuildHasher, Hasher};
use std::ops::{Div, Mul};

/// A unit, in the notation of VOUnits, FITS or astropy.
///
/// ```
/// use asdf::wcs::Unit;
///
/// assert_eq!(Unit::parse("km / s").factor_to(Unit::parse("m.s**-1")), Some(1000.0));
/// assert_eq!(Unit::parse("Hz").factor_to(Unit::parse("nm")), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    scale: f64,
    /// The sum of each base unit's hash times its power. So a symbol that is not known is a base
    /// unit like any other, and converts to itself alone.
    dimension: i64,
}

const PREFIXES: [(&str, f64); 15] = [
    ("", 1.0),
    ("a", 1e-18),
    ("f", 1e-15),
    ("p", 1e-12),
    ("n", 1e-9),
    ("u", 1e-6),
    ("µ", 1e-6),
    ("m", 1e-3),
    ("c", 1e-2),
    ("d", 1e-1),
    ("h", 1e2),
    ("k", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("T", 1e12),
];

impl Unit {
    /// The unit of a pure number.
    pub const ONE: Self = Self { scale: 1.0, dimension: 0 };

    /// Any text is a unit: one that is not understood converts only to the same text.
    pub fn parse(text: &str) -> Self {
        let mut rest = text.trim();
        let unit = Self::product(&mut rest, 0).filter(|_| rest.is_empty());
        unit.unwrap_or_else(|| Self::base(text))
    }

    /// What to multiply a value by to have it in `other`, if the two measure the same thing.
    pub fn factor_to(self, other: Self) -> Option<f64> {
        (self.dimension == other.dimension).then_some(self.scale / other.scale)
    }

    fn base(symbol: &str) -> Self {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        hasher.write(symbol.as_bytes());
        Self { scale: 1.0, dimension: hasher.finish() as i64 }
    }

    fn power(self, power: i32) -> Self {
        Self { scale: self.scale.powi(power), dimension: self.dimension.wrapping_mul(power.into()) }
    }

    fn named(symbol: &str) -> Option<Self> {
        let (scale, base, power) = match symbol {
            "deg" | "degree" => (1.0, "deg", 1),
            "arcmin" => (1.0 / 60.0, "deg", 1),
            "arcsec" => (1.0 / 3600.0, "deg", 1),
            "mas" => (1e-3 / 3600.0, "deg", 1),
            "uas" => (1e-6 / 3600.0, "deg", 1),
            "hourangle" => (15.0, "deg", 1),
            "rad" | "radian" => (180.0 / PI, "deg", 1),
            "pix" | "pixel" => (1.0, "pixel", 1),
            "m" => (1.0, "m", 1),
            "micron" => (1e-6, "m", 1),
            "Angstrom" | "angstrom" | "AA" => (1e-10, "m", 1),
            "AU" | "au" => (149_597_870_700.0, "m", 1),
            "pc" => (149_597_870_700.0 * 648_000.0 / PI, "m", 1),
            "s" => (1.0, "s", 1),
            "min" => (60.0, "s", 1),
            "h" => (3600.0, "s", 1),
            "d" => (86_400.0, "s", 1),
            "yr" | "a" => (31_557_600.0, "s", 1),
            "Hz" => (1.0, "s", -1),
            "J" => (1.0, "J", 1),
            "erg" => (1e-7, "J", 1),
            "eV" => (1.602_176_634e-19, "J", 1),
            "K" | "Jy" | "Pa" | "W" | "g" => (1.0, symbol, 1),
            _ => return None,
        };
        Some(Self { scale, ..Self::base(base).power(power) })
    }

    fn symbol(symbol: &str) -> Self {
        let prefixed = |&(prefix, scale): &(&str, f64)| {
            Some(Self::named(symbol.strip_prefix(prefix)?)? * Self { scale, dimension: 0 })
        };
        PREFIXES.iter().find_map(prefixed).unwrap_or_else(|| Self::base(symbol))
    }

    /// Reads factors up to the end or a closing bracket.
    fn product(rest: &mut &str, depth: usize) -> Option<Self> {
        let mut product = Self::ONE;
        while !rest.is_empty() && !rest.starts_with(')') {
            let is_divisor = rest.starts_with('/');
            *rest = rest.strip_prefix(['/', '.', '*']).unwrap_or(rest).trim_start();
            let factor = Self::factor(rest, depth)?;
            product = if is_divisor { product / factor } else { product * factor };
            *rest = rest.trim_start();
        }
        Some(product)
    }

    /// Reads a number, a symbol or a bracket, and its power.
    fn factor(rest: &mut &str, depth: usize) -> Option<Self> {
        let unit = if let Some(inner) = rest.strip_prefix('(').filter(|_| depth < 4) {
            *rest = inner.trim_start();
            let unit = Self::product(rest, depth + 1)?;
            *rest = rest.strip_prefix(')')?;
            unit
        } else if rest.starts_with(|first: char| first.is_ascii_digit()) {
            let number = |end| Some((rest.get(..end)?.parse().ok()?, &rest[end..]));
            let scale;
            (scale, *rest) = (1..=rest.len().min(32)).rev().find_map(number)?;
            Self { scale, dimension: 0 }
        } else {
            let symbol = take(rest, |letter| letter.is_alphabetic() || letter == '_');
            Self::symbol(Some(symbol).filter(|symbol| !symbol.is_empty())?)
        };
        let after = rest.strip_prefix("**").or(rest.strip_prefix('^'));
        let (mut after, is_marked) = (after.unwrap_or(rest), after.is_some());
        let is_bracketed = after.starts_with('(');
        after = &after[usize::from(is_bracketed)..];
        let power = take(&mut after, |digit| digit.is_ascii_digit() || "+-".contains(digit));
        if power.is_empty() && !is_marked {
            return Some(unit);
        }
        *rest = if is_bracketed { after.strip_prefix(')')? } else { after };
        Some(unit.power(power.parse().ok()?))
    }
}

fn take<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|next| !wanted(next)).unwrap_or(rest.len()));
    taken
}

impl Mul for Unit {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let dimension = self.dimension.wrapping_add(other.dimension);
        Self { scale: self.scale * other.scale, dimension }
    }
}

impl Div for Unit {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let dimension = self.dimension.wrapping_sub(other.dimension);
        Self { scale: self.scale / other.scale, dimension }
    }
}

#[cfg(test)]
mod tests {
    use super::Unit;

    #[test]
    fn spellings_convert_as_in_astropy() {
        for (from, to, factor) in [
            ("arcsec pixel-1", "deg.pixel**-1", Some(1.0 / 3600.0)),
            ("0.1nm", "Angstrom", Some(1.0)),
            ("10**-3m", "1e-06 m", Some(1000.0)),
            ("GHz", "1/s", Some(1e9)),
            ("km/(s Mpc)", "m.s**(-1).pc^-1", Some(1e-3)),
            ("min", "ms", Some(60_000.0)),
            ("DN/s", "DN.min**-1", Some(60.0)),
            ("m**(1/2)", "m**(1/2)", Some(1.0)),
            ("m**(1/2)", "m", None),
            ("", "rad", None),
            ("Pa", "a", None),
        ] {
            let found = Unit::parse(from).factor_to(Unit::parse(to));
            assert_eq!(found.is_some(), factor.is_some(), "{from} to {to}");
            assert!(found.zip(factor).is_none_or(|(a, b)| (a / b - 1.0).abs() < 1e-14), "{from}");
        }
    }
}
