use asdf::tree::{Scalar, Tree};

use crate::{at, checks, parse};

const HEAD: &str = "%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n";

fn saved(tree: &Tree) -> String {
    checks::emit(tree).replace(HEAD, "").replace("\n...\n", "\n")
}

#[test]
fn a_save_keeps_each_comment_in_its_place() {
    let text = "\
# before the start
--- !core/asdf-1.1.0 # beside the start
# about a
a: 1 # one
b: !t &b # beside a tag
  # about c
  c: 'not # this'
  # d: switched off
list: # beside a key
# first
- x: 1 # in an item
  y: # nothing
- *b # an alias
- [1, 2] # a row
flow: [1, # one
  # two
  2, {k: v # inner
    }] # all
text: | # a header
  # part of the text
# the end
";
    assert_eq!(saved(&parse(&format!("{HEAD}{text}...\n"))), text.replace("!t &b", "&b !t"));
}

#[test]
fn comments_stay_through_changes_and_copies_and_go_with_their_entry() {
    let mut tree = parse(
        "---\r\nm:\r\n  # gain\r\n  a: 1 # e/DN\r\n  # gone\r\n  b: 2\r\n  c:\r\n  - 3 # three\r\n  # last\r\n",
    );
    for path in ["m/a", "m/c/0"] {
        let value = tree.add_scalar(Scalar::Int(7));
        tree.set_path(tree.root(), path, value).unwrap();
    }
    tree.remove_path(tree.root(), "m/b").unwrap();
    let mut other = Tree::new();
    let copy = other.import(&tree, at(&tree, "m"));
    let copy = other.copy(copy);
    other.insert(other.root(), "m", copy);
    for tree in [tree, other] {
        assert_eq!(
            saved(&tree),
            "---\nm:\n  # gain\n  a: 7 # e/DN\n  c:\n  - 7 # three\n  # last\n"
        );
    }
}

#[test]
fn no_comment_is_lost_wherever_it_stands() {
    let body = "a:\n  !t\n  b: [\n    1,\n    {c:\n      d\n    }\n  ]\n? - e\n: - f\n  -\n    g: >\n      h\ni:\n  &j\n  k\nl:\n- *j\n- *j\n-\n";
    let (clean, lines) = (checks::meaning(&parse(body)), body.lines().count());
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..500 {
        let (mut text, mut marks) = (String::from("---\n"), Vec::new());
        for (number, line) in body.lines().enumerate() {
            let is_text = line.ends_with(" h");
            let mut mark = |place| {
                marks.push(format!("#{place}{number}."));
                marks[marks.len() - 1].clone()
            };
            if !is_text && rng.usize(..lines) < 4 {
                text.extend([&" ".repeat(rng.usize(..5)), &mark("above"), "\n"]);
            }
            text.push_str(line);
            if !is_text && rng.usize(..lines) < 4 {
                text.extend([" ", &mark("beside")]);
            }
            text.push('\n');
        }
        let written = checks::emit(&parse(&text));
        assert_eq!(checks::meaning(&parse(&written)), clean, "{text}");
        assert!(marks.iter().all(|mark| written.matches(mark).count() == 1), "{text}\n{written}");
    }
}
