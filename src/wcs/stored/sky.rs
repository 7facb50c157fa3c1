//! Projections and rotations of the sky.

use super::{Reader, TRANSFORM, unversioned};
use crate::Result;
use crate::schema::{invalid, optional, required};
use crate::tree::NodeId;
use crate::wcs::transforms::Rotation;
use crate::wcs::{Projection, Transform, Unit};

/// A projection's tag, its FITS code, and its parameters from `PVi_1` on, with astropy's defaults.
type Known = (&'static str, &'static str, &'static [(&'static str, f64)]);

const CONE: &[(&str, f64)] = &[("sigma", 90.0), ("delta", 0.0)];
const PROJECTIONS: [Known; 27] = [
    ("gnomonic", "TAN", &[]),
    ("zenithal_perspective", "AZP", &[("mu", 0.0), ("gamma", 0.0)]),
    ("slant_zenithal_perspective", "SZP", &[("mu", 0.0), ("phi0", 0.0), ("theta0", 90.0)]),
    ("stereographic", "STG", &[]),
    ("slant_orthographic", "SIN", &[("xi", 0.0), ("eta", 0.0)]),
    ("zenithal_equidistant", "ARC", &[]),
    ("zenithal_equal_area", "ZEA", &[]),
    ("airy", "AIR", &[("theta_b", 90.0)]),
    ("cylindrical_perspective", "CYP", &[("mu", 1.0), ("lambda", 1.0)]),
    ("cylindrical_equal_area", "CEA", &[("lambda", 1.0)]),
    ("plate_carree", "CAR", &[]),
    ("mercator", "MER", &[]),
    ("sanson_flamsteed", "SFL", &[]),
    ("parabolic", "PAR", &[]),
    ("molleweide", "MOL", &[]),
    ("hammer_aitoff", "AIT", &[]),
    ("conic_perspective", "COP", CONE),
    ("conic_equal_area", "COE", CONE),
    ("conic_equidistant", "COD", CONE),
    ("conic_orthomorphic", "COO", CONE),
    ("bonne_equal_area", "BON", &[("theta1", 0.0)]),
    ("polyconic", "PCO", &[]),
    ("tangential_spherical_cube", "TSC", &[]),
    ("cobe_quad_spherical_cube", "CSC", &[]),
    ("quad_spherical_cube", "QSC", &[]),
    ("healpix", "HPX", &[("H", 4.0), ("X", 3.0)]),
    ("healpix_polar", "XPH", &[]),
];

pub fn degree() -> Option<Unit> {
    Some(Unit::parse("deg"))
}

impl Reader<'_> {
    pub(super) fn sky_rotation(&mut self, node: NodeId) -> Result<Transform> {
        let [phi, theta, psi] = ["phi", "theta", "psi"].map(|key| self.number(node, key, degree()));
        let (phi, theta, psi) = (phi?, theta?, psi?);
        let mut to_sky = Transform::native_to_celestial(phi, theta, psi);
        // It is DKIST's files that have units here.
        if self.has_units {
            to_sky = to_sky.with_inverse(&Transform::celestial_to_native_in_steps(phi, theta, psi));
        }
        match self.word(node, "direction", "native2celestial")? {
            "native2celestial" => Ok(to_sky),
            "celestial2native" => to_sky.inverse(),
            axes => Ok(self.rotation(node, axes, &[phi, theta, psi])?.of_angles(0.0)),
        }
    }

    pub(super) fn rotation(&self, node: NodeId, axes: &str, degrees: &[f64]) -> Result<Rotation> {
        let numbers: Option<Vec<usize>> = axes.chars().map(|axis| "xyz".find(axis)).collect();
        let wrong =
            || invalid(self.tree, node, format_args!("{axes:?} is not an axis for each angle"));
        let numbers = numbers.filter(|numbers| numbers.len() == degrees.len()).ok_or_else(wrong)?;
        Ok(Rotation::sequence(numbers.into_iter().zip(degrees.iter().copied())))
    }

    /// The transform in its stored direction, and its native latitude unless it is zenithal.
    pub(super) fn projection(&mut self, node: NodeId) -> Result<Option<(Transform, Option<f64>)>> {
        let name = unversioned(self.tree, node).strip_prefix(TRANSFORM);
        let Some(index) = PROJECTIONS.iter().position(|known| Some(known.0) == name) else {
            return Ok(None);
        };
        let (_, code, keys) = PROJECTIONS[index];
        let mut parameters = vec![None];
        for &(key, default) in keys {
            // The schemas say `lambda`, and astropy writes `lam`.
            let short = if key == "lambda" { "lam" } else { key };
            let key = [short, key].into_iter().find(|key| optional(self.tree, node, key).is_some());
            let stored = key.map(|key| self.quantity(node, key)).transpose()?;
            let in_degrees = |(value, unit): (f64, Option<Unit>)| {
                value
                    * unit
                        .zip(degree())
                        .and_then(|(own, degree)| own.factor_to(degree))
                        .unwrap_or(1.0)
            };
            parameters.push(Some(stored.map_or(default, in_degrees)));
        }
        let projection = self.at(node, Projection::new(code, &parameters))?;
        let to_sky = match code {
            // Unlike a FITS header's, astropy's does not end at the edge of the sky.
            "CAR" => Transform::shift(&[0.0; 2]).converting("a projection", "deg", "deg"),
            _ => projection.to_sky(),
        };
        let transform = match self.word(node, "direction", "pix2sky")? {
            "pix2sky" => to_sky,
            "sky2pix" => to_sky.inverse()?,
            other => return Err(self.unsupported(node, format_args!("the direction {other:?}"))),
        };
        let is_zenithal =
            matches!(code, "TAN" | "AZP" | "SZP" | "STG" | "SIN" | "ARC" | "ZEA" | "AIR");
        Ok(Some((transform, (!is_zenithal).then(|| projection.theta0()))))
    }

    pub(super) fn imaging(&mut self, node: NodeId) -> Result<Transform> {
        let inner = required(self.tree, node, "projection")?;
        let Some((projection, theta0)) = self.projection(inner)? else {
            let tag = self.tree.tag(inner).unwrap_or_default().escape_debug();
            return Err(self.unsupported(inner, format_args!("the projection {tag}")));
        };
        let [longitude, latitude] = self.fixed(node, "crval", degree())?;
        let [a, b, c, d] = self.fixed(node, "pc", None)?;
        let pole = if theta0.is_some_and(|theta0| latitude >= theta0) { 0.0 } else { 180.0 };
        Transform::shift(&self.fixed::<2>(node, "crpix", None)?.map(|x| -x))
            .then(&Transform::affine(vec![vec![a, b], vec![c, d]], vec![0.0; 2], false))?
            .then(&Transform::scale(&self.fixed::<2>(node, "cdelt", None)?))?
            .then(&projection)?
            .then(&Transform::native_to_celestial(longitude, latitude, pole))
    }
}
