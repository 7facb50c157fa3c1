use asdf::ErrorKind;
use asdf::tree::{Scalar, Tree};

use crate::{at, body, checks, keys, parse, text};

fn set(tree: &mut Tree, path: &str, value: i128) -> asdf::Result<()> {
    let value = tree.add_scalar(Scalar::Int(value));
    tree.set_path(tree.root(), path, value)
}

#[test]
fn setting_makes_parents_and_replaces() {
    let mut tree = Tree::new();
    for (value, path) in (1..).zip(["a/b/c", "a/b/d", "s/2", "t/[1]", "t/-1", "u/v/1/'3'", "a/b/c"])
    {
        set(&mut tree, path, value).unwrap();
    }
    let expected = "a:\n  b:\n    c: 7\n    d: 2\ns:\n  2: 3\nt:\n- null\n- 5\nu:\n  v:\n  - null\n  - '3': 6\n";
    assert_eq!(body(&tree), expected);
    for (path, kind) in [
        ("new/x[1]", ErrorKind::NotFound),
        ("t/-3", ErrorKind::NotFound),
        ("t/key", ErrorKind::NotFound),
        ("a/b/c/d", ErrorKind::TypeMismatch),
        ("new/[99999999999999999999]", ErrorKind::OverLimit),
    ] {
        assert_eq!(set(&mut tree, path, 0).unwrap_err().kind(), kind, "{path}");
    }
    assert_eq!(body(&tree), expected);
}

#[test]
fn texts_end_in_nul_and_never_move() {
    let mut tree = parse("a: first");
    let first = at(&tree, "a");
    let address = tree.text(first).unwrap().as_ptr();
    for length in 0..2000 {
        let text = "x".repeat(length);
        let node = tree.add_scalar(Scalar::Str(&text));
        assert_eq!(tree.text_with_nul(node).unwrap(), (text + "\0").as_bytes());
    }
    assert_eq!(tree.text(first).unwrap().as_ptr(), address);
}

#[test]
fn an_anchor_outlives_its_definition() {
    let mut tree = parse("a:\n  b: &x [1]\nc: *x\nd: *x\n");
    let removed = tree.remove(tree.root(), "a").unwrap();
    assert_eq!(body(&tree), "c: &x [1]\nd: *x\n");
    assert_eq!((tree.parent(removed), tree.path_of(removed, false)), (None, None));
    assert_eq!(tree.path_of(at(&tree, "d/0"), false).unwrap(), "/c/0");
}

#[test]
fn merged_views_follow_edits() {
    let mut tree = parse("a: &a {x: 1, z: [2], 5: i}\nb: &b {<<: *a, x: 0}\nc: {<<: *b}\n");
    set(&mut tree, "a/w", 3).unwrap();
    set(&mut tree, "c/5", 4).unwrap();
    assert_eq!((text(&tree, "c/w"), text(&tree, "a/5")), (Some("3"), Some("i")));
    assert!(body(&tree).ends_with("c: {<<: *b, 5: 4}\n"));
    tree.remove(at(&tree, "b"), "x").unwrap();
    assert_eq!((keys(&tree, "c"), text(&tree, "a/x")), (vec!["z", "5", "w"], Some("1")));
    checks::survives_a_save(&tree);
}

#[test]
fn copies_are_deep_and_keep_inner_sharing() {
    let mut tree = parse("a: &a !t {b: &b [0x1], c: *b, d: *a, e: {<<: *a}}\n");
    let copy = tree.copy(at(&tree, "a"));
    assert_eq!(tree.parent(copy), None);
    tree.insert(tree.root(), "z", copy);
    set(&mut tree, "z/b/0", 2).unwrap();
    assert_eq!(["a/c/0", "z/d/e/c/0"].map(|path| text(&tree, path).unwrap()), ["0x1", "2"]);

    let mut other = parse("b: &b [1]\n");
    let import = other.import(&tree, at(&tree, "a"));
    other.insert_at(other.root(), 0, "a", import);
    assert_eq!(
        body(&other),
        "a: &a !<!t> {b: &id001 [0x1], c: *id001, d: *a, e: {<<: *a}}\nb: &b [1]\n"
    );
}

#[test]
fn a_wide_mapping_behaves_like_a_list_of_pairs() {
    let mut rng = fastrand::Rng::with_seed(1);
    let repeated: String = (0..40).map(|at| format!("k{}: {at}\n", at % 30)).collect();
    let mut tree = parse(&repeated);
    let root = tree.root();
    let mut model: Vec<_> = tree
        .entries(root)
        .iter()
        .map(|&(key, value)| (tree.text(key).unwrap().to_owned(), value))
        .collect();
    for _ in 0..3000 {
        let key = format!("k{}", rng.u8(..40));
        let found = model.iter().rposition(|entry| entry.0 == key);
        assert_eq!(tree.get(root, &key), found.map(|at| model[at].1));
        if rng.bool() {
            assert_eq!(tree.remove(root, &key), found.map(|at| model[at].1));
            model.retain(|entry| entry.0 != key);
        } else {
            let (value, position) = (tree.add_mapping(), rng.usize(..=model.len()));
            tree.insert_at(root, position, &key, value);
            match found {
                Some(at) => model[at].1 = value,
                None => model.insert(position, (key, value)),
            }
        }
        assert!(
            tree.entries(root).iter().map(|entry| entry.1).eq(model.iter().map(|entry| entry.1))
        );
        if let Some((key, value)) = rng.choice(&model) {
            assert_eq!(tree.path_of(*value, false), Some(format!("/{key}")));
        }
    }
}

#[test]
fn a_built_tree_of_any_depth_overflows_no_stack() {
    let mut tree = Tree::new();
    let leaf = tree.add_sequence();
    let top = (0..100_000).fold(leaf, |inner, _| {
        let outer = tree.add_sequence();
        tree.push(outer, inner);
        outer
    });
    tree.set_root(top);
    assert_eq!(tree.path_of(leaf, true).unwrap().len(), 200_000);
    let copy = tree.copy(top);
    assert_eq!(tree.emit_node(copy, &mut Vec::new()).unwrap_err().kind(), ErrorKind::OverLimit);
}

#[test]
fn a_merging_mapping_reads_the_same_whether_or_not_its_list_is_made() {
    let mut rng = fastrand::Rng::with_seed(7);
    let many: String = (0..20).map(|key| format!("k{key}: 0, ")).collect();
    for _ in 0..200 {
        let mut tree = parse(&format!(
            "a: &a {{{many}}}\nb: &b {{k1: 1, k25: 1}}\nm: {{<<: [*b, *a], k2: 2}}"
        ));
        for step in 0..20 {
            let (mapping, key) = (rng.choice(["a", "b", "m", "m", "m"]).unwrap(), rng.u8(..30));
            set(&mut tree, &format!("{mapping}/k{key}"), step).unwrap();
            let fresh = parse(&checks::emit(&tree));
            let path = format!("m/k{}", rng.u8(..30));
            assert_eq!(text(&tree, &path), text(&fresh, &path));
            if rng.bool() {
                assert_eq!(checks::meaning(&tree), checks::meaning(&fresh));
            }
        }
    }
}

#[test]
fn sets_and_gets_in_turn_on_a_merging_mapping_end() {
    let mut tree = parse("a: &a {k: 0}\nm: {<<: *a}");
    for number in 0..30_000 {
        set(&mut tree, &format!("m/{number}"), number).unwrap();
        assert_eq!(
            (text(&tree, "m/k"), tree.len(at(&tree, "m"))),
            (Some("0"), number as usize + 2)
        );
    }
    for number in 0..30_000 {
        set(&mut tree, &format!("a/k{number}"), 1).unwrap();
        assert_eq!(text(&tree, &format!("m/k{number}")), Some("1"));
    }
}
