//! The WCS of a FITS header, as the same transforms that a stored gwcs compiles to.
//!
//! It gives what `astropy.wcs` does: pixels count from 0, angles are degrees and spectral axes SI.
//! `docs/fits-wcs.md` has the two TPV cases that differ.

mod axes;
mod celestial;
mod distortion;
mod keywords;

use axes::Stated;
use keywords::Keywords;

use super::{Axis, AxisKind, Frame, Transform, Wcs};
use crate::Result;
use crate::tree::{NodeId, Tree};

/// Which axes of a header must be right.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Needed {
    All,
    /// The others are taken as linear, whatever their algorithm.
    Celestial,
}

/// Compiles the primary description in a mapping of keywords.
pub(crate) fn compile(tree: &Tree, header: NodeId, needed: Needed) -> Result<Wcs> {
    let keywords = &Keywords::of(tree, header);
    distortion::refuse_others(keywords)?;
    let count = keywords.axes()?;
    let stated = (0..count).map(|axis| Stated::read(keywords, axis)).collect::<Result<Vec<_>>>()?;
    let sky = celestial_axes(keywords, &stated)?;

    let origin = (0..count).map(|axis| Ok(1.0 - keywords.of_axis("CRPIX", axis)?.unwrap_or(0.0)));
    let mut transform = Transform::shift(&origin.collect::<Result<Vec<_>>>()?);
    let is_tpv =
        |axes: [usize; 2]| celestial::is_polynomial(keywords, axes, &stated[axes[0]].algorithm);
    // Headers with both describe one distortion twice.
    if sky.map(is_tpv).transpose()? != Some(true)
        && let Some(sip) = distortion::sip(keywords)?
    {
        let rest = count.checked_sub(2).ok_or_else(|| keywords.refusal("SIP needs two axes"))?;
        transform = transform.then(&if rest > 0 {
            sip.beside(&Transform::identity(rest))?
        } else {
            sip
        })?;
    }
    let transform = transform.then(&Transform::matrix(&matrix(keywords, &stated, sky)?))?;
    let transform = transform.then(&to_world(keywords, &stated, sky, needed)?)?;

    let pixel = |axis: usize| Axis {
        name: ["x", "y", "z"].get(axis).map_or(format!("axis{}", axis + 1), |&name| name.into()),
        unit: "pixel".into(),
        ..Axis::default()
    };
    let pixels = Frame { name: "pixel".into(), axes: (0..count).map(pixel).collect() };
    let world =
        Frame { name: "world".into(), axes: stated.into_iter().map(|it| it.axis).collect() };
    let wcs = Wcs::new(vec![pixels, world], vec![transform])?;
    let length = |axis| keywords.of_axis("NAXIS", axis).ok().flatten().map(|length| length as u64);
    Ok(match (0..count).map(length).collect() {
        Some(shape) => wcs.with_pixel_shape(shape),
        None => wcs,
    })
}

/// The longitude and the latitude, if the header projects them.
fn celestial_axes(keywords: &Keywords, stated: &[Stated]) -> Result<Option<[usize; 2]>> {
    let projected = |kind| {
        let is_it =
            |&axis: &usize| stated[axis].axis.kind == kind && !stated[axis].algorithm.is_empty();
        (0..stated.len()).filter(is_it).collect::<Vec<_>>()
    };
    match (&projected(AxisKind::Longitude)[..], &projected(AxisKind::Latitude)[..]) {
        ([], []) => Ok(None),
        (&[first], &[second])
            if stated[first].algorithm == stated[second].algorithm
                && stated[first].axis.system == stated[second].axis.system =>
        {
            Ok(Some([first, second]))
        }
        _ => Err(keywords.refusal("its CTYPEn need one longitude and one latitude that match")),
    }
}

/// From offsets in pixels to offsets in each axis's unit.
fn matrix(
    keywords: &Keywords,
    stated: &[Stated],
    sky: Option<[usize; 2]>,
) -> Result<Vec<Vec<f64>>> {
    let count = stated.len();
    let (pc, cd) = (keywords.pairs("PC")?, keywords.pairs("CD")?);
    let is_cd = pc.is_empty() && !cd.is_empty();
    let step = |axis| Ok(keywords.of_axis("CDELT", axis)?.filter(|_| !is_cd).unwrap_or(1.0));
    let steps = (0..count).map(step).collect::<Result<Vec<_>>>()?;
    let mut rows = vec![vec![0.0; count]; count];
    (0..count).for_each(|axis| rows[axis][axis] = if is_cd { 0.0 } else { 1.0 });
    for &(i, j, value) in if is_cd { &cd } else { &pc }.iter().filter(|it| it.0 > 0 && it.1 > 0) {
        rows[i - 1][j - 1] = value;
    }
    if is_cd {
        // Writers leave out the terms of axes that they do not describe.
        let is_blank =
            |&axis: &usize| (0..count).all(|it| rows[axis][it] == 0.0 && rows[it][axis] == 0.0);
        for axis in (0..count).filter(is_blank).collect::<Vec<_>>() {
            rows[axis][axis] = 1.0;
        }
    } else if pc.is_empty() {
        let is = |kind| stated.iter().position(|it| it.axis.kind == kind);
        let plane = sky.or(is(AxisKind::Longitude).zip(is(AxisKind::Latitude)).map(Into::into));
        if let Some([i, j]) = plane
            && let Some(angle) = keywords.of_axis("CROTA", j)?
        {
            let (sin, cos) = angle.to_radians().sin_cos();
            let ratio = steps[j] * stated[j].factor / (steps[i] * stated[i].factor);
            (rows[i][i], rows[i][j], rows[j][i], rows[j][j]) =
                (cos, -sin * ratio, sin / ratio, cos);
        }
    }
    for (axis, row) in rows.iter_mut().enumerate() {
        row.iter_mut().for_each(|term| *term *= steps[axis] * stated[axis].factor);
    }
    Ok(rows)
}

/// From those offsets to world coordinates.
fn to_world(
    keywords: &Keywords,
    stated: &[Stated],
    sky: Option<[usize; 2]>,
    needed: Needed,
) -> Result<Transform> {
    let reference = |axis: usize| {
        keywords.of_axis("CRVAL", axis).map(|it| it.unwrap_or(0.0) * stated[axis].factor)
    };
    let (mut order, mut parts) = (Vec::new(), Vec::new());
    if let Some(axes @ [first, second]) = sky {
        let point = [reference(first)?, reference(second)?];
        parts.push(celestial::to_sky(keywords, axes, &stated[first].algorithm, point)?);
        order.extend(axes);
    }
    for axis in (0..stated.len()).filter(|axis| !sky.is_some_and(|sky| sky.contains(axis))) {
        order.push(axis);
        let name = format!("CTYPE{}", axis + 1);
        parts.push(match &*stated[axis].algorithm {
            algorithm if algorithm.is_empty() || needed == Needed::Celestial => {
                Transform::shift(&[reference(axis)?])
            }
            "LOG" if reference(axis)? != 0.0 => logarithmic(reference(axis)?),
            _ => {
                let cause = format_args!("{name} = '{}' is not supported", keywords.text(&name));
                return Err(keywords.refusal(cause));
            }
        });
    }
    let all = parts[1..].iter().try_fold(parts[0].clone(), |all, part| all.beside(part))?;
    let mut back = Vec::from_iter(0..order.len());
    back.sort_by_key(|&place| order[place]);
    Transform::remap(order.len(), &order).then(&all)?.then(&Transform::remap(order.len(), &back))
}

fn logarithmic(reference: f64) -> Transform {
    let each =
        |map: fn(f64) -> f64| Transform::unary(move |value| reference * map(value / reference));
    each(f64::exp).with_inverse(&each(f64::ln))
}
