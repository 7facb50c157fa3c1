//! gwcs's regions, each with a transform of its own, and the labels that tell them apart.

use super::{Inverses, Reader};
use crate::Result;
use crate::schema::{self, invalid, optional, required};
use crate::tree::NodeId;
use crate::wcs::Transform;
use crate::wcs::transforms::{Case, Map};

impl<'a> Reader<'a> {
    /// The labels and the transforms of a mapping, which may be an ordered one.
    fn labelled(
        &self,
        node: NodeId,
        key: &str,
    ) -> Result<impl Iterator<Item = (NodeId, NodeId)> + use<'a>> {
        let tree = self.tree;
        let [labels, transforms] = ["labels", key].map(|key| {
            let entry = tree.items(node).iter().find_map(|&entry| tree.get(entry, key));
            schema::items(tree, entry.map_or_else(|| required(tree, node, key), Ok)?)
        });
        let (labels, transforms) = (labels?, transforms?);
        if labels.len() != transforms.len() {
            return Err(invalid(tree, node, "labels and transforms differ in number"));
        }
        Ok(labels.iter().copied().zip(transforms.iter().copied()))
    }

    #[inline(never)]
    pub(super) fn regions(&mut self, node: NodeId, inverses: Inverses) -> Result<Transform> {
        let tree = self.tree;
        let labels = self.transform(required(tree, node, "label_mapper")?, inverses)?;
        let otherwise = match optional(tree, node, "undefined_transform_value") {
            Some(_) => self.number(node, "undefined_transform_value", None)?,
            None => f64::NAN,
        };
        let mut regions = Vec::new();
        for (label, transform) in self.labelled(required(tree, node, "selector")?, "transforms")? {
            let ([label], _) = self.numbers(label)?.exactly()?;
            regions.push(([label; 2], self.transform(transform, inverses)?));
        }
        let cases = regions.iter().map(|(label, region)| (*label, region.forward.clone()));
        let forward = self.at(node, Map::choice(&labels.forward, cases.collect(), otherwise))?;
        let backward = labels.backward.and_then(|labels| {
            let inverse =
                |(label, region): (_, Transform)| Ok(region.backward?.map(|map| (label, map)));
            let cases: Option<Vec<Case>> =
                regions.into_iter().map(inverse).collect::<Result<_>>()?;
            labels
                .zip(cases)
                .map(|(labels, cases)| Map::choice(&labels, cases, f64::NAN))
                .transpose()
        });
        Ok(Transform { forward, backward })
    }

    #[inline(never)]
    pub(super) fn label_mapper(&mut self, node: NodeId) -> Result<Transform> {
        let tree = self.tree;
        let mapper = required(tree, node, "mapper")?;
        let inputs = optional(tree, node, "inputs").map_or(2, |names| tree.len(names));
        let keys = match optional(tree, node, "inputs_mapping") {
            Some(mapping) => self.transform(mapping, Inverses::Skip)?,
            None => Transform::identity(self.axes(node, "", inputs)?),
        };
        let labels = if schema::has_tag(tree, mapper, "core/ndarray") {
            let image = self.numbers(mapper)?;
            let [_, width] = image.shape[..] else {
                return Err(invalid(tree, mapper, "expected an image of labels"));
            };
            Transform::label_image(image.values, width)
        } else if tree.tag(mapper).is_some_and(|tag| !tag.ends_with(":omap")) {
            self.transform(mapper, Inverses::Skip)?
        } else {
            return self.label_cases(node, mapper, &keys);
        };
        Ok(self.at(node, keys.forward.then(&labels.forward))?.into())
    }

    /// Labels from transforms that are each for a range of the key, or for one value of it.
    fn label_cases(&mut self, node: NodeId, mapper: NodeId, key: &Transform) -> Result<Transform> {
        let tolerance = match optional(self.tree, node, "atol") {
            Some(_) => self.number(node, "atol", None)?,
            None => 1e-8,
        };
        let mut cases = Vec::new();
        for (label, transform) in self.labelled(mapper, "models")? {
            let interval = match self.numbers(label)?.values[..] {
                [low, high] => [low.next_up(), high.next_down()],
                // As `numpy.isclose` has it, whose relative part is of the key.
                [at] => [-1.0, 1.0].map(|side: f64| {
                    let end = at + side * tolerance;
                    end / (1.0 - 1e-5 * side * end.signum())
                }),
                _ => return Err(invalid(self.tree, label, "expected a number or a range")),
            };
            cases.push((interval, self.transform(transform, Inverses::Skip)?.forward));
        }
        Ok(self.at(node, Map::choice(&key.forward, cases, 0.0))?.into())
    }
}
