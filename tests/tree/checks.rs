//! Properties that hold for any input. The tests and the fuzz targets share them.

use std::collections::HashMap;

use asdf::ErrorKind;
use asdf::tree::{EmitOptions, Kind, Scalar, Tree};

pub fn emit(tree: &Tree) -> String {
    let mut out = Vec::new();
    tree.emit(&EmitOptions::default(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// A line for each node that reads can reach, with nothing about how it was written.
pub fn meaning(tree: &Tree) -> Vec<String> {
    let mut numbers = HashMap::from([(tree.root(), 0)]);
    let (mut queue, mut lines) = (vec![tree.root()], Vec::new());
    while let Some(&node) = queue.get(lines.len()) {
        let entries = tree.entries(node).iter().flat_map(|&(key, value)| [key, value]);
        let children =
            tree.items(node).iter().copied().chain(entries).map(|child| match tree.scalar(child) {
                Some(value) => format!("{:?} {value:?}", tree.tag(child)),
                None => numbers
                    .entry(child)
                    .or_insert_with(|| {
                        queue.push(child);
                        queue.len() - 1
                    })
                    .to_string(),
            });
        let children: Vec<_> = children.collect();
        lines.push(format!(
            "{:?} {:?} {:?} {children:?}",
            tree.kind(node),
            tree.tag(node),
            tree.scalar(node)
        ));
    }
    lines
}

/// If the fast parser takes the text, it gives what the full one does. Returns whether it took it.
pub fn parsers_agree(text: &[u8]) -> bool {
    let Some(quick) = Tree::parse_quickly(text) else { return false };
    let describe = |tree: Tree| {
        let node = |id| (tree.anchor(id), tree.text(id), tree.style(id), tree.parent(id));
        (format!("{:?}", tree.nodes().map(node).collect::<Vec<_>>()), meaning(&tree), emit(&tree))
    };
    let full = Tree::parse_in_full(text, 1).map(describe);
    assert_eq!(quick.map(describe), full, "for {:?}", String::from_utf8_lossy(text));
    let pulled: Vec<_> = asdf::tree::pull_events(text, 1).map_while(Result::ok).collect();
    assert_eq!(pulled, asdf::tree::events(text, 1).0, "for {:?}", String::from_utf8_lossy(text));
    true
}

/// What is written reads back the same, and is written the same again.
pub fn survives_a_save(tree: &Tree) {
    let text = emit(tree);
    assert_eq!(text.find("\n...\n"), Some(text.len() - 5), "{text}");
    let again = Tree::parse_in_full(text.as_bytes(), 1)
        .unwrap_or_else(|error| panic!("{error} in\n{text}"));
    assert_eq!(meaning(&again), meaning(tree), "{text}");
    assert_eq!(emit(&again), text);
    parsers_agree(text.as_bytes());
}

/// Bad text gets a YAML or limit error, and good text passes the checks above.
pub fn check_yaml(text: &[u8]) {
    parsers_agree(text);
    match Tree::parse(text, 1) {
        Ok(tree) => survives_a_save(&tree),
        Err(error) => assert!(matches!(error.kind(), ErrorKind::Yaml | ErrorKind::OverLimit)),
    }
}

/// A set either changes nothing, or puts its value where a lookup finds it.
pub fn check_set(tree: &mut Tree, path: &str) {
    let value = tree.add_scalar(Scalar::Int(7));
    let (before, nodes) = (tree.lookup(tree.root(), path), tree.nodes().count());
    let parents: Vec<_> = tree.nodes().map(|node| (tree.parent(node), tree.len(node))).collect();
    if tree.set_path(tree.root(), path, value).is_err() {
        assert_eq!((before, tree.nodes().count()), (None, nodes), "{path:?}");
        assert!(tree.nodes().map(|node| (tree.parent(node), tree.len(node))).eq(parents));
        return;
    }
    let parent = tree.parent(value);
    assert!(parent.is_some_and(|parent| tree.kind(parent) != Kind::Scalar) || tree.root() == value);
    // A path that loops may cut itself.
    let loops = path.contains("self");
    assert!(loops || tree.lookup(tree.root(), path) == Some(value), "{path:?}");
}

/// A tree with each thing that a path can meet.
pub fn sample() -> Tree {
    let text = "--- &r\na: &a {b: [0, {c: 1}], 2: x}\nm: {<<: *a, d: ~}\ns: [*a, []]\nself: *r\n";
    Tree::parse(text.as_bytes(), 1).unwrap()
}
