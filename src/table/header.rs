//! What the header beside an imported FITS table says of its columns.

use foldhash::{HashMap, HashSet};

use super::Column;
use crate::schema::{integer, optional};
use crate::tree::{NodeId, Tree};

/// A distinct key for each `TTYPEn`: `col3` for a third column without one, and `FLUX_3` if an
/// earlier column is called `FLUX` too.
pub(crate) fn column_keys(names: &[Option<&str>]) -> Vec<String> {
    let stated: HashSet<_> = names.iter().flatten().copied().collect();
    let mut taken = HashSet::default();
    let key = |(name, number): (&Option<&str>, usize)| {
        let mut key = name.map_or_else(|| format!("col{number}"), String::from);
        while taken.contains(&key) || *name != Some(&key) && stated.contains(&key[..]) {
            key = format!("{key}_{number}");
        }
        taken.insert(key.clone());
        key
    };
    names.iter().zip(1..).map(key).collect()
}

/// If `node` is the `data` of an HDU, gives its columns their order, units and descriptions.
/// Python asdf sorts the keys of a mapping, and drops any that an array does not need.
pub(super) fn apply(tree: &Tree, node: NodeId, columns: &mut [Column]) {
    let hdu = tree.parent(node).filter(|&hdu| tree.get(hdu, "data") == Some(node));
    let Some(header) = hdu.and_then(|hdu| tree.get(hdu, "header")) else { return };
    let count = tree.get(header, "TFIELDS").and_then(|count| integer::<u16>(tree, count).ok());
    let label = |stem: &str, number: usize| {
        let text = tree.text(optional(tree, header, &format!("{stem}{number}"))?);
        text.filter(|text| !text.is_empty())
    };
    let names = (1..=count.unwrap_or(0).into()).map(|number| label("TTYPE", number));
    let keys = column_keys(&Vec::from_iter(names));
    let numbers: HashMap<_, _> = keys.into_iter().zip(1..).collect();
    columns.sort_by_key(|column| numbers.get(&column.heading.name).map_or(usize::MAX, |&n| n));
    for Column { heading, .. } in columns {
        let Some(&number) = numbers.get(&heading.name) else { continue };
        for (own, stem) in [(&mut heading.unit, "TUNIT"), (&mut heading.description, "TCOMM")] {
            *own = own.take().or_else(|| label(stem, number).map(String::from));
        }
    }
}

#[test]
fn keys_are_distinct_and_keep_the_stated_names() {
    let names = [Some("a"), None, Some("a"), Some("col2"), Some("a_3")];
    assert_eq!(column_keys(&names), ["a", "col2_2", "a_3_3", "col2", "a_3"]);
}
