//! Under a list of FITS HDUs, a step of a path may be a name in place of an index.

use super::path::Step;
use super::{NodeId, Scalar, Tree};

impl Tree {
    /// The position that `step` names in the sequence of `items`, which may lie past its end.
    #[inline(always)]
    pub(super) fn position_of(&self, items: &[NodeId], step: Step<'_>) -> Option<usize> {
        match step.index() {
            Some(_) => step.position(items.len()),
            None => self.named_item(items, step.key()?),
        }
    }

    /// The first of `items` whose `header` has this `EXTNAME`, in any case. `SCI,2` also gives the
    /// `EXTVER`. A first HDU without a name is `PRIMARY`.
    #[cold]
    fn named_item(&self, items: &[NodeId], name: &str) -> Option<usize> {
        let with_version = |(name, version): (_, &str)| Some((name, version.trim().parse().ok()?));
        let split = name.rsplit_once(',').and_then(with_version);
        let (name, version) = split.map_or((name, None), |(name, version)| (name, Some(version)));
        // Any other list is ruled out at once.
        self.get(*items.first()?, "header")?;
        let is_named = |(place, &item): (usize, &NodeId)| {
            let get = |keyword| self.get(self.get(item, "header")?, keyword);
            let own = get("EXTNAME").and_then(|own| self.text(own));
            let own = own.or((place == 0 && get("SIMPLE").is_some()).then_some("PRIMARY"));
            let own_version = get("EXTVER").and_then(|own| self.scalar(own));
            own.is_some_and(|own| own.trim().eq_ignore_ascii_case(name.trim()))
                && version.is_none_or(|it| own_version.unwrap_or(Scalar::Int(1)) == Scalar::Int(it))
        };
        items.iter().enumerate().position(is_named)
    }
}
