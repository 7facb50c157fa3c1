//! The types of `asdf/event.h`.

/// The parts of a file that a parser reports.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_event_type_t {
    /// The type of a NULL event.
    ASDF_NONE_EVENT = 0,
    /// Never reported.
    ASDF_BEGIN_EVENT = 1,
    /// The `#ASDF` line.
    ASDF_ASDF_VERSION_EVENT = 2,
    /// The `#ASDF_STANDARD` line.
    ASDF_STANDARD_VERSION_EVENT = 3,
    /// Any other comment line before the tree.
    ASDF_COMMENT_EVENT = 4,
    /// The tree begins.
    ASDF_TREE_START_EVENT = 5,
    /// A step through the tree, if `ASDF_PARSER_OPT_EMIT_YAML_EVENTS` is set.
    ASDF_YAML_EVENT = 6,
    /// The tree has ended.
    ASDF_TREE_END_EVENT = 7,
    /// A binary block.
    ASDF_BLOCK_EVENT = 8,
    /// Never reported.
    ASDF_PADDING_EVENT = 9,
    /// The block index. It is reported before the tree, if the input can seek.
    ASDF_BLOCK_INDEX_EVENT = 10,
    /// The file has ended.
    ASDF_END_EVENT = 11,
    /// The number of event types; not itself a type.
    ASDF_EVENT_TYPE_COUNT = 12,
}
