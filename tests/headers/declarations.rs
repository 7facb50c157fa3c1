//! Runs cbindgen over the Rust source of one header.
//!
//! The types of `asdf/NAME.h` are those in `src/capi/types/NAME.rs`. Its functions and data are the
//! exports in `src/capi/NAME.rs` and under `src/capi/NAME/`, where public types and constants
//! count too if their names start with `asdfx_` or `ASDFX_`.

use std::fs;
use std::path::{Path, PathBuf};

use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};
use regex_lite::Regex;

use crate::read;

/// Structs with a tag that programs may use, and whether a header declares their typedef ahead.
const TAGGED: &[(&str, bool)] = &[
    ("asdf_datatype", true),
    ("asdf_extension", true),
    ("asdf_emitter_cfg", false),
    ("asdf_parser_cfg", false),
];

/// The generated part of `asdf/{name}.h`.
pub fn of_header(name: &str) -> String {
    let types = rust_files(&Path::new("src/capi/types").join(name));
    let exports = rust_files(&Path::new("src/capi").join(name));
    let mut config = config();
    config.export.include = [type_names(&types, "asdf_"), type_names(&exports, "asdfx_")].concat();

    // Under a number in a scratch folder, a file's `mod` lines lead nowhere, so none is read twice.
    let scratch = tempfile::tempdir().unwrap();
    let mut builder = Builder::new().with_config(config);
    for (number, source) in types.iter().chain(&exports).enumerate() {
        let copy = scratch.path().join(format!("{number}.rs"));
        fs::write(&copy, as_c_sees_it(source)).unwrap();
        builder = builder.with_src(copy);
    }
    let mut bindings = builder.generate().unwrap_or_else(|error| panic!("{name}: {error}"));

    let own = &bindings.config.export.include;
    bindings.items.retain(|item| own.iter().any(|name| name == item.deref().name()));
    bindings.constants.retain(|constant| constant.path.name().starts_with("ASDFX_"));
    // Rust has no `_Float16`, so this prototype is written by hand.
    bindings.functions.retain(|function| function.path.name() != "asdf_ndarray_read_float16_at");
    for function in &mut bindings.functions {
        if function.path.name() == "asdf_block_checksum_verify" {
            function.args[1].array_length = Some("ASDF_BLOCK_CHECKSUM_DIGEST_SIZE".into());
        }
    }
    let mut c = Vec::new();
    bindings.write(&mut c);
    polished(String::from_utf8(c).unwrap())
}

fn config() -> Config {
    let mut config = Config {
        language: Language::C,
        style: Style::Type,
        documentation_style: DocumentationStyle::Cxx,
        no_includes: true,
        usize_is_size_t: true,
        tab_width: 4,
        ..Config::default()
    };
    config.function.prefix = Some("ASDF_EXPORT".into());
    for system in ["timespec", "tm"] {
        config.export.rename.insert(system.into(), format!("struct {system}"));
    }
    config
}

/// The text of `{module}.rs` and of every Rust file under `{module}/`, in a stable order.
fn rust_files(module: &Path) -> Vec<String> {
    let entries = fs::read_dir(module).into_iter().flatten();
    let mut children: Vec<PathBuf> =
        entries.map(|entry| entry.unwrap().path().with_extension("")).collect();
    children.sort_by_key(|child| (!child.ends_with("mod"), child.clone()));
    children.dedup();
    let own = Some(module.with_extension("rs")).filter(|path| path.is_file());
    let own = own.map(|path| read(&path));
    own.into_iter().chain(children.iter().flat_map(|child| rust_files(child))).collect()
}

/// The public types in `sources` whose names start with `prefix`.
fn type_names(sources: &[String], prefix: &str) -> Vec<String> {
    let lines = sources.iter().flat_map(|source| source.lines());
    let name_in = |line: &str| {
        let (keyword, rest) = line.strip_prefix("pub ")?.split_once(' ')?;
        let name = rest.split([' ', ';', '(']).next()?;
        let is_type = matches!(keyword, "struct" | "enum" | "type" | "union");
        (is_type && name.starts_with(prefix)).then(|| name.to_owned())
    };
    lines.filter_map(name_in).collect()
}

/// Turns `Unchecked<E>` into `E` and the typed pointers into plain ones, and leaves the width of
/// an enum to the C compiler.
fn as_c_sees_it(rust: &str) -> String {
    let wrappers = [("Unchecked<", ""), ("Owned<", "*mut "), ("Ref<", "*mut "), ("Out<", "*mut ")];
    let unwrap = |rust: String, (wrapper, prefix): (&str, &str)| {
        let wrapped = Regex::new(&format!(r"\b{wrapper}([*\w ]+)>")).unwrap();
        wrapped.replace_all(&rust, format!("{prefix}$1")).into_owned()
    };
    let plain = wrappers.into_iter().fold(rust.to_owned(), unwrap);
    let plain = Regex::new(r": Text([,)])").unwrap().replace_all(&plain, ": *const c_char$1");
    plain.replace("#[repr(u64)]", "#[repr(C)]")
}

/// Adds what cbindgen has no setting for, and takes rustdoc's markup out of the comments.
fn polished(mut c: String) -> String {
    for &(tag, is_declared_ahead) in TAGGED {
        let close = format!("}} {tag}_t;");
        if is_declared_ahead {
            reopen(&mut c, &close, &format!("struct {tag} {{"));
            c = c.replace(&close, "};");
        } else {
            reopen(&mut c, &close, &format!("typedef struct {tag} {{"));
        }
    }
    // ISO C has no enumerator wider than an `int`.
    reopen(&mut c, "} asdf_emitter_opt_t;", "__extension__ typedef enum {");
    let c = c.replace("\nextern ", "\nASDF_EXPORT extern ");
    let c =
        c.replace("/// # Safety\n///\n", "/// # Safety\n").replace("/// # Safety", "/// Requires:");
    let c = c.replace("[`", "`").replace("`]", "`");
    match c.trim() {
        "" => String::new(),
        c => format!("\n{c}\n\n"),
    }
}

/// Replaces the first line of the definition that ends with `close`, if there is one.
fn reopen(c: &mut String, close: &str, first_line: &str) {
    let Some(end) = c.find(close) else { return };
    let start = c[..end].rfind("\ntypedef ").expect("a definition with a comment") + 1;
    let length = c[start..].find('\n').expect("a definition of several lines");
    c.replace_range(start..start + length, first_line);
}
