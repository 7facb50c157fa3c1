//! `core/complex`: a complex number as text, such as `(1-2.5j)`.

use crate::ndarray::Value;
use crate::tree::{NodeId, Scalar, Tree};

const TAG: &str = "tag:stsci.edu:asdf/core/complex-1.0.0";

/// Reads a real part, an imaginary part or their sum, with or without parentheses.
pub fn parse(text: &str) -> Option<[f64; 2]> {
    let text = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text);
    let Some(sum) = text.strip_suffix(['j', 'J', 'i', 'I']) else {
        return Some([text.parse().ok()?, 0.0]);
    };
    let starts_term = |&at: &usize| at > 0 && !sum[..at].ends_with(['e', 'E']);
    match sum.rmatch_indices(['+', '-']).map(|(at, _)| at).find(starts_term) {
        Some(at) => Some([sum[..at].parse().ok()?, sum[at..].parse().ok()?]),
        None => Some([0.0, sum.parse().ok()?]),
    }
}

/// Makes a tagged node.
pub fn write(tree: &mut Tree, parts: [f64; 2]) -> NodeId {
    let node = tree.add_scalar(Scalar::Str(&Value::Complex(parts).to_string()));
    tree.set_tag(node, Some(TAG));
    node
}

#[test]
fn reads_the_spellings_of_the_standard() {
    let inf = f64::INFINITY;
    for (text, value) in [
        ("1-1j", [1.0, -1.0]),
        ("1J", [0.0, 1.0]),
        ("-1", [-1.0, 0.0]),
        ("(1e-07-2.5e+20j)", [1e-7, -2.5e20]),
        ("-2.5E-3i", [0.0, -0.0025]),
        ("(inf-INFI)", [inf, -inf]),
    ] {
        assert_eq!(parse(text), Some(value), "{text}");
    }
    assert_eq!(parse("1+2"), None);
}
