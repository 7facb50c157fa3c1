//! Makes a stored gwcs count its pixels from a window's corner.

use super::Window;
use super::sky::bounds;
use crate::Result;
use crate::schema::{
    Standard, TAG_PREFIX, flow_list, has_tag, insert_scalar, invalid, items, required,
};
use crate::tree::{NodeId, Scalar, Tree};
use crate::wcs::Wcs;

/// Puts shifts before the first transform of the gwcs at `node`, and bounds it to the window.
///
/// Its parts may be shared with another WCS, so those that change are made anew.
pub(super) fn gwcs(
    tree: &mut Tree,
    node: NodeId,
    wcs: &Wcs,
    (axes, window): ([usize; 2], &Window),
    standard: Standard,
) -> Result<()> {
    let steps = items(tree, required(tree, node, "steps")?)?.to_vec();
    let &first = steps.first().ok_or_else(|| invalid(tree, node, "it has no steps"))?;
    let old = required(tree, first, "transform")?;
    let inner = alike(tree, old);
    tree.remove(inner, "bounding_box");
    let models = tree.descendants(inner);
    let quantity = models.iter().copied().find(|&it| has_tag(tree, it, "unit/quantity"));
    let is_newest = |&it: &NodeId| tree.tag(it).is_some_and(|tag| tag.ends_with("/compose-1.4.0"));
    let release =
        if standard >= Standard::LATEST { 1 + u8::from(models.iter().any(is_newest)) } else { 0 };
    let mut maker = Maker { tree, release };

    let (mut shifts, intervals) = (Vec::new(), maker.tree.add_mapping());
    for (axis, described) in wcs.pixel_frame().axes.iter().enumerate() {
        // Astropy gives units to the pixels of a transform that has quantities.
        let unit = quantity.filter(|_| !described.unit.is_empty()).map(|it| (it, &*described.unit));
        let (offset, limits) = match axes.iter().position(|&it| it == axis) {
            Some(n) => {
                let limits = bounds(wcs, axis, window.origin[n], window.size[n]);
                (window.origin[n] as f64, [limits[0], limits[1].max(limits[0])])
            }
            None => {
                (0.0, wcs.bounding_box().map_or([f64::NEG_INFINITY, f64::INFINITY], |it| it[axis]))
            }
        };
        let (shift, amount) = (maker.tagged("shift"), maker.number(offset, unit));
        maker.tree.insert(shift, "offset", amount);
        shifts.push(shift);
        let interval = flow_list(maker.tree, []);
        for limit in limits {
            let limit = maker.number(limit - offset, unit);
            maker.tree.push(interval, limit);
        }
        maker.tree.insert(intervals, &format!("x{axis}"), interval);
    }
    let names: Vec<_> = (0..shifts.len()).map(|axis| format!("x{axis}")).collect();
    let shifts =
        shifts[1..].iter().fold(shifts[0], |all, &it| maker.pair("concatenate", [all, it]));
    let (outer, limits) =
        (maker.pair("compose", [shifts, inner]), maker.tagged("property/bounding_box"));
    let (names, none) =
        (flow_list(tree, names.iter().map(|it| Scalar::Str(it))), flow_list(tree, []));
    tree.insert(limits, "ignore", none);
    tree.insert(limits, "intervals", intervals);
    insert_scalar(tree, limits, "order", Scalar::Str("F"));
    // Under a bounding box astropy strips arrays of their units, which would make this WCS fail.
    if quantity.is_none() || wcs.bounding_box().is_some() {
        tree.insert_at(outer, 0, "bounding_box", limits);
    }
    tree.insert(outer, "inputs", names);

    let (step, list) = (alike(tree, first), tree.add_sequence());
    tree.insert(step, "transform", outer);
    [step].iter().chain(&steps[1..]).for_each(|&step| tree.push(list, step));
    tree.insert(node, "steps", list);

    let unstated = (wcs.pixel_frame().axes.len() == 2).then_some(&window.size[..]);
    if let Some(shape) =
        wcs.pixel_shape().or(unstated).filter(|_| tree.get(node, "pixel_shape").is_some())
    {
        let length =
            |(axis, &old)| axes.iter().position(|&it| it == axis).map_or(old, |n| window.size[n]);
        let shape =
            flow_list(tree, shape.iter().enumerate().map(length).map(|n| Scalar::Int(n.into())));
        tree.insert(node, "pixel_shape", shape);
    }
    Ok(())
}

/// A new mapping with the tag and the values of `node`.
fn alike(tree: &mut Tree, node: NodeId) -> NodeId {
    let (copy, tag) = (tree.add_mapping(), tree.tag(node).map(String::from));
    tree.set_tag(copy, tag.as_deref());
    tree.update(copy, node);
    copy
}

/// Makes transforms in the versions that suit a file.
struct Maker<'a> {
    tree: &'a mut Tree,
    /// Of asdf-transform-schemas: 0 before standard 1.6.0, then 1 and 2. Each raised every version.
    release: u8,
}

impl Maker<'_> {
    fn tagged(&mut self, name: &str) -> NodeId {
        let minor = self.release + if name.ends_with("bounding_box") { 0 } else { 2 };
        let node = self.tree.add_mapping();
        self.tree.set_tag(node, Some(&format!("{TAG_PREFIX}transform/{name}-1.{minor}.0")));
        node
    }

    fn pair(&mut self, name: &str, parts: [NodeId; 2]) -> NodeId {
        let (node, list) = (self.tagged(name), self.tree.add_sequence());
        parts.into_iter().for_each(|part| self.tree.push(list, part));
        self.tree.insert(node, "forward", list);
        node
    }

    /// A number, or a quantity with the tags of another.
    fn number(&mut self, value: f64, unit: Option<(NodeId, &str)>) -> NodeId {
        let value = self.tree.add_scalar(Scalar::Float(value));
        let Some((model, unit)) = unit else { return value };
        let (node, unit) = (self.tree.add_mapping(), self.tree.add_scalar(Scalar::Str(unit)));
        for (made, like) in [(node, Some(model)), (unit, self.tree.get(model, "unit"))] {
            let tag = like.and_then(|like| self.tree.tag(like)).map(String::from);
            self.tree.set_tag(made, tag.as_deref());
        }
        self.tree.insert(node, "unit", unit);
        self.tree.insert(node, "value", value);
        node
    }
}
