use std::{fs, path::Path};

use asdf::tree::{Scalar, Style, Tree};
use fastrand::Rng;

use crate::checks::{self, check_set, check_yaml, parsers_agree, survives_a_save};

const HEADER: &str = "%YAML 1.1\n%TAG ! tag:x/\n%TAG !e! tag:e,1:\n--- !t\n";

/// Each is a few entries of a root mapping, as some program writes them.
const SAMPLES: &[&str] = &[
    "a: &a !e!b-1.0 {c: 1, 'd': [x y, \"z\"], e: }\nf: *a\n",
    "a:\n- b: 1\n  c:\n  - - 2\n    - !t\n      d: &x 3\n-\n- *x\ng: ''\n",
    "a: one two\n  three\n\n  four\nb: 'it''s\n\n  on  \n  lines'\n",
    "a: \"x\\ty\\u00e9\\\n  \\ z\\\"\n  w\"\n\"b\": http://c#d\n",
    "a: [1.5, -2,\n  three\n  four, [], {b: [\n    1\n    ]}]\nc: é\n",
    "a: |\n  one\n   two\n\n  # three\nb:\n- |-\n  x\n\n- y\n",
    "a:\n  !t\n  &k b: 1\nc:\n- *k : 2\n  !t d: {*k : 3, &e f: \"\\e\\x41\"}\n",
    "a: &m\n  b: !<u:v> 1\nc:\n  <<: *m\n  d: !\n    e\n",
];

const SPLINTERS: &[&str] = &[
    " ", "  ", "\n", "\n  ", "\n\n", ":", ": ", "- ", "-", "? ", "?", ",", "[", "]", "{", "}", "#",
    " #", "'", "\"", "\\", "&a ", "*a", "!", "!t ", "!!", "|", ">", "%", "\n...\n", "\n--- ", "x",
    "!t,", "!<t>,", "\n# c\n", "é", "\t", "\r\n", "\u{85}", "<<", "+",
];

#[test]
fn the_fast_parser_agrees_with_the_full_one_or_declines() {
    let mut rng = Rng::with_seed(3);
    let mut taken = 0;
    for sample in SAMPLES {
        let clean = format!("{HEADER}{sample}...\n");
        assert!(parsers_agree(clean.as_bytes()), "{sample}");
        for _ in 0..600 {
            let mut text = clean.clone().into_bytes();
            for _ in 0..rng.u8(1..4) {
                let spared = if rng.u8(..8) == 0 { 0 } else { HEADER.len() - 6 };
                let start = rng.usize(spared..text.len());
                let end = text.len().min(start + rng.usize(..3));
                let splinter = if rng.u8(..4) == 0 { "" } else { rng.choice(SPLINTERS).unwrap() };
                text.splice(start..end, splinter.bytes());
            }
            taken += usize::from(Tree::parse_quickly(&text).is_some());
            check_yaml(&text);
        }
    }
    assert!(taken > 800, "only {taken} texts were taken");
}

#[test]
fn the_trees_of_the_sample_files_survive_a_save() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/reports");
    let mut trees = 0;
    for entry in fs::read_dir(folder).unwrap() {
        let bytes = fs::read(entry.unwrap().path()).unwrap();
        let file = String::from_utf8_lossy(&bytes);
        if let (true, Some((tree, _))) = (file.starts_with("#ASDF"), file.split_once("\n...")) {
            let tree = format!("{tree}\n...\n");
            assert!(parsers_agree(tree.as_bytes()) || tree.contains('\r'), "{tree}");
            survives_a_save(&Tree::parse(tree.as_bytes(), 1).unwrap());
            trees += 1;
        }
    }
    assert!(trees > 40);
}

#[test]
fn a_set_is_all_or_nothing() {
    let mut rng = Rng::with_seed(4);
    let pieces = [
        "/", "/", "/", "a", "b", "m", "s", "self", "0", "1", "-1", "[1]", "[", "'", "\"", " ", "<<",
    ];
    for _ in 0..500 {
        let mut tree = checks::sample();
        for _ in 0..4 {
            let path: String = (0..rng.u8(1..7)).map(|_| *rng.choice(&pieces).unwrap()).collect();
            check_set(&mut tree, &path);
        }
        survives_a_save(&tree);
    }
}

#[test]
fn any_edits_leave_true_paths_and_a_tree_that_saves() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..400 {
        let mut tree = checks::sample();
        for _ in 0..12 {
            let nodes: Vec<_> = tree.nodes().collect();
            let (target, other) = (*rng.choice(&nodes).unwrap(), *rng.choice(&nodes).unwrap());
            let key = rng.choice(["a", "b", "c", "d", "m", "s", "2"]).unwrap();
            match rng.u8(..9) {
                0 => tree.insert(target, key, other),
                1 => tree.push(target, other),
                2 => _ = tree.remove(target, key),
                3 => _ = tree.remove_item(target, rng.usize(..2)),
                4 => _ = tree.copy(target),
                5 => tree.set_style(target, if rng.bool() { Style::Flow } else { Style::Block }),
                6 => _ = tree.add_scalar(Scalar::Null),
                7 => tree.insert(tree.root(), key, other),
                _ if !tree.entries(target).is_empty() => tree.set_root(target),
                _ => {}
            }
            let reachable = tree.descendants(tree.root());
            for node in tree.nodes() {
                assert_eq!(tree.path_of(node, true).is_some(), reachable.contains(&node));
            }
        }
        survives_a_save(&tree);
    }
}
