//! Projections onto the six faces of a cube, laid out as a T on its side.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4, PI};

use super::{NOWHERE, SLACK, angles, formulas, unit_vector};
use crate::wcs::Transform;

/// A face's middle on the plane, in half faces; and its right, up and outward directions.
const FACES: [([f64; 2], [[f64; 3]; 3]); 6] = [
    ([0.0, 2.0], [[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]),
    ([0.0, 0.0], [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]),
    ([2.0, 0.0], [[-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]),
    ([4.0, 0.0], [[0.0, -1.0, 0.0], [0.0, 0.0, 1.0], [-1.0, 0.0, 0.0]]),
    ([6.0, 0.0], [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]]),
    ([0.0, -2.0], [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]]),
];

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The projection of two formulas between a face's square, from -1 to 1, and its own directions.
fn cube(lift: fn(f64, f64) -> [f64; 3], flatten: fn([f64; 3]) -> [f64; 2]) -> Transform {
    let to_sky = move |x: f64, y: f64| {
        let (x, y) = (x / FRAC_PI_4, y / FRAC_PI_4);
        // The faces of the equator are repeated to the left.
        let x = if (-7.0..-1.0 - SLACK).contains(&x) { x + 8.0 } else { x };
        let holds = |[a, b]: [f64; 2]| (x - a).abs().max((y - b).abs()) <= 1.0 + SLACK;
        let Some((middle, axes)) = FACES.iter().find(|face| holds(face.0)) else { return NOWHERE };
        let own = lift(x - middle[0], y - middle[1]);
        angles([0, 1, 2].map(|axis| dot(own, axes.map(|direction| direction[axis]))))
    };
    formulas(to_sky, move |phi, theta| {
        let vector = unit_vector(phi, theta);
        let height = |face: usize| dot(FACES[face].1[2], vector);
        let nearest = (1..6)
            .fold(0, |best, face| if height(face) > height(best) + 1e-15 { face } else { best });
        let (middle, axes) = FACES[nearest];
        let [x, y] = flatten(axes.map(|direction| dot(direction, vector)));
        [(middle[0] + x) * FRAC_PI_4, (middle[1] + y) * FRAC_PI_4]
    })
}

pub fn tangential() -> Transform {
    cube(|x, y| [x, y, 1.0], |[xi, eta, zeta]| [xi / zeta, eta / zeta])
}

/// COBE's two fits, which are each other's inverse only to some 20 arcseconds.
pub fn cobe() -> Transform {
    fn lift(x: f64, y: f64) -> f64 {
        const P: [&[f64]; 7] = [
            &[
                -0.27292696,
                -0.07629969,
                -0.22797056,
                0.54852384,
                -0.62930065,
                0.25795794,
                0.02584375,
            ],
            &[-0.02819452, -0.01471565, 0.48051509, -1.74114454, 1.71547508, -0.53022337],
            &[0.27058160, -0.56800938, 0.30803317, 0.98938102, -0.83180469],
            &[-0.60441560, 1.50880086, -0.93678576, 0.08693841],
            &[0.93412077, -1.41601920, 0.33887446],
            &[-0.63915306, 0.52032238],
            &[0.14381585],
        ];
        x + x * (1.0 - x * x) * even_series(&P, x, y)
    }
    fn flatten(chi: f64, psi: f64) -> f64 {
        const GAMMA_STAR: f64 = 1.37484847732;
        const M: f64 = 0.004869491981;
        const GAMMA: f64 = -0.13161671474;
        const OMEGA: f64 = -0.159596235474;
        const C: [&[f64]; 3] = [
            &[0.141189631152, 0.0809701286525, -0.178251207466],
            &[-0.281528535557, 0.15384112876],
            &[0.106959469314],
        ];
        const D: [&[f64]; 1] = [&[0.0759196200467, -0.0217762490699]];
        let (cube, rest) = (chi.powi(3), 1.0 - chi * chi);
        let across =
            GAMMA + (M - GAMMA) * chi * chi + (1.0 - psi * psi) * even_series(&C, chi, psi);
        chi * GAMMA_STAR
            + cube * (1.0 - GAMMA_STAR)
            + chi * psi * psi * rest * across
            + cube * rest * (OMEGA - rest * even_series(&D, chi, psi))
    }
    cube(
        |x, y| [lift(x, y), lift(y, x), 1.0],
        |[xi, eta, zeta]| [flatten(xi / zeta, eta / zeta), flatten(eta / zeta, xi / zeta)],
    )
}

/// The sum of `rows[j][i] x^2i y^2j`.
fn even_series(rows: &[&[f64]], x: f64, y: f64) -> f64 {
    let along = |row: &[f64]| row.iter().rfold(0.0, |sum, c| sum * x * x + c);
    rows.iter().rfold(0.0, |sum, row| sum * y * y + along(row))
}

/// The exactly equal-area cube. Its formulas are for the quarters left and right of the middle.
pub fn quadrilateralized() -> Transform {
    const TWELFTH: f64 = PI / 12.0;
    /// How far the face's edge is below its middle, along the slope `omega`.
    fn edge_depth(omega: f64) -> f64 {
        1.0 - 1.0 / (2.0 + omega * omega).sqrt()
    }
    fn lift(u: f64, v: f64) -> [f64; 3] {
        if v.abs() > u.abs() {
            let [eta, xi, zeta] = lift(v, u);
            return [xi, eta, zeta];
        }
        let (sin, cos) = if u == 0.0 { 0.0 } else { TWELFTH * v / u }.sin_cos();
        let omega = sin / (cos - FRAC_1_SQRT_2);
        let depth = u * u * edge_depth(omega);
        let xi = (depth * (2.0 - depth) / (1.0 + omega * omega)).sqrt().copysign(u);
        [xi, xi * omega, 1.0 - depth]
    }
    fn flatten([xi, eta, zeta]: [f64; 3]) -> [f64; 2] {
        if eta.abs() > xi.abs() {
            let [v, u] = flatten([eta, xi, zeta]);
            return [u, v];
        }
        let omega = if xi == 0.0 { 0.0 } else { eta / xi };
        let depth = (xi * xi + eta * eta) / (1.0 + zeta);
        let u = (depth / edge_depth(omega)).sqrt().copysign(xi);
        [u, u / TWELFTH * (omega.atan() - (omega * FRAC_1_SQRT_2 / omega.hypot(1.0)).asin())]
    }
    cube(lift, flatten)
}
