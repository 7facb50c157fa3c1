//! Cuts a header down to what `cffi.FFI().cdef` accepts.

/// The system's types that the interface embeds, as glibc and musl lay them out.
pub const PREAMBLE: &str = "\
struct timespec { long tv_sec; long tv_nsec; };
struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};
";

/// The declarations of a header, given its generated part and the hand-written C around that.
pub fn of_header(before: &str, generated: &str, after: &str) -> String {
    let lines = plain_declarations(before)
        .chain(generated.lines().filter(|line| !line.starts_with('#') || is_number_macro(line)))
        .chain(plain_declarations(after))
        .filter(|line| !line.is_empty() && !line.trim_start().starts_with("//"));
    let text: String = lines.flat_map(|line| [line, "\n"]).collect();
    ["ASDF_EXPORT ", "ASDF_EXPORT\n", "__extension__ "]
        .iter()
        .fold(text, |text, mark| text.replace(mark, ""))
}

/// The lines of hand-written C that make up handle types, prototypes and numeric macros.
fn plain_declarations(c: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    c.lines().filter(move |line| {
        let keep =
            is_inside || line.starts_with("typedef struct ") || line.starts_with("ASDF_EXPORT ");
        is_inside = keep && !line.ends_with(';');
        keep || is_number_macro(line)
    })
}

fn is_number_macro(line: &str) -> bool {
    let definition = line.strip_prefix("#define ").and_then(|rest| rest.split_once(' '));
    definition.is_some_and(|(_, value)| value.parse::<i64>().is_ok())
}
