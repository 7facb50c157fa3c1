//! Transforms that hold no others.

use super::sky::degree;
use super::{GWCS, Reader, TRANSFORM, unversioned};
use crate::Result;
use crate::schema::{self, invalid, optional, required};
use crate::tree::NodeId;
use crate::wcs::transforms::{Parameters, Wave, Zemax};
use crate::wcs::{MAX_AXES, Transform, Unit};

fn reciprocal(unit: Option<Unit>) -> Option<Unit> {
    unit.map(|unit| Unit::ONE / unit)
}

/// The unit of `above` over `below`, if either has one.
fn quotient(above: Option<Unit>, below: Option<Unit>) -> Option<Unit> {
    above.or(below).map(|_| above.unwrap_or(Unit::ONE) / below.unwrap_or(Unit::ONE))
}

impl Reader<'_> {
    #[inline(never)]
    pub(super) fn leaf(&mut self, node: NodeId) -> Result<Transform> {
        self.has_units = false;
        let tag = unversioned(self.tree, node);
        let transform = match (tag.strip_prefix(TRANSFORM), tag.strip_prefix(GWCS)) {
            (Some(name), _) => self.standard(name, node)?,
            (_, Some(name)) => self.of_gwcs(name, node)?,
            _ if tag == "tag:astropy.org:astropy/transform/units_mapping" => {
                Some(self.units_mapping(node)?)
            }
            _ => None,
        };
        let transform = transform.ok_or_else(|| match self.tree.tag(node) {
            Some(tag) => {
                self.unsupported(node, format_args!("the transform {}", tag.escape_debug()))
            }
            None => invalid(self.tree, node, "expected a transform"),
        })?;
        Ok(if self.has_units {
            transform.with_parameters(Parameters::Quantities)
        } else {
            transform
        })
    }

    /// A transform of asdf-transform-schemas.
    fn standard(&mut self, name: &str, node: NodeId) -> Result<Option<Transform>> {
        let place = &format!("a `{name}`");
        Ok(Some(match name {
            "identity" => Transform::identity(self.axes(node, "n_dims", 1)?),
            "remap_axes" => self.remap(node)?,
            "shift" => match self.quantity(node, "offset")? {
                (offset, None) => Transform::shift(&[offset]).keeping_units(),
                (offset, unit) => Transform::shift(&[offset]).in_units(place, unit, unit),
            },
            "scale" | "multiplyscale" => match self.quantity(node, "factor")? {
                (factor, None) => Transform::scale(&[factor]).keeping_units(),
                (factor, unit) if name == "scale" => {
                    Transform::scale(&[factor]).in_units(place, unit, unit)
                }
                (factor, Some(unit)) => Transform::scale(&[factor]).times_unit(unit),
            },
            "redshift_scale_factor" => {
                Transform::scale(&[1.0 + self.number(node, "z", None)?]).keeping_units()
            }
            "constant" => {
                let (value, unit) = self.quantity(node, "value")?;
                Transform::constant(self.axes(node, "dimensions", 1)?, value)
                    .in_units(place, None, unit)
            }
            "linear1d" => {
                let (slope, per) = self.quantity(node, "slope")?;
                let (intercept, unit) = self.quantity(node, "intercept")?;
                Transform::lines([[slope, intercept]]).in_units(place, quotient(unit, per), unit)
            }
            "planar2d" => {
                let (intercept, unit) = self.quantity(node, "intercept")?;
                let (x, per) = self.quantity(node, "slope_x")?;
                let slopes = vec![x, self.number(node, "slope_y", per)?];
                Transform::affine(vec![slopes], vec![intercept], false).in_units(
                    place,
                    quotient(unit, per),
                    unit,
                )
            }
            "affine" => {
                let (offsets, unit) = match optional(self.tree, node, "translation") {
                    Some(offsets) => self.numbers(offsets)?.exactly()?,
                    None => ([0.0; 2], None),
                };
                let ([a, b, c, d], own) = self.parameter(node, "matrix")?.to(unit)?.exactly()?;
                Transform::affine(vec![vec![a, b], vec![c, d]], offsets.into(), false).in_units(
                    place,
                    unit.or(own),
                    unit.or(own),
                )
            }
            "rotate2d" => {
                let (sin, cos) = self.number(node, "angle", degree())?.to_radians().sin_cos();
                Transform::affine(vec![vec![cos, -sin], vec![sin, cos]], vec![0.0; 2], false)
                    .keeping_units()
            }
            "rotate3d" => self.sky_rotation(node)?,
            "rotate_sequence_3d" => {
                let angles = self.parameter(node, "angles")?.to(degree())?.values;
                let rotation = self.rotation(node, self.word(node, "axes_order", "")?, &angles)?;
                match self.word(node, "rotation_type", "")? {
                    "cartesian" => rotation.of_vectors(),
                    "spherical" => rotation.of_angles(0.0),
                    other => {
                        return Err(
                            self.unsupported(node, format_args!("the rotation type {other:?}"))
                        );
                    }
                }
            }
            "polynomial" | "ortho_polynomial" => self.polynomial(node, name == "polynomial")?,
            "tabular" => self.table(node)?,
            "spline1d" => {
                let degree = schema::integer(self.tree, required(self.tree, node, "degree")?)?;
                let [knots, coefficients] =
                    ["knots", "coefficients"].map(|key| self.parameter(node, key));
                self.at(node, Transform::spline(knots?.values, coefficients?.values, degree))?
            }
            "math_functions" => {
                let name = self.word(node, "func_name", "")?;
                let unknown = || self.unsupported(node, format_args!("the function {name:?}"));
                Transform::function(name)?.ok_or_else(unknown)?
            }
            "sine1d" | "cosine1d" | "tangent1d" | "arcsine1d" | "arccosine1d" | "arctangent1d" => {
                let wave = match name.trim_start_matches("arc") {
                    "sine1d" => Wave::Sine,
                    "cosine1d" => Wave::Cosine,
                    _ => Wave::Tangent,
                };
                let (amplitude, unit) = self.quantity(node, "amplitude")?;
                let (frequency, per) = self.quantity(node, "frequency")?;
                let wave =
                    Transform::wave(wave, amplitude, frequency, self.number(node, "phase", None)?)
                        .in_units(place, reciprocal(per), unit);
                if name.starts_with("arc") { wave.inverse()? } else { wave }
            }
            "exponential1d" | "logarithmic1d" => {
                let ((a, out), (tau, unit)) =
                    (self.quantity(node, "amplitude")?, self.quantity(node, "tau")?);
                match name {
                    "exponential1d" => Transform::exponential(a, tau),
                    _ => Transform::exponential(tau, a).inverse()?,
                }
                .in_units(place, unit, out)
            }
            "power_law1d" => {
                let ((a, out), (x0, unit)) =
                    (self.quantity(node, "amplitude")?, self.quantity(node, "x_0")?);
                let alpha = self.number(node, "alpha", None)?;
                Transform::unary(move |x| a * (x / x0).powf(-alpha)).in_units(place, unit, out)
            }
            _ => return Ok(self.projection(node)?.map(|(transform, _)| transform)),
        }))
    }

    /// A transform of asdf-wcs-schemas.
    fn of_gwcs(&mut self, name: &str, node: NodeId) -> Result<Option<Transform>> {
        let place = &format!("a `{name}`");
        let micrometre = Some(Unit::parse("um"));
        let kind = self.word(node, "transform_type", self.word(node, "output", "")?)?;
        Ok(Some(match (name, kind) {
            ("spherical_cartesian", "spherical_to_cartesian" | "cartesian_to_spherical") => {
                let turn =
                    if self.word(node, "wrap_lon_at", "360")? == "180" { 0.0 } else { 360.0 };
                let transform = Transform::to_cartesian(turn);
                if kind == "spherical_to_cartesian" { transform } else { transform.inverse()? }
            }
            ("direction_cosines", "to_direction_cosines") => Transform::to_direction_cosines(),
            ("direction_cosines", "from_direction_cosines") => {
                Transform::to_direction_cosines().inverse()?
            }
            ("grating_equation", "wavelength" | "angle") => {
                let (density, per) = self.quantity(node, "groove_density")?;
                let grooves = density * self.number(node, "order", None)?;
                if kind == "wavelength" {
                    Transform::affine(vec![vec![1.0 / grooves; 2]], vec![0.0], false).in_units(
                        place,
                        None,
                        reciprocal(per),
                    )
                } else {
                    let wavelength = Transform::identity(1).in_units(place, reciprocal(per), None);
                    wavelength
                        .beside(&Transform::identity(2))?
                        .then(&Transform::grating_angles(grooves))?
                }
            }
            ("snell3d", _) => Transform::snell(),
            ("sellmeier_glass", _) => {
                let square = micrometre.map(|unit| unit * unit);
                Transform::sellmeier(
                    self.fixed(node, "B_coef", None)?,
                    self.fixed(node, "C_coef", square)?,
                )
                .in_units(place, micrometre, None)
            }
            ("sellmeier_zemax", _) => {
                let kelvin = Some(Unit::parse("K"));
                let [t, t0] =
                    ["temperature", "ref_temperature"].map(|key| self.number(node, key, kelvin));
                let [p, p0] =
                    ["pressure", "ref_pressure"].map(|key| self.number(node, key, Some(Unit::ONE)));
                let [b, c, d, e] =
                    ["B_coef", "C_coef", "D_coef", "E_coef"].map(|key| self.fixed(node, key, None));
                let temperatures = [t? - 273.15, t0? - 273.15];
                Transform::zemax(Zemax {
                    temperatures,
                    pressures: [p?, p0?],
                    coefficients: [b?, c?, d?, e?],
                })
                .in_units(place, micrometre, None)
            }
            ("fitswcs_imaging", _) => self.imaging(node)?,
            _ => return Ok(None),
        }))
    }

    fn remap(&mut self, node: NodeId) -> Result<Transform> {
        let sources = schema::items(self.tree, required(self.tree, node, "mapping")?)?;
        if !(1..=MAX_AXES).contains(&sources.len()) {
            return Err(
                self.unsupported(node, format_args!("a transform of {} axes", sources.len()))
            );
        }
        let sources = sources
            .iter()
            .map(|&source| schema::integer::<u16>(self.tree, source).map(usize::from));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let needed = sources.iter().max().map_or(0, |highest| highest + 1);
        match self.axes(node, "n_inputs", needed)? {
            inputs if inputs >= needed => Ok(Transform::remap(inputs, &sources)),
            inputs => Err(invalid(
                self.tree,
                node,
                format_args!("wrong arity: {needed} of {inputs} inputs are used"),
            )),
        }
    }

    /// astropy's transform that gives values other units without changing them.
    fn units_mapping(&mut self, node: NodeId) -> Result<Transform> {
        let tree = self.tree;
        let [inputs, outputs] = ["unit_inputs", "unit_outputs"]
            .map(|key| schema::items(tree, required(tree, node, key)?));
        let unit = |&axis: &NodeId| {
            optional(tree, axis, "unit").and_then(|unit| tree.text(unit)).map(Unit::parse)
        };
        let axis =
            |(from, to)| Transform::identity(1).in_units("a `units_mapping`", unit(from), unit(to));
        let mut axes = inputs?.iter().zip(outputs?).map(axis);
        let first = axes.next().ok_or_else(|| invalid(tree, node, "it has no axes"))?;
        self.has_units = true;
        self.at(node, axes.try_fold(first, |all, axis| all.beside(&axis)))
    }
}
