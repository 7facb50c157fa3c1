//! Finds where the parts of a file lie. Parses no YAML and touches no block.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};

use crate::block::{INDEX_HEADER, MAGIC};
use crate::storage::Source;
use crate::{Error, ErrorKind, Result, version};

/// What some editors put before the text that they save.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The header lines of a file, and the places of its tree and blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Framing {
    /// The version on the `#ASDF` line.
    pub format_version: String,
    /// The version on the `#ASDF_STANDARD` line.
    pub standard_version: Option<String>,
    /// The other header lines, without their `#`.
    pub comments: Vec<String>,
    /// From `%YAML` (or `---`) through the `...` line.
    pub tree: Option<Range<usize>>,
    /// Where the search for the first block starts.
    pub blocks_from: usize,
}

impl Framing {
    /// As [`Framing::scan`]. Of a source that must be asked, it takes little more than the tree.
    pub fn read(file: &Source) -> Result<Self> {
        /// Enough to tell a line or a token that the end of the head has cut.
        const MARGIN: usize = 32;
        let mut size = if file.can_lend() { file.len() } else { 16 << 10 };
        loop {
            let outcome = file.slice(0..size).with_bytes(|head| {
                let outcome = Self::scan(head);
                let needs_more = || match &outcome {
                    Ok(framing) => framing.blocks_from + MARGIN > head.len(),
                    Err(error) => {
                        error.kind() == ErrorKind::Truncated && memmem::find(head, MAGIC).is_none()
                    }
                };
                if size < file.len() && needs_more() { Ok(None) } else { outcome.map(Some) }
            })?;
            match outcome {
                Some(framing) => return Ok(framing),
                None if size > crate::tree::MAX_TREE_BYTES as u64 => {
                    return Err(ErrorKind::OverLimit.because("the tree is larger than 2 GiB"));
                }
                None => size *= 4,
            }
        }
    }

    /// Reads the header of `file` and finds the end of its tree.
    pub fn scan(file: &[u8]) -> Result<Self> {
        let (format_version, mut rest) = first_line(file)?;
        let mut framing = Self { format_version, ..Self::default() };
        loop {
            let padding = rest.iter().take_while(|&&byte| is_padding(byte)).count();
            rest = &rest[padding..];
            if !rest.starts_with(b"#") || rest.starts_with(INDEX_HEADER) {
                break;
            }
            let comment;
            (comment, rest) = split_line(&rest[1..]);
            let version = comment.strip_prefix(b"ASDF_STANDARD ").map(<[u8]>::trim_ascii);
            match version.filter(|version| version.first().is_some_and(u8::is_ascii_digit)) {
                Some(version) if framing.standard_version.is_none() => {
                    framing.standard_version = Some(text(version));
                }
                _ => framing.comments.push(text(comment)),
            }
        }
        framing.check_versions()?;
        let start = file.len() - rest.len();
        framing.blocks_from = start;
        if rest.starts_with(b"%") || rest.starts_with(b"---") {
            framing.blocks_from = tree_end(file, start)?;
            framing.tree = Some(start..framing.blocks_from);
        } else if !agrees(rest, MAGIC) && !agrees(rest, INDEX_HEADER) {
            let error = ErrorKind::Header.because("expected \"%YAML\", \"---\" or a block");
            return Err(at_line(error, file, start));
        }
        Ok(framing)
    }

    /// Refuses unknown major versions, and warns of newer minor ones.
    pub(crate) fn check_versions(&self) -> Result<Vec<String>> {
        let format = version::check("the ASDF format", &self.format_version, version::FORMAT)
            .map_err(|error| error.at("line 1"));
        let standard = (self.standard_version.as_ref()).map(|own| {
            version::check("the ASDF standard", own, version::STANDARD)
                .map_err(|error| error.at("line 2"))
        });
        [format].into_iter().chain(standard).filter_map(Result::transpose).collect()
    }
}

/// Whether writers fill unused space with `byte`.
pub(crate) fn is_padding(byte: u8) -> bool {
    byte == 0 || byte.is_ascii_whitespace()
}

/// Whether `bytes` start with `token`, or end within it.
pub(crate) fn agrees(bytes: &[u8], token: &[u8]) -> bool {
    bytes.starts_with(token) || token.starts_with(bytes)
}

/// The error for input that does not even begin as an ASDF file.
fn no_header(file: &[u8]) -> Error {
    let (kind, cause) = match file {
        [] => (ErrorKind::Empty, "it is empty"),
        [0x1f, 0x8b, ..] | [b'B', b'Z', b'h', ..] => (
            ErrorKind::NotAsdf,
            "it is compressed as a whole; unpack it, or give it to `asdf from-fits` if it is FITS",
        ),
        _ => (ErrorKind::NotAsdf, "it does not start with \"#ASDF \""),
    };
    kind.because(format_args!("line 1: not an ASDF file: {cause}"))
}

/// The format version, and what follows its line.
fn first_line(file: &[u8]) -> Result<(String, &[u8])> {
    let refuse = |cause| at_line(ErrorKind::Header.because(cause), file, 0);
    let Some(rest) = file.strip_prefix(BYTE_ORDER_MARK).unwrap_or(file).strip_prefix(b"#ASDF ")
    else {
        return Err(no_header(file));
    };
    let (version, rest) = split_line(rest);
    let version = version.trim_ascii();
    if version.contains(&b'\r') {
        return Err(refuse("its lines end in a bare carriage return; save it with LF or CRLF"));
    }
    if !version.first().is_some_and(u8::is_ascii_digit) || !version.iter().all(u8::is_ascii_graphic)
    {
        return Err(refuse("not an ASDF file: no version follows \"#ASDF\""));
    }
    Ok((text(version), rest))
}

/// The offset after the `...` line of the tree that begins at `start`.
fn tree_end(file: &[u8], start: usize) -> Result<usize> {
    let end = memmem::find_iter(&file[start..], b"\n...").find_map(|at| {
        let after = &file[start + at + 4..];
        if after.starts_with(MAGIC) {
            return Some(file.len() - after.len());
        }
        let (line, rest) = split_line(after);
        let is_comment = line.starts_with(b" ") && line.trim_ascii().starts_with(b"#");
        (is_comment || line.iter().copied().all(is_padding)).then(|| file.len() - rest.len())
    });
    // The magic is not UTF-8, so a marker beyond it belongs to a block or to the index.
    let (place, cause) = match (memmem::find(&file[start..end.unwrap_or(file.len())], MAGIC), end) {
        (None, Some(end)) => return Ok(end),
        (Some(at), _) => (start + at, "a block starts before the tree's closing \"...\" line"),
        (None, None) => (file.len(), "the file ends before the tree's closing \"...\" line"),
    };
    Err(at_line(ErrorKind::Truncated.because(cause), file, place))
}

/// The first line without its end, and what follows it.
fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    let (line, rest) = match memchr(b'\n', bytes) {
        Some(end) => (&bytes[..end], &bytes[end + 1..]),
        None => (bytes, &[][..]),
    };
    (line.strip_suffix(b"\r").unwrap_or(line), rest)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The number of the line that holds `offset`, from 1.
pub(crate) fn line_number(file: &[u8], offset: usize) -> usize {
    memchr_iter(b'\n', &file[..offset]).count() + 1
}

fn at_line(error: Error, file: &[u8], offset: usize) -> Error {
    error.at(format_args!("line {}", line_number(file, offset)))
}
