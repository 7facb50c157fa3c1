use asdf::tree::Scalar::{Float, Float32, Str};
use asdf::tree::{EmitOptions, Style, Tree};

use crate::{at, body, checks, parse};

#[test]
fn a_save_keeps_how_things_were_written() {
    let text = "\
%YAML 1.1
%TAG ! tag:stsci.edu:asdf/
%TAG !e! tag:example.org/
--- !core/asdf-1.1.0
spellings: [0x1F, 1e-08, Yes, ~, 'a', \"b\", !!str 1, ! '2001-12-14 21:59:43']
empty:
flow: {a: , b: [], c: {}}
fields: &f !e!list
- name: a
  shape: [3, 3]
- - 1
  - !<asdf://x/y-1.0.0> z
- &s 5
1: *f
*s : alias
? [1, 2]
: lines: |
    one

    ...
...
";
    assert_eq!(checks::emit(&parse(text)), text);
}

#[test]
fn floats_are_shortest_and_have_a_dot() {
    for (value, spelling) in [
        (Float(100.0), "100.0"),
        (Float(1e-4), "0.0001"),
        (Float(1e-5), "1.0e-05"),
        (Float(-0.0), "-0.0"),
        (Float(1e15), "1000000000000000.0"),
        (Float(1e16), "1.0e+16"),
        (Float(f64::MAX), "1.7976931348623157e+308"),
        (Float(f64::NEG_INFINITY), "-.inf"),
        (Float(f64::NAN), ".nan"),
        (Float(-1.25e-5), "-1.25e-05"),
        (Float32(1.5e15), "1500000000000000.0"),
        (Float32(0.1), "0.1"),
        (Float32(1e-4), "0.0001"),
        (Float32(9e11), "900000000000.0"),
        (Float32(f32::MAX), "3.4028235e+38"),
    ] {
        assert_eq!(value.to_string(), spelling);
    }
    let mut tree = Tree::new();
    let single = tree.add_scalar(Float32(0.1));
    assert_eq!(tree.scalar(single), Some(Float32(0.1)));
}

#[test]
fn strings_that_look_like_other_things_get_quotes() {
    for word in
        ["", "n", "0o17", "2001-12-14", "<<", "=", "1e5", "No", "1:30", "09", "~", "...", "a: b"]
    {
        assert_eq!(Str(word).to_string(), format!("'{word}'"));
    }
    for word in ["1.2.3", "it's", "https://example.org/a#b", "-x", "né"] {
        assert_eq!(Str(word).to_string(), word);
    }
}

#[test]
fn any_string_survives_as_key_and_as_value() {
    let long = "k".repeat(2000);
    let pieces: Vec<_> =
        "\0\x07\t\n\r\x7f\u{85}\u{a0}\u{2028}\u{feff}\u{ffff}😀é  -?:,[]{}#&*!|>'\"%@`\\.01ae~<="
            .split_inclusive(|_| true)
            .chain(["\n...\n", "---", "null", &long])
            .collect();
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let string: String = (0..rng.u8(..4)).map(|_| *rng.choice(&pieces).unwrap()).collect();
        let mut tree = Tree::new();
        let (list, item) = (tree.add_sequence(), tree.add_scalar(Str(&string)));
        tree.push(list, item);
        tree.insert(tree.root(), &string, list);
        tree.set_style(
            if rng.bool() { list } else { tree.root() },
            if rng.bool() { Style::Flow } else { Style::Auto },
        );
        checks::survives_a_save(&tree);
        let second: serde_yaml::Mapping = serde_yaml::from_str(&checks::emit(&tree)).unwrap();
        assert_eq!(second[string.as_str()][0].as_str(), Some(string.as_str()));
    }
}

#[test]
fn long_flow_sequences_wrap() {
    let tree = parse(&format!("a: {:?}", (0..500).collect::<Vec<_>>()));
    assert!(body(&tree).lines().all(|line| line.len() < 90));
    checks::survives_a_save(&tree);
}

#[test]
fn options_renumber_sources_and_add_handles() {
    let mut tree = parse("a: &a {source: &n x.asdf}\nb:\n  <<: *a\nc: *n\n");
    tree.set_tag(at(&tree, "b"), Some("tag:example.org/b"));
    let options = EmitOptions {
        tag_handles: vec![("!e".into(), "tag:example.org/".into())],
        numbers: [(at(&tree, "a"), 1), (at(&tree, "b"), 2)].into_iter().collect(),
    };
    let mut out = Vec::new();
    tree.emit(&options, &mut out).unwrap();
    let expected = "%TAG !e! tag:example.org/\n---\na: &a {source: 1}\nb: !e!b\n  <<: *a\n  source: 2\nc: &n x.asdf\n...\n";
    assert!(out.ends_with(expected.as_bytes()), "{}", String::from_utf8_lossy(&out));
}
