//! The polynomial distortions: SIP of pixels, and TPV of the plane of projection.

use super::keywords::Keywords;
use crate::Result;
use crate::wcs::Transform;

/// TPV has terms up to this degree.
const TPV_DEGREE: usize = 7;
/// Keywords that start so belong to conventions that are not supported.
const OTHERS: [(&str, &str); 7] = [
    ("CPDIS", "a distortion of pixels"),
    ("CQDIS", "a distortion of intermediate coordinates"),
    ("D2IMDIS", "a table of detector distortion"),
    ("AXISCORR", "a table of detector distortion"),
    ("AMDX", "a plate solution"),
    ("PLTRAH", "a plate solution"),
    ("QV1_", "SCAMP's distortion of any projection"),
];

/// Fails if the header has a distortion that would be left out.
pub(super) fn refuse_others(keywords: &Keywords) -> Result<()> {
    for name in keywords.names() {
        if let Some((_, what)) = OTHERS.iter().find(|(start, _)| name.starts_with(start)) {
            return Err(keywords.refusal(format_args!("{name} is {what}, which is not supported")));
        }
    }
    Ok(())
}

/// The distortion of offsets from the reference pixel, if the header has one. `AP_p_q` and `BP_p_q`
/// are only an approximate inverse, and are not used.
pub(super) fn sip(keywords: &Keywords) -> Result<Option<Transform>> {
    let orders = match (keywords.number("A_ORDER")?, keywords.number("B_ORDER")?) {
        (None, None) => return Ok(None),
        (Some(a), Some(b)) => [a, b],
        _ => return Err(keywords.refusal("SIP needs both A_ORDER and B_ORDER")),
    };
    let polynomial = |stem, order: f64, own: (usize, usize)| -> Result<_> {
        let terms = keywords.pairs(stem)?.into_iter().filter(|it| (it.0 + it.1) as f64 <= order);
        Ok(Transform::polynomial(&table(terms.chain([(own.0, own.1, 1.0)]))))
    };
    let both =
        polynomial("A_", orders[0], (1, 0))?.beside(&polynomial("B_", orders[1], (0, 1))?)?;
    Transform::remap(2, &[0, 1, 0, 1]).then(&both)?.solved([0.0, 0.0]).map(Some)
}

/// The distortion whose terms are the `PVi_m` of the longitude and of the latitude.
pub(super) fn tpv(
    keywords: &Keywords,
    of_longitude: &[Option<f64>],
    of_latitude: &[Option<f64>],
) -> Result<Transform> {
    let (first, second) = (tpv_axis(keywords, of_longitude)?, tpv_axis(keywords, of_latitude)?);
    Transform::remap(2, &[0, 1, 1, 0]).then(&first.beside(&second)?)?.solved([0.0, 0.0])
}

/// From an axis's own coordinate and the other's to its corrected one.
fn tpv_axis(keywords: &Keywords, given: &[Option<f64>]) -> Result<Transform> {
    let identity = [None, Some(1.0)];
    let mut values =
        if given.is_empty() { &identity } else { given }.iter().map(|it| it.unwrap_or(0.0));
    let (mut terms, mut radial) = (Vec::new(), Vec::new());
    for degree in 0..=TPV_DEGREE {
        terms.extend((0..=degree).zip(&mut values).map(|(j, value)| (degree - j, j, value)));
        if degree % 2 == 1 {
            radial
                .extend(values.next().filter(|&it| it != 0.0).map(|value| (degree as i32, value)));
        }
    }
    if values.next().is_some() {
        return Err(keywords.refusal("TPV has no terms past PVi_39"));
    }
    if radial.is_empty() {
        return Ok(Transform::polynomial(&table(terms)));
    }
    Ok(Transform::pointwise(2, 1, move |point: &[f64], out: &mut [f64]| {
        let (x, y) = (point[0], point[1]);
        let plain = terms.iter().map(|&(i, j, value)| value * x.powi(i as i32) * y.powi(j as i32));
        out[0] = plain.chain(radial.iter().map(|&(n, value)| value * x.hypot(y).powi(n))).sum();
    }))
}

/// The coefficients by the powers of both inputs.
fn table(terms: impl IntoIterator<Item = (usize, usize, f64)>) -> Vec<Vec<f64>> {
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for (i, j, value) in terms {
        rows.resize(rows.len().max(i + 1), Vec::new());
        let row = &mut rows[i];
        row.resize(row.len().max(j + 1), 0.0);
        row[j] += value;
    }
    rows
}
