//! What each `CTYPEn` and `CUNITn` means.

use super::keywords::Keywords;
use crate::Result;
use crate::wcs::{Axis, AxisKind, Unit};

/// Each spectral type, with its SI unit and its physical type.
const SPECTRAL: [(&str, &str, &str); 11] = [
    ("FREQ", "Hz", "em.freq"),
    ("ENER", "J", "em.energy"),
    ("WAVN", "m**-1", "em.wavenumber"),
    ("WAVE", "m", "em.wl"),
    ("AWAV", "m", "em.wl;obs.atmos"),
    ("VRAD", "m/s", "spect.dopplerVeloc.radio"),
    ("VOPT", "m/s", "spect.dopplerVeloc.opt"),
    ("FELO", "m/s", "spect.dopplerVeloc.opt"),
    ("VELO", "m/s", "spect.dopplerVeloc"),
    ("ZOPT", "", "src.redshift"),
    ("BETA", "", "custom:spect.dopplerVeloc.beta"),
];
/// The standards of rest that AIPS writes where the standard has an algorithm.
const RESTS: [&str; 9] = ["LSR", "HEL", "OBS", "LSD", "GEO", "SOU", "GAL", "REST", "TOP"];
const TIMES: [&str; 10] = ["TIME", "UTC", "TAI", "TT", "TDB", "TCB", "TCG", "GPS", "UT1", "MJD"];
/// The longitude and the latitude of a system, its name, and their physical types' stem.
const SYSTEMS: [(&str, &str, &str, &str); 6] = [
    ("GLON", "GLAT", "galactic", "pos.galactic"),
    ("ELON", "ELAT", "ecliptic", "pos.ecliptic"),
    ("SLON", "SLAT", "supergalactic", "pos.supergalactic"),
    ("HPLN", "HPLT", "helioprojective", "custom:pos.helioprojective"),
    ("HGLN", "HGLT", "heliographic_stonyhurst", "custom:pos.heliographic.stonyhurst"),
    ("CRLN", "CRLT", "heliographic_carrington", "custom:pos.heliographic.carrington"),
];
/// How headers misspell units, in lower case.
const SPELLINGS: [(&[&str], &str); 15] = [
    (&["deg", "degree", "degrees"], "deg"),
    (&["arcsec", "arcsecs"], "arcsec"),
    (&["arcmin", "arcmins"], "arcmin"),
    (&["rad", "radian", "radians"], "rad"),
    (&["hz"], "Hz"),
    (&["khz"], "kHz"),
    (&["mhz"], "MHz"),
    (&["ghz"], "GHz"),
    (&["m", "meter", "meters", "metre", "metres"], "m"),
    (&["m/s", "m/sec", "m s-1", "m.s-1"], "m/s"),
    (&["km/s", "km/sec", "km s-1", "km.s-1"], "km/s"),
    (&["angstrom", "angstroms"], "Angstrom"),
    (&["um", "micron", "microns"], "um"),
    (&["/m", "1/m", "m-1"], "m**-1"),
    (&["/cm", "1/cm", "cm-1"], "cm**-1"),
];

/// One axis as the header states it.
pub(super) struct Stated {
    /// In the unit that its values are given in: degrees or SI, if it is celestial or spectral.
    pub axis: Axis,
    /// What follows the type in `CTYPEn`, such as `TAN-SIP`.
    pub algorithm: String,
    /// From `CUNITn` to that unit.
    pub factor: f64,
}

impl Stated {
    pub fn read(keywords: &Keywords, number: usize) -> Result<Self> {
        let [ctype, cunit] =
            ["CTYPE", "CUNIT"].map(|it| keywords.text(&format!("{it}{}", number + 1)));
        let upper = ctype.to_ascii_uppercase();
        // Only a type of the form 4-3 has an algorithm: `SOLAR-X` has none.
        let (name, mut algorithm) = match upper.split_at_checked(4) {
            Some((name, rest)) if rest.starts_with('-') && rest.len() >= 4 => {
                (name.trim_end_matches('-'), &rest[1..])
            }
            _ => (upper.trim_end_matches('-'), ""),
        };
        let mut axis = Axis { name: name.into(), unit: cunit.into(), ..Axis::default() };
        if let Some(&(_, unit, physical)) = SPECTRAL.iter().find(|it| it.0 == name) {
            (axis.kind, axis.unit) = (AxisKind::Spectral, unit.into());
            axis.physical_type = physical.into();
            if name == "FELO" {
                algorithm = "F2W";
            } else if RESTS.contains(&algorithm) {
                algorithm = "";
            }
        } else if let Some(is_longitude) = is_longitude(name) {
            describe_celestial(keywords, &mut axis, is_longitude);
        } else if name == "STOKES" {
            (axis.kind, axis.physical_type) = (AxisKind::Stokes, "phys.polarization.stokes".into());
        } else if TIMES.contains(&name) {
            (axis.kind, axis.physical_type) = (AxisKind::Time, "time".into());
            axis.unit = if cunit.is_empty() { "s" } else { cunit }.into();
        }
        let factor = if cunit.is_empty() || cunit == axis.unit {
            1.0
        } else {
            Unit::parse(respelled(cunit)).factor_to(Unit::parse(&axis.unit)).ok_or_else(|| {
                keywords.refusal(format_args!("the unit {cunit:?} does not suit the axis {ctype}"))
            })?
        };
        Ok(Self { axis, algorithm: algorithm.into(), factor })
    }
}

fn respelled(unit: &str) -> &str {
    let lower = unit.to_ascii_lowercase();
    // Milli and mega differ only in case.
    let known = SPELLINGS.iter().find(|it| it.0.contains(&&*lower) && unit != "mHz");
    known.map_or(unit, |it| it.1)
}

/// `None` if the type is not celestial.
fn is_longitude(name: &str) -> Option<bool> {
    let ends = |ends: [&str; 2]| name.len() == 4 && ends.iter().any(|end| name.ends_with(end));
    let (longitude, latitude) = (name == "RA" || ends(["LON", "LN"]), ends(["LAT", "LT"]));
    (longitude || latitude || name == "DEC").then_some(longitude)
}

fn describe_celestial(keywords: &Keywords, axis: &mut Axis, is_longitude: bool) {
    let (kind, part) =
        if is_longitude { (AxisKind::Longitude, "lon") } else { (AxisKind::Latitude, "lat") };
    (axis.kind, axis.unit) = (kind, "deg".into());
    if let Some(&(.., system, stem)) = SYSTEMS.iter().find(|it| [it.0, it.1].contains(&&*axis.name))
    {
        (axis.system, axis.physical_type) = (system.into(), format!("{stem}.{part}"));
    } else if ["RA", "DEC"].contains(&&*axis.name) {
        let year = |name| keywords.text(name).trim_start_matches(['J', 'B']).parse::<f64>().ok();
        let equinox = year("EQUINOX").or(year("EPOCH"));
        let named = ["RADESYS", "RADECSYS"].map(|name| keywords.text(name));
        axis.system = match (named.into_iter().find(|name| !name.is_empty()), equinox) {
            (Some(name), _) => name.to_ascii_lowercase(),
            (_, Some(..1984.0)) => "fk4".into(),
            (_, Some(_)) => "fk5".into(),
            (_, None) => "icrs".into(),
        };
        if axis.system.starts_with("fk4") {
            axis.epoch = format!("B{}", equinox.unwrap_or(1950.0));
        } else if axis.system == "fk5" {
            axis.epoch = format!("J{}", equinox.unwrap_or(2000.0));
        }
        axis.physical_type = format!("pos.eq.{}", axis.name.to_ascii_lowercase());
    }
}
