//! Conic projections, whose standard parallels are at `middle` ± `half`, and their relatives.

use std::f64::consts::FRAC_PI_2;

use super::{SLACK, asin, cylindrical, formulas, ratio, root};
use crate::wcs::Transform;

/// The radius and the angle of (x, y) about an apex at (0, `apex`), whose sign the radius has.
fn about_apex(x: f64, y: f64, apex: f64, sign: f64) -> (f64, f64) {
    let radius = x.hypot(apex - y).copysign(sign);
    (radius, if radius == 0.0 { 0.0 } else { (x / radius).atan2((apex - y) / radius) })
}

/// A cone that makes `constant` turns for one of longitude.
fn cone(
    middle: f64,
    constant: f64,
    radius: impl Fn(f64) -> f64 + Send + Sync + 'static,
    theta: impl Fn(f64) -> f64 + Send + Sync + 'static,
) -> Option<Transform> {
    let apex = radius(middle);
    let to_sky = move |x, y| {
        let (radius, angle) = about_apex(x, y, apex, middle);
        [angle / constant, theta(radius)]
    };
    let to_plane = move |phi: f64, theta| {
        let (radius, (sin, cos)) = (radius(theta), (constant * phi).sin_cos());
        [radius * sin, apex - radius * cos]
    };
    (constant != 0.0 && (constant + apex).is_finite()).then(|| formulas(to_sky, to_plane))
}

pub fn perspective(middle: f64, half: f64) -> Option<Transform> {
    let (scale, cotangent) = (half.cos(), 1.0 / middle.tan());
    let radius = move |theta: f64| match (theta - middle).cos() > SLACK {
        true => scale * (cotangent - (theta - middle).tan()),
        false => f64::NAN,
    };
    cone(middle, middle.sin(), radius, move |radius| middle + (cotangent - radius / scale).atan())
}

pub fn equal_area(middle: f64, half: f64) -> Option<Transform> {
    let (low, high) = ((middle - half).sin(), (middle + half).sin());
    let (gamma, base) = (low + high, 1.0 + low * high);
    let radius = move |theta: f64| 2.0 / gamma * (base - gamma * theta.sin()).abs().sqrt();
    let theta = move |radius: f64| asin(base / gamma - gamma * radius * radius / 4.0);
    cone(middle, gamma / 2.0, radius, theta)
}

pub fn equidistant(middle: f64, half: f64) -> Option<Transform> {
    let shrink = if half == 0.0 { 1.0 } else { half.sin() / half };
    let top = middle + half.cos() / shrink / middle.tan();
    cone(middle, middle.sin() * shrink, move |theta| top - theta, move |radius| top - radius)
}

pub fn orthomorphic(middle: f64, half: f64) -> Option<Transform> {
    let tangent = |theta: f64| ((FRAC_PI_2 - theta) / 2.0).tan();
    let (low, high) = (middle - half, middle + half);
    let constant = match half {
        0.0 => middle.sin(),
        _ => (high.cos() / low.cos()).ln() / (tangent(high) / tangent(low)).ln(),
    };
    let psi = low.cos() / (constant * tangent(low).powf(constant));
    let radius = move |theta: f64| match theta * middle.signum() > -FRAC_PI_2 {
        true => psi * tangent(theta).powf(constant),
        false => f64::NAN,
    };
    let theta = move |radius: f64| FRAC_PI_2 - 2.0 * (radius / psi).powf(1.0 / constant).atan();
    cone(middle, constant, radius, theta)
}

pub fn bonne(parallel: f64) -> Transform {
    if parallel == 0.0 {
        return cylindrical::sanson_flamsteed();
    }
    let apex = parallel + 1.0 / parallel.tan();
    let to_sky = move |x, y| {
        let (radius, angle) = about_apex(x, y, apex, parallel);
        [ratio(angle * radius, (apex - radius).cos()), apex - radius]
    };
    formulas(to_sky, move |phi, theta| {
        let radius = apex - theta;
        let (sin, cos) = ratio(phi * theta.cos(), radius).sin_cos();
        [radius * sin, apex - radius * cos]
    })
}

pub fn polyconic() -> Transform {
    let to_sky = |x: f64, y: f64| {
        if y.abs() < SLACK {
            return [x, 0.0];
        }
        // The parallel through the point is the circle of radius cot(theta) that touches (0, theta).
        let miss = |theta: f64| {
            let rise = y.abs() - theta;
            (x * x + rise * rise) * theta.sin() - 2.0 * rise * theta.cos()
        };
        let theta = root(miss, [0.0, y.abs().min(FRAC_PI_2)]).copysign(y);
        [(x * theta.tan()).atan2(1.0 - (y - theta) * theta.tan()) / theta.sin(), theta]
    };
    formulas(to_sky, |phi, theta| {
        if theta == 0.0 {
            return [phi, 0.0];
        }
        let (angle, radius) = (phi * theta.sin(), 1.0 / theta.tan());
        [radius * angle.sin(), theta + 2.0 * radius * (angle / 2.0).sin().powi(2)]
    })
}
