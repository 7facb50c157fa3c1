//! Transforms that hold no others.

use super::{GWCS, Reader, TRANSFORM, unversioned};
use crate::Result;
use crate::schema::{self, invalid, optional, required};
use crate::tree::{NodeId, Scalar};
use crate::wcs::transforms::{Beyond, Family, Parameters, Rotation, Table, Wave, Zemax};
use crate::wcs::{MAX_AXES, Projection, Transform, Unit};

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

fn degree() -> Option<Unit> {
    Some(Unit::parse("deg"))
}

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

    fn sky_rotation(&mut self, node: NodeId) -> Result<Transform> {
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

    fn rotation(&self, node: NodeId, axes: &str, degrees: &[f64]) -> Result<Rotation> {
        let numbers: Option<Vec<usize>> = axes.chars().map(|axis| "xyz".find(axis)).collect();
        let wrong =
            || invalid(self.tree, node, format_args!("{axes:?} is not an axis for each angle"));
        let numbers = numbers.filter(|numbers| numbers.len() == degrees.len()).ok_or_else(wrong)?;
        Ok(Rotation::sequence(numbers.into_iter().zip(degrees.iter().copied())))
    }

    fn polynomial(&mut self, node: NodeId, is_plain: bool) -> Result<Transform> {
        let coefficients = self.parameter(node, "coefficients")?;
        let row = match coefficients.shape[..] {
            [(1..)] if coefficients.unit.is_none() => None,
            [rows @ (1..), row @ (1..)]
                if coefficients.unit.is_none() && (rows == row || !is_plain) =>
            {
                Some(row)
            }
            _ => {
                return Err(invalid(
                    self.tree,
                    node,
                    "the coefficients have a unit or a wrong shape",
                ));
            }
        };
        let values = coefficients.values;
        let series = match (self.word(node, "polynomial_type", "")?, row) {
            (_, None) if is_plain => Transform::polynomial_of_one(values),
            // Terms above the degree do not count.
            (_, Some(row)) if is_plain => Transform::polynomial(
                &values
                    .chunks(row)
                    .enumerate()
                    .map(|(i, all)| all[..row - i].to_vec())
                    .collect::<Vec<_>>(),
            ),
            ("chebyshev", _) => Transform::orthogonal(Family::Chebyshev, values, row),
            ("legendre", _) => Transform::orthogonal(Family::Legendre, values, row),
            ("hermite", _) => Transform::orthogonal(Family::Hermite, values, row),
            (other, _) => {
                return Err(self.unsupported(node, format_args!("the polynomial type {other:?}")));
            }
        };
        let mut lines = Vec::new();
        for axis in 0..series.inputs() {
            let [domain, window] =
                ["domain", "window"].map(|key| self.interval(node, key, row.map(|_| axis)));
            // An orthogonal polynomial without a domain ignores its window.
            let (domain, window) =
                (domain?.or(is_plain.then_some([-1.0, 1.0])), window?.unwrap_or([-1.0, 1.0]));
            lines.push(domain.map_or([1.0, 0.0], |[low, high]| {
                [window[1] - window[0], window[0] * high - window[1] * low]
                    .map(|x| x / (high - low))
            }));
        }
        Transform::lines(lines).then(&series)
    }

    /// The interval at `key`, or the one for `axis` of those there.
    fn interval(
        &mut self,
        node: NodeId,
        key: &str,
        axis: Option<usize>,
    ) -> Result<Option<[f64; 2]>> {
        let tree = self.tree;
        let interval = optional(tree, node, key)
            .map(|all| axis.and_then(|axis| tree.items(all).get(axis).copied()).unwrap_or(all));
        let interval = interval.filter(|&interval| tree.scalar(interval) != Some(Scalar::Null));
        interval.map(|interval| Ok(self.numbers(interval)?.exactly()?.0)).transpose()
    }

    fn table(&mut self, node: NodeId) -> Result<Transform> {
        let tree = self.tree;
        let values = self.parameter(node, "lookup_table")?;
        let (mut grid, mut unit) = (Vec::new(), None);
        if let Some(points) = optional(tree, node, "points") {
            for &points in schema::items(tree, points)? {
                let points = self.numbers(points)?.to(unit)?;
                unit = unit.or(points.unit);
                grid.push(std::sync::Arc::<[f64]>::from(points.values));
            }
        } else {
            grid.extend(values.shape.iter().map(|&length| (0..length).map(|x| x as f64).collect()));
        }
        if !grid.iter().map(|points| points.len()).eq(values.shape.iter().copied()) {
            return Err(invalid(tree, node, "`points` do not fit `lookup_table`"));
        }
        let is_nearest = match self.word(node, "method", "linear")? {
            "linear" => false,
            "nearest" => true,
            other => return Err(self.unsupported(node, format_args!("the method {other:?}"))),
        };
        let is_strict = optional(tree, node, "bounds_error").and_then(|flag| tree.scalar(flag))
            != Some(Scalar::Bool(false));
        let beyond = match optional(tree, node, "fill_value") {
            _ if is_strict => Beyond::Fill(f64::NAN),
            Some(_) => Beyond::Fill(self.number(node, "fill_value", values.unit)?),
            None => Beyond::Extrapolate,
        };
        let table = Table { grid, values: values.values.into(), is_nearest, beyond };
        Ok(self.at(node, table.into_transform())?.in_units("a table's points", unit, values.unit))
    }

    /// The transform in its stored direction, and its native latitude unless it is zenithal.
    fn projection(&mut self, node: NodeId) -> Result<Option<(Transform, Option<f64>)>> {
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

    fn imaging(&mut self, node: NodeId) -> Result<Transform> {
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
