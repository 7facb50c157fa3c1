//! Cylindrical and pseudocylindrical projections, and Hammer-Aitoff.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};

use super::{NOWHERE, SLACK, asin, formulas, ratio, root};
use crate::wcs::Transform;

/// Seen from `mu` radii beyond the axis, on a cylinder of radius `lambda`.
pub fn perspective(mu: f64, lambda: f64) -> Option<Transform> {
    let to_sky = move |x: f64, y: f64| {
        let eta = y / (mu + lambda);
        [x / lambda, eta.atan() + asin(eta * mu / eta.hypot(1.0))]
    };
    let to_plane = move |phi: f64, theta: f64| {
        [lambda * phi, (mu + lambda) * theta.sin() / (mu + theta.cos())]
    };
    (lambda != 0.0 && mu != -lambda).then(|| formulas(to_sky, to_plane))
}

pub fn equal_area(lambda: f64) -> Option<Transform> {
    (lambda > 0.0 && lambda <= 1.0).then(|| {
        formulas(move |x, y| [x, asin(lambda * y)], move |phi, theta| [phi, theta.sin() / lambda])
    })
}

pub fn mercator() -> Transform {
    let to_plane = |phi, theta: f64| {
        if theta.abs() < FRAC_PI_2 { [phi, theta.tan().asinh()] } else { NOWHERE }
    };
    formulas(|x, y| [x, y.sinh().atan()], to_plane)
}

pub fn sanson_flamsteed() -> Transform {
    formulas(|x, y| [ratio(x, y.cos()), y], |phi, theta| [phi * theta.cos(), theta])
}

pub fn parabolic() -> Transform {
    let width = |sine: f64| 1.0 - 4.0 * sine * sine;
    let to_plane = move |phi: f64, theta: f64| {
        let sine = (theta / 3.0).sin();
        [phi * width(sine), PI * sine]
    };
    formulas(move |x, y| [ratio(x, width(y / PI)), 3.0 * asin(y / PI)], to_plane)
}

pub fn mollweide() -> Transform {
    let sine_of_theta = |gamma: f64| (2.0 * gamma + (2.0 * gamma).sin()) / PI;
    let width = |gamma: f64| SQRT_2 / FRAC_PI_2 * gamma.cos();
    let to_sky = move |x, y: f64| {
        let gamma = asin(y / SQRT_2);
        [ratio(x, width(gamma)), asin(sine_of_theta(gamma))]
    };
    formulas(to_sky, move |phi, theta| {
        let goal = theta.sin().abs();
        let gamma = root(|gamma| sine_of_theta(gamma) - goal, [0.0, FRAC_PI_2]).copysign(theta);
        [phi * width(gamma), SQRT_2 * gamma.sin()]
    })
}

pub fn hammer_aitoff() -> Transform {
    let to_sky = |x: f64, y: f64| {
        let square = 1.0 - x * x / 16.0 - y * y / 4.0;
        if square < 0.5 - SLACK {
            return NOWHERE;
        }
        let z = square.sqrt();
        [2.0 * (z * x / 2.0).atan2((2.0 * square - 1.0).max(0.0)), asin(y * z)]
    };
    formulas(to_sky, |phi, theta| {
        let ((sin, cos), (height, radius)) = ((phi / 2.0).sin_cos(), theta.sin_cos());
        let gamma = (2.0 / (1.0 + radius * cos)).sqrt();
        [2.0 * gamma * radius * sin, gamma * height]
    })
}
