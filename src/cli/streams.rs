//! What commands read and where they print. The path `-` is standard input or output, and an
//! input may be a URL.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use asdf::file::{Replacement, Source, Turn};
use asdf::schema::ndarray;
use asdf::storage::{FileSink, Sink};
use asdf::tree::NodeId;
use asdf::{Error, ErrorKind, File, Result, remote};
use rustix::fs::{OFlags, fcntl_getfl};

use super::progress;
use super::target::Target;

/// A compressed block that decodes to more than this is held in a temporary file.
const LARGEST_IN_MEMORY: u64 = 128 << 20;

static VERIFIES: AtomicBool = AtomicBool::new(false);

/// Chooses whether the files that are opened from now on check each block that is read.
pub fn verify_reads(verifies: bool) {
    VERIFIES.store(verifies, Relaxed);
}

/// Buffered standard output.
pub type Out = BufWriter<fs::File>;

/// Whether `path` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// `path`, or `device` in place of `-`.
pub fn or_device<'a>(path: &'a Path, device: &'a str) -> &'a Path {
    if is_standard(path) { Path::new(device) } else { path }
}

/// `path` as a URL, if it is one.
pub fn url(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| remote::is_url(text))
}

/// `path` for a message, in which a URL must show no secret.
pub fn shown(path: &Path) -> String {
    url(path).map_or_else(|| path.display().to_string(), remote::without_secrets)
}

/// Fails if `output` is a URL.
pub fn expect_local(output: &Path) -> Result<()> {
    url(output).map_or(Ok(()), |_| Err(about(output)(refusal("a URL cannot be written to"))))
}

/// The bytes of an input.
pub fn source(path: &Path) -> Result<Source> {
    let source = if is_standard(path) {
        Source::from_stream(io::stdin().lock())
    } else {
        url(path).map_or_else(|| Source::open(path), Source::open_url)
    };
    source.map_err(about(path))
}

/// Opens an ASDF file, checks its header, and warns of versions that are newer than this program.
pub fn open(path: &Path) -> Result<File> {
    let file = open_for_blocks(path)?;
    // What is wrong with the tree is for the commands that need it to report.
    for warning in file.version_warnings().unwrap_or_default() {
        super::complain("warning", format_args!("{}: {warning}", shown(path)));
    }
    Ok(file)
}

/// Opens an ASDF file and checks its header, without a look at its tree.
pub fn open_for_blocks(path: &Path) -> Result<File> {
    let mut file = File::from_source(source(path)?);
    file.limits.max_memory = Some(LARGEST_IN_MEMORY);
    file.limits.verifies = verifies_reads();
    file.framing().map_err(about(path))?;
    Ok(file)
}

/// Writes an ASDF file, all or nothing.
pub fn save(file: &mut File, target: Target) -> Result<()> {
    save_at(file, target.path())
}

/// Opens, changes and saves an ASDF file. Commands that do so to one file take turns.
pub fn edit(path: &Path, change: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    expect_local(path)?;
    let _turn = (!is_standard(path)).then(|| Turn::wait(path)).transpose()?;
    let mut file = open(path)?;
    change(&mut file).map_err(about(path))?;
    save_at(&mut file, path)
}

fn save_at(file: &mut File, path: &Path) -> Result<()> {
    if is_standard(path) {
        return write_at(path, |sink| file.write_to(sink));
    }
    progress::during("writing", |progress| file.save_reporting(path, progress))
}

/// Writes `value` on one line. JSON lets the control characters from DEL on stand bare, but
/// terminals obey some.
pub fn write_json(out: &mut impl Write, value: &serde_json::Value) -> Result<()> {
    for character in value.to_string().chars() {
        if character.is_control() {
            write!(out, "\\u{:04x}", u32::from(character))?;
        } else {
            out.write_all(character.encode_utf8(&mut [0; 4]).as_bytes())?;
        }
    }
    Ok(())
}

/// Fails if a write to `output` would destroy `input`.
pub fn expect_apart(input: &Path, output: &Path) -> Result<()> {
    let identity = |path, device| {
        let file = or_device(path, device).metadata().ok().filter(fs::Metadata::is_file)?;
        Some((file.dev(), file.ino()))
    };
    match (identity(input, "/dev/stdin"), identity(output, "/dev/stdout")) {
        (Some(read), Some(written)) if read == written => {
            Err(about(output)(refusal("the output would replace the input")))
        }
        _ => Ok(()),
    }
}

/// Fails if `output` is the external file that holds the array at `node`.
pub fn expect_apart_from_block(file: &File, node: NodeId, output: &Path) -> Result<()> {
    let Some(ndarray::Source::External(name)) = ndarray::source(file.tree()?, node) else {
        return Ok(());
    };
    file.external_path(name).map_or(Ok(()), |external| expect_apart(&external, output))
}

/// The error for a request that is not carried out.
pub fn refusal(cause: impl std::fmt::Display) -> Error {
    ErrorKind::InvalidArgument.because(cause)
}

/// Has an error of one of `kinds` end with `advice`, which names an option, if that `applies`.
/// For `map_err`.
pub fn advise(applies: bool, kinds: &[ErrorKind], advice: &str) -> impl Fn(Error) -> Error {
    move |error| match applies && kinds.contains(&error.kind()) {
        true => error.kind().because(format_args!("{error}; {advice}")),
        false => error,
    }
}

/// Whether reads check each block.
pub fn verifies_reads() -> bool {
    VERIFIES.load(Relaxed)
}

/// Names the file in an error, for `map_err`.
pub fn about(path: &Path) -> impl Fn(Error) -> Error {
    move |error| error.at(shown(path))
}

/// Standard output, without the search for line ends that `Stdout` makes in all that it is given.
fn output() -> Result<fs::File> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

/// Lends `write` the output, which is replaced all or nothing. Standard output is written
/// from where it stands. A terminal is refused, since a file's bytes could drive it.
pub fn write_binary(target: Target, write: impl FnOnce(&mut dyn Sink) -> Result<()>) -> Result<()> {
    write_at(target.path(), write)
}

fn write_at(path: &Path, write: impl FnOnce(&mut dyn Sink) -> Result<()>) -> Result<()> {
    let fill = |sink: &mut FileSink| {
        if sink.flush()?.is_terminal() {
            return Err(refusal("binary data is not written to a terminal; redirect or pipe it"));
        }
        write(sink)
    };
    if is_standard(path) {
        let mut sink = standard_sink()?;
        fill(&mut sink)?;
        return sink.finish().map(drop);
    }
    let mut replacement = Replacement::begin(path, None).map_err(about(path))?;
    fill(replacement.sink())?;
    replacement.commit().map_err(about(path))
}

/// Standard output. Only a file that it writes from the start can be patched.
fn standard_sink() -> Result<FileSink> {
    let mut output = output()?;
    let appends = fcntl_getfl(&output).map_or(true, |flags| flags.contains(OFlags::APPEND));
    if !appends && output.stream_position().is_ok_and(|position| position == 0) {
        return FileSink::new(output);
    }
    Ok(FileSink::sequential(output))
}

/// Lends standard output to `write`, and flushes it. The program ends quietly when the reader has
/// gone: pass the error on.
pub fn print<T>(write: impl FnOnce(&mut Out) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::with_capacity(64 << 10, output()?);
    let value = write(&mut out)?;
    out.flush()?;
    asdf::sys::check_closing(out.get_ref())?;
    Ok(value)
}

/// As [`print`], for a command whose exit status must stand even if the reader has gone.
pub fn print_if_read(write: impl FnOnce(&mut Out) -> Result<()>) -> Result<()> {
    print(write).or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

/// Whether `error` says only that nobody reads the output any more.
pub fn is_closed_pipe(error: &Error) -> bool {
    error.kind() == ErrorKind::System(libc::EPIPE)
}
