//! The sky projections of Calabretta and Greisen (2002), and HEALPix.
//!
//! The formulas are in radians, on the plane as well as on the native sphere, and give NaN where a
//! projection is not defined.

mod conic;
mod cube;
mod cylindrical;
mod healpix;
mod zenithal;

use std::f64::consts::{FRAC_PI_2, PI};

use super::Transform;
use crate::{ErrorKind, Result};

const NOWHERE: [f64; 2] = [f64::NAN; 2];
/// How far rounding may take a point over an edge.
const SLACK: f64 = 1e-13;

/// A projection with its parameters.
///
/// ```
/// use asdf::wcs::Projection;
///
/// let conic = Projection::new("COE", &[None, Some(45.0), Some(10.0)])?;
/// assert_eq!((conic.theta0(), conic.to_sky().outputs()), (45.0, 2));
/// # Ok::<(), asdf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Projection {
    theta0: f64,
    transform: Transform,
}

impl Projection {
    /// The projection with a FITS code such as `TAN`. `parameters[m]` is its `PVi_m`, if given.
    pub fn new(code: &str, parameters: &[Option<f64>]) -> Result<Self> {
        let given = |m: usize| parameters.get(m).copied().flatten();
        let number = |m, default| given(m).unwrap_or(default);
        let angle = |m, default| number(m, default).to_radians();
        let unusable = || {
            ErrorKind::Schema
                .because(format_args!("the parameters of the {code} projection are not valid"))
        };
        let (theta0, transform) = match code {
            "TAN" => (90.0, Some(zenithal::gnomonic())),
            "AZP" => (90.0, zenithal::perspective(number(1, 0.0), angle(2, 0.0))),
            "SZP" => {
                (90.0, zenithal::slant_perspective(number(1, 0.0), angle(2, 0.0), angle(3, 90.0)))
            }
            "SIN" => (90.0, Some(zenithal::orthographic(number(1, 0.0), number(2, 0.0)))),
            "STG" => (90.0, Some(zenithal::stereographic())),
            "ARC" => (90.0, Some(zenithal::equidistant())),
            "ZEA" => (90.0, Some(zenithal::equal_area())),
            "AIR" => (90.0, zenithal::airy(angle(1, 90.0))),
            "ZPN" => (
                90.0,
                zenithal::polynomial((0..parameters.len()).map(|m| number(m, 0.0)).collect()),
            ),
            "CYP" => (0.0, cylindrical::perspective(number(1, 1.0), number(2, 1.0))),
            "CEA" => (0.0, cylindrical::equal_area(number(1, 1.0))),
            "CAR" => (0.0, Some(formulas(|x, y| [x, y], |phi, theta| [phi, theta]))),
            "MER" => (0.0, Some(cylindrical::mercator())),
            "SFL" => (0.0, Some(cylindrical::sanson_flamsteed())),
            "PAR" => (0.0, Some(cylindrical::parabolic())),
            "MOL" => (0.0, Some(cylindrical::mollweide())),
            "AIT" => (0.0, Some(cylindrical::hammer_aitoff())),
            "COP" | "COE" | "COD" | "COO" => {
                let middle = given(1).filter(|&middle| middle != 0.0).ok_or_else(unusable)?;
                let make = match code {
                    "COP" => conic::perspective,
                    "COE" => conic::equal_area,
                    "COD" => conic::equidistant,
                    _ => conic::orthomorphic,
                };
                (middle, make(middle.to_radians(), angle(2, 0.0)))
            }
            "BON" => (0.0, given(1).map(|parallel| conic::bonne(parallel.to_radians()))),
            "PCO" => (0.0, Some(conic::polyconic())),
            "TSC" => (0.0, Some(cube::tangential())),
            "CSC" => (0.0, Some(cube::cobe())),
            "QSC" => (0.0, Some(cube::quadrilateralized())),
            "HPX" => (0.0, healpix::healpix(number(1, 4.0), number(2, 3.0))),
            "XPH" => (90.0, Some(healpix::butterfly())),
            _ => {
                let cause = format_args!("the projection {code:?} is not supported");
                return Err(ErrorKind::Schema.because(cause));
            }
        };
        let transform = transform.ok_or_else(unusable)?.converting("a projection", "deg", "deg");
        Ok(Self { theta0, transform })
    }

    /// The native latitude of the plane's origin.
    pub fn theta0(&self) -> f64 {
        self.theta0
    }

    /// From the plane to native longitude and latitude, with its inverse.
    pub fn to_sky(&self) -> Transform {
        self.transform.clone()
    }
}

/// The transform of a formula from (x, y) to (phi, theta) and one back.
fn formulas(
    to_sky: impl Fn(f64, f64) -> [f64; 2] + Send + Sync + 'static,
    to_plane: impl Fn(f64, f64) -> [f64; 2] + Send + Sync + 'static,
) -> Transform {
    let store = |[a, b]: [f64; 2], out: &mut [f64]| {
        let pair = if (a + b).is_finite() { [a, b] } else { NOWHERE };
        out.copy_from_slice(&pair.map(f64::to_degrees));
    };
    let forward = Transform::pointwise(2, 2, move |point, out| {
        let [phi, theta] = to_sky(point[0].to_radians(), point[1].to_radians());
        store([within(phi, PI), within(theta, FRAC_PI_2)], out);
    });
    forward.with_inverse(&Transform::pointwise(2, 2, move |point, out| {
        store(to_plane(point[0].to_radians(), point[1].to_radians()), out);
    }))
}

/// `value` if it is no further from zero than `limit` but for rounding, and else NaN.
fn within(value: f64, limit: f64) -> f64 {
    if value.abs() <= limit + SLACK { value.max(-limit).min(limit) } else { f64::NAN }
}

fn asin(sine: f64) -> f64 {
    within(sine, 1.0).asin()
}

/// A quotient that is 0 where all meridians meet.
fn ratio(above: f64, below: f64) -> f64 {
    if above.abs() < SLACK && below.abs() < SLACK { 0.0 } else { above / below }
}

fn unit_vector(phi: f64, theta: f64) -> [f64; 3] {
    let ((sin, cos), (height, radius)) = (phi.sin_cos(), theta.sin_cos());
    [radius * cos, radius * sin, height]
}

fn angles([l, m, n]: [f64; 3]) -> [f64; 2] {
    let radius = l.hypot(m);
    [if radius == 0.0 { 0.0 } else { m.atan2(l) }, n.atan2(radius)]
}

/// Where a rising function is zero in an interval, by the Illinois method; NaN if nowhere.
fn root(function: impl Fn(f64) -> f64, [mut a, mut b]: [f64; 2]) -> f64 {
    let (mut at_a, mut at_b) = (function(a), function(b));
    if !(at_a < 0.0 && at_b > 0.0) {
        let end = [(a, at_a), (b, at_b)].into_iter().find(|end| end.1.abs() <= SLACK);
        return end.map_or(f64::NAN, |end| end.0);
    }
    for _ in 0..200 {
        let next = (a * at_b - b * at_a) / (at_b - at_a);
        let at_next = function(next);
        if (at_next < 0.0) == (at_b < 0.0) {
            at_a /= 2.0;
        } else {
            (a, at_a) = (b, at_b);
        }
        (b, at_b) = (next, at_next);
        if at_b == 0.0 || (b - a).abs() <= 2.0 * f64::EPSILON * b.abs() {
            break;
        }
    }
    b
}
