use asdf::ErrorKind;
use asdf::framing::Framing;

use crate::data_file;

fn tree_of(file: &[u8]) -> Option<&[u8]> {
    Framing::scan(file).unwrap().tree.map(|tree| &file[tree])
}

#[test]
fn header_lines_are_told_apart() {
    let file = b"\xef\xbb\xbf#ASDF 1.0.0\r\n#ASDF_STANDARD 1.6.0\r\n# a note\r\n\r\n  %YAML 1.1\r\n--- {}\r\n...\r\nrest";
    let framing = Framing::scan(file).unwrap();
    assert_eq!(framing.format_version, "1.0.0");
    assert_eq!(framing.standard_version.as_deref(), Some("1.6.0"));
    assert_eq!(framing.comments, [" a note"]);
    assert_eq!(tree_of(file).unwrap(), b"%YAML 1.1\r\n--- {}\r\n...\r\n");
    assert_eq!(&file[framing.blocks_from..], b"rest");
}

#[test]
fn only_a_line_of_its_own_ends_the_tree() {
    let body = "---\na: |\n  ...\n  text\n...b: 1\n....: 2\n";
    for end in ["...", "...\n", "... \t\n", "... # done\n"] {
        let tree = format!("{body}{end}");
        assert_eq!(tree_of(format!("#ASDF 1.0.0\n{tree}").as_bytes()), Some(tree.as_bytes()));
    }
}

#[test]
fn the_tree_may_be_missing() {
    for rest in
        [&b""[..], b"\n  \n", b"\xd3BLK\n...\n", b" \0\xd3BLK", b"#ASDF BLOCK INDEX\n---\n...\n"]
    {
        assert_eq!(tree_of(&[b"#ASDF 1.0.0\n", rest].concat()), None);
    }
}

#[test]
fn errors_name_the_cause_and_the_line() {
    for (file, kind, message) in [
        (&b""[..], ErrorKind::Empty, "line 1: not an ASDF file: it is empty"),
        (b"SIMPLE  = T", ErrorKind::NotAsdf, "line 1: not an ASDF file: it does not start"),
        (b"#ASDF \n", ErrorKind::Header, "line 1: not an ASDF file: no version"),
        (b"#ASDF 1.0.0\n\na: 1\n", ErrorKind::Header, "line 3: expected \"%YAML\""),
        (b"#ASDF 1.0.0\n---\na: 1", ErrorKind::Truncated, "line 3: the file ends before"),
        (
            b"#ASDF 1.0.0\n---\n\xd3BLK\n...\n",
            ErrorKind::Truncated,
            "line 3: a block starts before",
        ),
    ] {
        let error = Framing::scan(file).unwrap_err();
        assert!(error.kind() == kind && error.to_string().starts_with(message), "{error}");
    }
}

#[test]
fn a_file_cut_anywhere_gives_its_whole_tree_or_none() {
    let file = data_file("reports/long_strings.asdf");
    let whole = Framing::scan(&file).unwrap().tree.unwrap();
    for len in 0..file.len() {
        if let Ok(Framing { tree: Some(tree), .. }) = Framing::scan(&file[..len]) {
            assert!(tree.start == whole.start && tree.end + 1 >= whole.end, "{len}");
        }
    }
}
