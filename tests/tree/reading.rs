use asdf::ErrorKind;
use asdf::tree::Scalar::{self, Bool, Float, HugeInt, Int, Null, Str};
use asdf::tree::{Event, Kind, MAX_DEPTH, MAX_TAG_HANDLES, MAX_TAG_PREFIX, Tree, Walk, events};

use crate::{at, checks, keys, parse, text};

#[test]
fn plain_scalars_resolve_as_in_yaml_1_1() {
    let typed = [
        ("", Null),
        ("~", Null),
        ("NULL", Null),
        ("Yes", Bool(true)),
        ("off", Bool(false)),
        ("-0", Int(0)),
        ("+12", Int(12)),
        ("1_000", Int(1000)),
        ("017", Int(15)),
        ("0_", Int(0)),
        ("-0x1F", Int(-31)),
        ("0xe", Int(14)),
        ("0b1_01", Int(5)),
        ("190:20:30", Int(685_230)),
        ("18446744073709551615", Int(u64::MAX.into())),
        ("-9223372036854775808", Int(i64::MIN.into())),
        ("18446744073709551616", HugeInt(2f64.powi(64))),
        ("-9223372036854775809", HugeInt(-(2f64.powi(63)))),
        ("1.", Float(1.0)),
        (".5", Float(0.5)),
        ("1_0.2_5", Float(10.25)),
        ("-1:30.5", Float(-90.5)),
        ("09.5", Float(9.5)),
        ("1.0e-05", Float(1e-5)),
        ("-.INF", Float(f64::NEG_INFINITY)),
    ];
    for (spelling, value) in typed {
        assert_eq!(Scalar::resolve(spelling), value, "{spelling}");
    }
    assert_eq!(Scalar::resolve(&format!("1{}", "0".repeat(60))), HugeInt(1e60));
    assert!(matches!(Scalar::resolve(".NaN"), Float(value) if value.is_nan()));
    for word in
        "y n tRUE inf nan -.nan . - 0o17 09 0x 0x1p3 1:60 01:30 1e 1.2.3 _1 1e+_1 2001-12-14"
            .split(' ')
    {
        assert_eq!(Scalar::resolve(word), Str(word));
    }
}

#[test]
fn quotes_and_tags_decide_types() {
    let tree =
        parse("['1', !!str 1, !!float 1, !!null x, !unit 1, ! '1', 1e-08, 1.0e8, -.5, 1.0e+8]");
    let values: Vec<_> =
        tree.items(tree.root()).iter().map(|&item| tree.scalar(item).unwrap()).collect();
    assert_eq!(values[..7], [Str("1"), Str("1"), Float(1.0), Null, Int(1), Int(1), Float(1e-8)]);
    let strings = tree.items(tree.root()).iter().filter_map(|&item| tree.as_str(item));
    assert_eq!(strings.collect::<Vec<_>>(), ["1", "1", "1e-08", "1.0e8", "-.5"]);
}

#[test]
fn hand_edited_text_reads_like_clean_text() {
    let clean = checks::meaning(&parse("a: [1, 2]\nb:\n- x y\n"));
    for edited in [
        "\u{feff}%YAML 1.2\r\n---\r\na: [1,\r\n 2]\r\nb:\r\n- x\r\n  y\r\n...\r\n",
        "%FOO bar\n%TAG !foo tag:x\n--- # why\na: [1, # one\n 2,]\n\n# more\nb:\n    - x y\n...",
        "a:\t[1,\t2]\t\n\t\n\t# note\nb:\n-\tx y\n\t\n",
    ] {
        assert_eq!(checks::meaning(&parse(edited)), clean, "{edited:?}");
    }
    // This letter starts with the same byte as a byte order mark.
    assert_eq!(keys(&parse("\u{ff21}: 1"), ""), ["\u{ff21}"]);
}

#[test]
fn an_empty_document_is_a_mapping_with_its_tag() {
    let tree = parse("%TAG ! tag:x/\n--- !caf%C3%A9\n...\n");
    assert_eq!(
        (tree.kind(tree.root()), tree.tag_c(tree.root())),
        (Kind::Mapping, Some(c"tag:x/café"))
    );
    assert_eq!(parse("").kind(tree.root()), Kind::Mapping);
}

#[test]
fn errors_name_their_line_and_cause() {
    for (bad, cause) in [
        (&b"a: 1\nb: c: d\n"[..], "mapping values are not allowed"),
        (b"a:\n\tb: 1\n", "tab"),
        (b"a: 1\nb: *c\n", "*c has no anchor"),
        (b"a: 1\nb: \xe9\n", "UTF-8"),
        (b"a: 1\nb: \x01\n", "control characters"),
        (b"a: 1\n--- 2\n", "more than one"),
        (b"a: [!t, 1]\nb: !t, 1\n", "did not find expected key"),
    ] {
        let error = Tree::parse(bad, 10).unwrap_err();
        let message = error.to_string();
        assert_eq!(error.kind(), ErrorKind::Yaml);
        assert!(message.starts_with("line 11: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn nesting_works_up_to_the_limit_on_a_small_stack() {
    std::thread::Builder::new()
        .stack_size(128 << 10)
        .spawn(nest_to_the_limit)
        .unwrap()
        .join()
        .unwrap();
}

fn nest_to_the_limit() {
    let flow = |depth| format!("--- {}{}\n", "[".repeat(depth), "]".repeat(depth));
    let dashes = |depth| format!("---\n{}x\n", "- ".repeat(depth));
    let keys =
        |depth| (0..depth).fold("---\n".to_owned(), |text, at| text + &" ".repeat(at) + "a:\n");
    let complex_keys = |depth| format!("---\n{}x\n", "? ".repeat(depth));
    for nested in [flow, dashes, keys, complex_keys] {
        let mut tree = parse(&nested(MAX_DEPTH));
        let copy = tree.copy(tree.root());
        tree.set_root(copy);
        checks::survives_a_save(&tree);
        assert!(tree.outline(copy, 0).count() > 0);
        let file = || {
            asdf::File::from_bytes(format!("#ASDF 1.0.0\n{}...\n", nested(MAX_DEPTH)).into_bytes())
        };
        asdf::diff::compare([&file(), &file()], &[], &|_, _| {}, |found| panic!("{found:?}"))
            .unwrap();
        let error = Tree::parse(nested(MAX_DEPTH + 1).as_bytes(), 1).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OverLimit);
    }
    assert_eq!(events(flow(1_000_000).as_bytes(), 1).1.unwrap().kind(), ErrorKind::OverLimit);
}

#[test]
fn merges_give_pythons_values_in_pythons_order() {
    let tree = parse(
        "a: &a {x: 1, y: 1}\nb: &b {z: 2, y: 2}\nc: &c {w: 3, <<: [*a, *b], x: 3}\nd: &d {<<: [*c, *d], '<<': 4}",
    );
    assert_eq!(keys(&tree, "c"), ["z", "y", "x", "w"]);
    assert_eq!(
        ["d/x", "d/y", "d/z", "d/<<"].map(|path| text(&tree, path).unwrap()),
        ["3", "1", "2", "4"]
    );
    assert_eq!((text(&tree, "c/<<"), tree.len(at(&tree, "d"))), (None, 5));
}

#[test]
fn runaway_merges_are_refused() {
    let link = |at| format!("- &m{} {{<<: *m{at}, k{at}: 1}}\n", at + 1);
    let chain: String = (0..50_000).map(link).collect();
    let error = Tree::parse(format!("---\n- &m0 {{}}\n{chain}").as_bytes(), 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OverLimit);
}

#[test]
fn a_list_that_is_merged_again_and_again_is_gone_through_once() {
    let (list, merges) = ("{}, ".repeat(30_000), "<<: *l, ".repeat(30_000));
    let text = format!("---\na: &l [{list}{{k: 1}}]\nb: {{{merges}}}\n");
    assert_eq!(keys(&Tree::parse(text.as_bytes(), 1).unwrap(), "b"), ["k"]);
}

#[test]
fn runaway_tag_directives_are_refused() {
    let many: String = (0..=MAX_TAG_HANDLES).map(|at| format!("%TAG !h{at}! p\n")).collect();
    for directives in [many, format!("%TAG ! {}\n", "p".repeat(MAX_TAG_PREFIX + 1))] {
        let error = Tree::parse(format!("{directives}--- 1\n").as_bytes(), 1).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OverLimit);
    }
}

#[test]
fn paths_find_keys_and_indices() {
    let tree = parse("s: &s [a, b, c]\n0: zero\na/b: slash\na b.c: dots\nt: *s\nr: 1\nr: 2\n");
    for (path, found) in [
        ("//s//1/", "b"),
        ("t/-1", "c"),
        ("s/[ 0 ]", "a"),
        ("0", "zero"),
        ("'a/b'", "slash"),
        ("a b.c", "dots"),
        ("\"r\"", "2"),
    ] {
        assert_eq!(text(&tree, path), Some(found), "{path}");
    }
    for path in [
        "s[1]",
        "[0]",
        "s/'0'",
        "s/3",
        "s/-4",
        "s/[1",
        "'r",
        "r/0",
        "s/..",
        "s/99999999999999999999",
    ] {
        assert_eq!(tree.lookup(tree.root(), path), None, "{path}");
    }
    let path_of = |path, quoted| tree.path_of(at(&tree, path), quoted).unwrap();
    assert_eq!(
        [path_of("", true), path_of("t/2", true), path_of("0", true), path_of("0", false)],
        ["/", "/s/2", "/\"0\"", "/0"]
    );
}

#[test]
fn walks_keep_their_order_and_depth() {
    let tree = parse("&r {a: {b: {c: 1}, d: 2}, e: 3, f: *r}");
    let walk = |depth_first, max_depth, skipped: &str| {
        let (mut walk, mut paths) = (Walk::new(tree.root(), depth_first, max_depth), Vec::new());
        while let Some(node) = walk.next(&tree) {
            paths.push(tree.path_of(node, false).unwrap());
            if paths.last().unwrap() == skipped {
                walk.skip_children();
            }
        }
        paths.join(" ")
    };
    assert_eq!(walk(true, None, ""), "/ /a /a/b /a/b/c /a/d /e /");
    assert_eq!(walk(false, None, ""), "/ /a /e / /a/b /a/d /a/b/c");
    assert_eq!(walk(false, Some(1), ""), "/ /a /e / /a/d");
    assert_eq!(walk(true, Some(0), ""), "/ /e");
    assert_eq!(walk(true, None, "/a"), "/ /a /e /");
}

#[test]
fn an_alias_bomb_stays_small() {
    let levels: String = (0..60).map(|at| format!("- &a{} [*a{at}, *a{at}]\n", at + 1)).collect();
    let mut tree = parse(&format!("---\n- &a0 [x]\n{levels}"));
    let mut walk = Walk::new(tree.root(), true, None);
    assert_eq!(std::iter::from_fn(|| walk.next(&tree)).count(), 1 + 61 + 1 + 120);
    let copy = tree.copy(at(&tree, "60"));
    assert_eq!(tree.descendants(copy).len(), 62);
}

#[test]
fn events_come_up_to_the_error() {
    let (seen, error) = events(b"%TAG ! tag:x/\n--- !t\n- &a b\n- *a\n- ]\n", 3);
    let expected = [
        Event::StreamStart,
        Event::DocumentStart,
        Event::SequenceStart { tag: Some("tag:x/t".into()), anchor: None },
        Event::Scalar { tag: None, anchor: Some("a".into()), text: "b".into() },
        Event::Alias { anchor: "a".into() },
    ];
    assert_eq!(seen, expected);
    assert!(error.unwrap().to_string().starts_with("line 7: "));
}

#[test]
fn the_tags_of_yaml_type_quoted_text_too() {
    let tree =
        parse(r#"[!!int "12", !!int '0x1f', !!float "1e3", !!float '2', !!bool "yEs", !!null '']"#);
    let values: Vec<_> =
        tree.items(tree.root()).iter().map(|&item| tree.scalar(item).unwrap()).collect();
    assert_eq!(values, [Int(12), Int(31), Float(1e3), Float(2.0), Bool(true), Null]);
}

#[test]
fn a_comma_may_follow_a_tag() {
    let tree = parse("a:\t[!x, 1, !<y>, b !c, 'd !e, f', !, {g: !h%21, i: 2}]\t\nj: k !l, m\n");
    let tags = ["a/0", "a/2", "a/5", "a/6/g"].map(|path| tree.tag(at(&tree, path)).unwrap());
    assert_eq!(tags, ["!x", "y", "!", "!h!"]);
    let texts = ["a/0", "a/1", "a/3", "a/4", "j"].map(|path| text(&tree, path).unwrap());
    assert_eq!(texts, ["", "1", "b !c", "d !e, f", "k !l, m"]);
}

#[test]
fn timestamps_are_those_of_yaml_1_1() {
    for (text, iso) in [
        ("2001-12-14", Some("2001-12-14")),
        ("2001-12-14 1:59:43", Some("2001-12-14T01:59:43")),
        ("2001-12-14 21:59:43.10 -5", Some("2001-12-14T21:59:43.10-05:00")),
        ("2001-1-4t21:59:43. +05:30", Some("2001-01-04T21:59:43+05:30")),
        ("2001-12-14  21:59:43 Z", Some("2001-12-14T21:59:43Z")),
        ("2001-1-4", None),
        ("2001-12-14 21:59", None),
        ("2001-12-14T21:59:43+0530", None),
    ] {
        let tree = parse(&format!("- {text}"));
        assert_eq!(
            tree.as_timestamp(at(&tree, "0")).and_then(asdf::tree::iso_timestamp).as_deref(),
            iso
        );
    }
}

#[test]
fn each_node_has_its_line() {
    let text = "---\na: &x\n  b: [1,\n    2]\nc: *x\nd: 3\n";
    let (tree, lines) = (parse(text), Tree::lines(text.as_bytes(), 10).unwrap());
    assert_eq!(
        ["a", "a/b/0", "a/b/1", "d"].map(|path| lines[at(&tree, path).index()]),
        [11, 12, 13, 15]
    );
}

#[test]
fn a_miss_says_which_part_failed() {
    let tree = parse("meta: {exposure: {time: 1}, list: [1, 2], a.b: 3}");
    for (path, cause) in [
        ("meta/exposur/time", r#"/meta has no key "exposur"; did you mean "exposure"?"#),
        ("META", r#"the root has no key "META"; did you mean "meta"?"#),
        ("meta/zzz", r#"/meta has no key "zzz""#),
        ("meta.list", r#"the root has no key "meta.list"; did you mean "meta/list"?"#),
        ("meta/list/2", "/meta/list has 2 items"),
        ("meta/list/x", r#"/meta/list is a list, which has no key "x""#),
        ("meta/a.b/c", r#"/meta/"a.b" is a single value"#),
        ("meta/[0]", "/meta is a mapping, which has no indices"),
        ("meta/'x", "the path is malformed"),
    ] {
        let error = tree.find(tree.root(), path).unwrap_err();
        assert_eq!(error.to_string(), format!("nothing at {path:?}: {cause}"));
    }
}
