//! Nodes on one line each, as YAML scalars.

use asdf::Scalar;
use asdf::ndarray::{Datatype, Form};
use asdf::schema::ndarray::describes_array;
use asdf::tree::{Kind, NodeId, Tree};

/// A scalar's value, or what kind of container the node is.
pub fn of_node(tree: &Tree, node: NodeId) -> String {
    match (tree.scalar(node), tree.text(node)) {
        (Some(Scalar::HugeInt(_)), Some(digits)) => digits.into(),
        (Some(scalar), _) => scalar.to_string(),
        _ if describes_array(tree, node) => "<array>".into(),
        _ if tree.kind(node) == Kind::Mapping => format!("<mapping of {}>", tree.len(node)),
        _ => format!("<list of {}>", tree.len(node)),
    }
}

/// An array's datatype and shape, such as `float32[4, 3]`.
pub fn of_form(form: &Form) -> String {
    Scalar::Str(&format!("{}{:?}", of_datatype(&form.datatype), form.shape)).to_string()
}

fn of_datatype(datatype: &Datatype) -> String {
    match datatype {
        Datatype::Number(number) => number.name().into(),
        Datatype::Ascii(length) => format!("ascii({length})"),
        Datatype::Ucs4(length) => format!("ucs4({length})"),
        Datatype::Record(fields) => {
            let fields = fields.iter().map(|field| {
                let name = field.name.as_deref().unwrap_or("_");
                let axes = if field.shape.is_empty() { "" } else { &format!("{:?}", field.shape) };
                format!("{name} {}{axes}", of_datatype(&field.datatype))
            });
            format!("record({})", Vec::from_iter(fields).join(", "))
        }
    }
}
