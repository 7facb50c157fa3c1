//! The types of `asdf/error.h`.

/// The cause of the last error of a file or parser.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_error_code_t {
    /// No error has been recorded.
    ASDF_ERR_NONE = 0,
    /// The library reached a state that it has no name for.
    ASDF_ERR_UNKNOWN_STATE = 1,
    /// The input or output could not be set up.
    ASDF_ERR_STREAM_INIT_FAILED = 2,
    /// A change was asked of a read-only file.
    ASDF_ERR_STREAM_READ_ONLY = 3,
    /// The input does not start as an ASDF file does.
    ASDF_ERR_INVALID_ASDF_HEADER = 4,
    /// The input ends before something that it declares.
    ASDF_ERR_UNEXPECTED_EOF = 5,
    /// A block header contradicts itself.
    ASDF_ERR_INVALID_BLOCK_HEADER = 6,
    /// Something else stands where a block must start.
    ASDF_ERR_BLOCK_MAGIC_MISMATCH = 7,
    /// The YAML parser could not be set up.
    ASDF_ERR_YAML_PARSER_INIT_FAILED = 8,
    /// The tree is malformed.
    ASDF_ERR_YAML_PARSE_FAILED = 9,
    /// Memory could not be had.
    ASDF_ERR_OUT_OF_MEMORY = 10,
    /// The operating system refused; `asdf_error_errno` says why.
    ASDF_ERR_SYSTEM = 11,
    /// An argument is unusable. `ASDF_ERROR_COMMON` takes two strings: its name and its value.
    ASDF_ERR_INVALID_ARGUMENT = 12,
    /// A compressor is not supported. `ASDF_ERROR_COMMON` takes one string: its name.
    ASDF_ERR_UNKNOWN_COMPRESSION = 13,
    /// Bytes could not be compressed or decompressed. `ASDF_ERROR_COMMON` takes one string: the
    /// reason.
    ASDF_ERR_COMPRESSION_FAILED = 14,
    /// An extension cannot write its type. `ASDF_ERROR_COMMON` takes one string: its tag.
    ASDF_ERR_EXTENSION_NOT_FOUND = 15,
    /// The input is past a documented limit. `ASDF_ERROR_COMMON` takes one string: which limit.
    ASDF_ERR_OVER_LIMIT = 16,
}
