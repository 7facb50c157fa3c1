//! Units, which stay text. Their tag says in which syntax.

use crate::Result;
use crate::schema::{required, text};
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// The standard's tag, for the syntax of VOUnits.
const STANDARD_TAG: &str = "tag:stsci.edu:asdf/unit/unit-1.0.0";
/// The tag for anything else that astropy reads, such as `electron / s`.
const ASTROPY_TAG: &str = "tag:astropy.org:astropy/units/unit-1.0.0";

/// The symbols of VOUnits that astropy's own syntax gives the same meaning, with or without
/// [`PREFIXES`].
const PREFIXED: &str = "m g s A K mol rad sr Hz N Pa J W C V T eV Jy pc yr erg";
const PLAIN: &str = "deg arcmin arcsec mas d h min AU Angstrom mag pix pixel ct count ph photon adu \
                     beam solMass solRad solLum";
const PREFIXES: [char; 8] = ['p', 'n', 'u', 'm', 'c', 'k', 'M', 'G'];

pub(super) fn read(tree: &Tree, node: NodeId) -> Result<String> {
    // astropy writes a magnitude as a mapping, with the unit of its zero point.
    if tree.kind(node) == Kind::Mapping {
        return Ok(format!("mag({})", text(tree, required(tree, node, "unit")?)?));
    }
    text(tree, node).map(String::from)
}

/// Makes a node with the standard's tag if that is sure to be right. Under it, astropy would take
/// `Jy / beam` or `electron` for a unit that it does not know.
pub(super) fn write(tree: &mut Tree, unit: &str) -> NodeId {
    let node = tree.add_scalar(Scalar::Str(unit));
    tree.set_tag(node, Some(if is_standard(unit) { STANDARD_TAG } else { ASTROPY_TAG }));
    node
}

/// Whether it is a product of whole powers of known symbols, divided by at most one more.
fn is_standard(unit: &str) -> bool {
    let is_among = |symbols: &str, symbol: &str| symbols.split(' ').any(|known| known == symbol);
    let is_factor = |factor: &str| {
        let (symbol, power) = factor.split_once("**").unwrap_or((factor, "1"));
        let is_known = is_among(PLAIN, symbol)
            || is_among(PREFIXED, symbol)
            || symbol.strip_prefix(PREFIXES).is_some_and(|rest| is_among(PREFIXED, rest));
        is_known && power.parse::<i8>().is_ok()
    };
    let (product, divisor) = unit.split_once('/').unzip();
    unit.is_empty() || product.unwrap_or(unit).split('.').chain(divisor).all(is_factor)
}
