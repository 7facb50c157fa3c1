//! Projections onto a plane at the native pole. `zeta` is the distance from that pole.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use super::{NOWHERE, SLACK, angles, asin, formulas, root, unit_vector};
use crate::wcs::Transform;
use crate::wcs::machine::{Function, Operation, Value};
use crate::wcs::transforms::Map;

/// Nearly every image has this projection. It needs no angle at all: a point of the plane is a
/// direction already.
pub fn gnomonic() -> Transform {
    const RADIUS: f64 = 180.0 / PI;
    let to_sky = Map::new(2, 2, |graph, point| {
        graph.angles(&[point[1].times(-1.0), point[0].clone(), Value::constant(RADIUS)], 0.0)
    });
    // Angles that no vector gave are taken with wcslib's roundings, as in astropy.
    let of_angles: Function = Arc::new(|at, out| {
        let [(sin, cos), (height, width)] = [at[0], at[1]].map(|x| (x * PI / 180.0).sin_cos());
        let radius = if height > 0.0 { RADIUS * width / height } else { f64::NAN };
        out.copy_from_slice(&[radius * sin, -radius * cos]);
    });
    let to_plane = Map::new(2, 2, move |graph, angles| {
        if !graph.has_vector(&angles[0], &angles[1]) {
            return graph.apply(Operation::Pointwise(2, of_angles.clone()), angles);
        }
        let [l, m, n] = graph.vector(&angles[0], &angles[1], false);
        let behind = graph.outside(&n, [f64::MIN_POSITIVE, f64::INFINITY]);
        let n = graph.add(&n, &behind);
        vec![graph.divide(&m, &n).times(RADIUS), graph.divide(&l, &n).times(-RADIUS)]
    });
    Transform::pair(to_sky, to_plane)
}

/// A projection whose radius depends on `zeta` alone.
fn radial(
    radius: impl Fn(f64) -> f64 + Send + Sync + 'static,
    zeta: impl Fn(f64) -> f64 + Send + Sync + 'static,
) -> Transform {
    let to_sky = move |x: f64, y: f64| {
        let radius = x.hypot(y);
        [if radius == 0.0 { 0.0 } else { x.atan2(-y) }, FRAC_PI_2 - zeta(radius)]
    };
    formulas(to_sky, move |phi, theta| {
        let (radius, (sin, cos)) = (radius(FRAC_PI_2 - theta), phi.sin_cos());
        [radius * sin, -radius * cos]
    })
}

pub fn stereographic() -> Transform {
    let radius = |zeta: f64| if zeta == PI { f64::NAN } else { 2.0 * (zeta / 2.0).tan() };
    radial(radius, |radius| 2.0 * (radius / 2.0).atan())
}

pub fn equidistant() -> Transform {
    radial(|zeta| zeta, |radius| radius)
}

pub fn equal_area() -> Transform {
    radial(|zeta| 2.0 * (zeta / 2.0).sin(), |radius| 2.0 * asin(radius / 2.0))
}

/// The projection with the least error down to the latitude `edge`.
pub fn airy(edge: f64) -> Option<Transform> {
    // ln(cos x) / tan² x
    let bend =
        |x: f64| if x == 0.0 { -0.5 } else { -0.5 * x.tan().powi(2).ln_1p() / x.tan().powi(2) };
    let at_edge = bend((FRAC_PI_2 - edge) / 2.0);
    let radius = move |zeta: f64| match zeta < PI {
        true => -2.0 * (bend(zeta / 2.0) + at_edge) * (zeta / 2.0).tan(),
        false => f64::NAN,
    };
    let zeta = move |goal| root(|zeta| radius(zeta) - goal, [0.0, PI - 1e-6]);
    (edge > -FRAC_PI_2).then(|| radial(radius, zeta))
}

/// A radius that is a polynomial in `zeta`, as far as that rises.
pub fn polynomial(coefficients: Vec<f64>) -> Option<Transform> {
    let at = |coefficients: &[f64], x: f64| coefficients.iter().rfold(0.0, |sum, c| sum * x + c);
    let slopes: Vec<f64> =
        coefficients.iter().zip(0..).skip(1).map(|(c, m)| c * f64::from(m)).collect();
    slopes.first().filter(|&&slope| slope > 0.0)?;
    let falling =
        (1..=180).map(|degrees| f64::from(degrees).to_radians()).find(|&x| at(&slopes, x) <= 0.0);
    let end = falling.map_or(PI, |falling| root(|x| -at(&slopes, x), [0.0, falling]));
    let copy = coefficients.clone();
    Some(radial(
        move |zeta| if zeta <= end { at(&copy, zeta) } else { f64::NAN },
        move |goal| root(|zeta| at(&coefficients, zeta) - goal, [0.0, end]),
    ))
}

/// Seen from `mu` radii beyond the centre, on a plane that is tilted by `gamma`.
pub fn perspective(mu: f64, gamma: f64) -> Option<Transform> {
    let (sin, cos) = gamma.sin_cos();
    let to_sky = move |x: f64, y: f64| {
        let [phi, _] = angles([-y * cos, x, 0.0]);
        let rho = x.hypot(y * cos) / (mu + 1.0 + y * sin);
        let (psi, omega) = (1f64.atan2(rho), asin(rho * mu / rho.hypot(1.0)));
        let [a, b] = [psi - omega, psi + omega + PI]
            .map(|theta| if theta > FRAC_PI_2 + SLACK { theta - TAU } else { theta });
        [phi, a.max(b)]
    };
    let to_plane = move |phi, theta| {
        let [l, m, n] = unit_vector(phi, theta);
        let scale = (mu + 1.0) / (mu + n + l * sin / cos);
        let is_hidden = mu.abs() > 1.0 && n < -1.0 / mu;
        if is_hidden || scale < 0.0 { NOWHERE } else { [scale * m, -scale * l / cos] }
    };
    (mu != -1.0 && cos.abs() > SLACK).then(|| formulas(to_sky, to_plane))
}

/// Where the ray from (x, y) that moves by `slant` for each unit of depth first meets the sphere.
fn first_meeting(x: f64, y: f64, slant: [f64; 2]) -> [f64; 2] {
    let a = 1.0 + slant[0] * slant[0] + slant[1] * slant[1];
    let (b, c) = (1.0 + slant[0] * x + slant[1] * y, x * x + y * y);
    let depth = c / (b + (b * b - a * c).sqrt());
    angles([slant[1] * depth - y, x - slant[0] * depth, 1.0 - depth])
}

/// Whether such a ray meets the sphere here first.
fn faces([l, m, n]: [f64; 3], slant: [f64; 2]) -> bool {
    n + slant[0] * m - slant[1] * l >= -SLACK
}

pub fn orthographic(xi: f64, eta: f64) -> Transform {
    let to_plane = move |phi, theta| {
        let vector @ [l, m, n] = unit_vector(phi, theta);
        if faces(vector, [xi, eta]) { [m + xi * (1.0 - n), eta * (1.0 - n) - l] } else { NOWHERE }
    };
    formulas(move |x, y| first_meeting(x, y, [xi, eta]), to_plane)
}

/// Seen from `mu` radii beyond the centre, opposite the point (`phi`, `theta`).
pub fn slant_perspective(mu: f64, phi: f64, theta: f64) -> Option<Transform> {
    let [l, m, n] = unit_vector(phi, theta);
    let eye = [-mu * m, mu * l, mu * n + 1.0];
    let slant = move |x: f64, y: f64| [(x - eye[0]) / eye[2], (y - eye[1]) / eye[2]];
    let to_plane = move |phi, theta| {
        let vector @ [l, m, n] = unit_vector(phi, theta);
        let (depth, rest) = (1.0 - n, eye[2] - (1.0 - n));
        let (x, y) = ((eye[2] * m - eye[0] * depth) / rest, -(eye[2] * l + eye[1] * depth) / rest);
        if rest / eye[2] > 0.0 && faces(vector, slant(x, y)) { [x, y] } else { NOWHERE }
    };
    (eye[2] != 0.0).then(|| formulas(move |x, y| first_meeting(x, y, slant(x, y)), to_plane))
}
