//! HEALPix, after Calabretta and Roukema (2007), and its polar layout.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use super::{NOWHERE, asin, formulas, ratio, within};
use crate::wcs::Transform;

/// The numbers of facets in longitude and in latitude.
#[derive(Clone, Copy)]
struct Facets {
    h: f64,
    k: f64,
}

impl Facets {
    /// The middle of the polar facet at the longitude `x`.
    fn middle(self, x: f64, is_north: bool) -> f64 {
        let place = (x + PI) * self.h / TAU;
        let is_staggered = !is_north && self.k % 2.0 == 0.0;
        let middle = if is_staggered {
            (place + 0.5).floor()
        } else {
            place.floor().min(self.h - 1.0) + 0.5
        };
        middle * TAU / self.h - PI
    }

    fn to_sky(self, x: f64, y: f64) -> [f64; 2] {
        let Self { h, k } = self;
        let sigma = (k + 1.0) / 2.0 - y.abs() * h / PI;
        if sigma >= 1.0 {
            return [x, asin(y * h / (FRAC_PI_2 * k))];
        }
        let middle = self.middle(x, y > 0.0);
        let offset = within(x - middle, sigma * PI / h);
        let zeta = 2.0 * asin(sigma / (2.0 * k).sqrt());
        [middle + ratio(offset, sigma), (FRAC_PI_2 - zeta).copysign(y)]
    }

    fn to_plane(self, phi: f64, theta: f64) -> [f64; 2] {
        let Self { h, k } = self;
        let sigma = (2.0 * k).sqrt() * ((FRAC_PI_2 - theta.abs()) / 2.0).sin();
        if sigma >= 1.0 {
            return [phi, FRAC_PI_2 * k / h * theta.sin()];
        }
        let middle = self.middle(phi, theta > 0.0);
        [middle + (phi - middle) * sigma, (PI / h * ((k + 1.0) / 2.0 - sigma)).copysign(theta)]
    }
}

pub fn healpix(h: f64, k: f64) -> Option<Transform> {
    let facets = Facets { h, k };
    (h > 0.0 && k > 0.0).then(|| {
        formulas(move |x, y| facets.to_sky(x, y), move |phi, theta| facets.to_plane(phi, theta))
    })
}

/// The four columns of facets, turned so that they meet at the north pole.
pub fn butterfly() -> Transform {
    const FACETS: Facets = Facets { h: 4.0, k: 3.0 };
    let to_sky = |x: f64, y: f64| {
        if x == 0.0 && y == 0.0 {
            return [0.0, FRAC_PI_2];
        }
        let middle = FACETS.middle(x.atan2(-y), true);
        let (sin, cos) = middle.sin_cos();
        let across = within(x * cos + y * sin, FRAC_PI_4);
        if across.is_nan() {
            NOWHERE
        } else {
            FACETS.to_sky(middle + across, FRAC_PI_2 - x * sin + y * cos)
        }
    };
    formulas(to_sky, |phi, theta| {
        let phi = (phi + PI).rem_euclid(TAU) - PI;
        let ([x, y], middle) = (FACETS.to_plane(phi, theta), FACETS.middle(phi, true));
        let ((sin, cos), across, down) = (middle.sin_cos(), x - middle, FRAC_PI_2 - y);
        [down * sin + across * cos, across * sin - down * cos]
    })
}
