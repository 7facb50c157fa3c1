//! From the plane of projection to the sky, after Calabretta and Greisen (2002).

use super::distortion;
use super::keywords::Keywords;
use crate::Result;
use crate::wcs::{Projection, Transform};

/// Sines and degrees that differ by less than this are equal.
const TOLERANCE: f64 = 1e-10;

/// The transform of the two celestial `axes`, whose reference point is `reference`.
pub(super) fn to_sky(
    keywords: &Keywords,
    axes: [usize; 2],
    algorithm: &str,
    mut reference: [f64; 2],
) -> Result<Transform> {
    let (mut of_longitude, mut of_latitude) =
        (keywords.parameters(axes[0])?, keywords.parameters(axes[1])?);
    let mut code = algorithm.strip_suffix("-SIP").unwrap_or(algorithm);
    let mut plane = Transform::identity(2);
    if is_polynomial(keywords, axes, code)? {
        if !algorithm.ends_with("-SIP") {
            plane = distortion::tpv(keywords, &of_longitude, &of_latitude)?;
        }
        (code, of_longitude, of_latitude) = ("TAN", Vec::new(), Vec::new());
    } else if code == "NCP" {
        let slant = 1.0 / reference[1].to_radians().tan();
        if !slant.is_finite() {
            return Err(keywords.refusal("the projection NCP has no meaning on the equator"));
        }
        (code, of_latitude) = ("SIN", vec![None, Some(0.0), Some(slant)]);
    } else if code == "GLS" {
        // Its equator is the sky's, wherever the reference point is.
        (code, plane) = ("SFL", Transform::shift(&[0.0, reference[1]]));
        reference[1] = 0.0;
    }
    if let Some(name) = keywords.names().find(|name| name.starts_with("PROJP")) {
        return Err(
            keywords.refusal(format_args!("the keyword {name} is not supported; use PVi_m"))
        );
    }
    let projection =
        Projection::new(code, &of_latitude).map_err(|error| keywords.refusal(error))?;

    let mut to_native = projection.to_sky();
    if projection.theta0() != 90.0 || code == "XPH" {
        // The rotation gives longitudes from 0 to 360, and these planes are cut at 180.
        let wrap = Transform::unary(|angle| if angle > 180.0 { angle - 360.0 } else { angle });
        let back = wrap.beside(&Transform::identity(1))?;
        to_native = to_native.then(&Transform::identity(2).with_inverse(&back))?;
    }

    let given = |m: usize| of_longitude.get(m).copied().flatten();
    let native = [given(1).unwrap_or(0.0), given(2).unwrap_or(projection.theta0())];
    if given(0).is_some_and(|flag| flag != 0.0) && native != [0.0, projection.theta0()] {
        let name = format_args!("PV{}_0", axes[0] + 1);
        return Err(
            keywords.refusal(format_args!("the offset that {name} asks for is not supported"))
        );
    }
    let usual = native[0] + if reference[1] < native[1] { 180.0 } else { 0.0 };
    let lonpole = given(3).or(keywords.number("LONPOLE")?).unwrap_or(usual);
    let latpole = given(4).or(keywords.number("LATPOLE")?).unwrap_or(90.0);
    let [longitude, latitude] = native_pole(reference, native, lonpole, latpole)
        .ok_or_else(|| keywords.refusal("no pole suits its CRVALn and LONPOLE"))?;
    plane.then(&to_native)?.then(&Transform::native_to_celestial(longitude, latitude, lonpole))
}

/// Whether `PVi_m` are the terms of a polynomial. SCAMP once wrote them under the name `TAN`.
pub(super) fn is_polynomial(keywords: &Keywords, axes: [usize; 2], code: &str) -> Result<bool> {
    let terms = keywords.parameters(axes[0])?.len().max(keywords.parameters(axes[1])?.len());
    Ok(code == "TPV" || code == "TAN" && terms > 5)
}

/// Where on the sky the native pole lies, given one point in both systems: equations 8 to 10.
fn native_pole(sky: [f64; 2], native: [f64; 2], lonpole: f64, latpole: f64) -> Option<[f64; 2]> {
    if sky[1].abs() > 90.0 {
        return None;
    }
    if native[1] == 90.0 {
        return Some(sky);
    }
    let sin_cos = |degrees: f64| degrees.to_radians().sin_cos();
    let turn = lonpole - native[0];
    let ((sin_turn, cos_turn), (sin_sky, cos_sky)) = (sin_cos(turn), sin_cos(sky[1]));
    let (sin_native, cos_native) = sin_cos(native[1]);
    let reach = sin_native.hypot(cos_native * cos_turn);
    let latitude = if reach < TOLERANCE {
        (sin_sky.abs() < TOLERANCE).then_some(latpole)?
    } else if sin_sky.abs() > reach + TOLERANCE {
        return None;
    } else {
        let middle = sin_native.atan2(cos_native * cos_turn).to_degrees();
        let spread = (sin_sky / reach).clamp(-1.0, 1.0).acos().to_degrees();
        let both =
            [middle - spread, middle + spread].map(|it| (it + 180.0).rem_euclid(360.0) - 180.0);
        let valid = both.into_iter().filter(|it| it.abs() <= 90.0 + TOLERANCE);
        valid.min_by(|a, b| (a - latpole).abs().total_cmp(&(b - latpole).abs()))?
    }
    .clamp(-90.0, 90.0);

    let (sin_pole, cos_pole) = sin_cos(latitude);
    let offset = match () {
        () if cos_sky.abs() < TOLERANCE => 0.0,
        () if cos_pole.abs() < TOLERANCE && latitude > 0.0 => 180.0 - turn,
        () if cos_pole.abs() < TOLERANCE => turn,
        () => {
            (sin_turn * cos_native * cos_pole).atan2(sin_native - sin_pole * sin_sky).to_degrees()
        }
    };
    Some([sky[0] - offset, latitude])
}
