"""An open file."""

from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from typing import Any

from ._cutout import Angle, Size, Window, cut
from ._inputs import Openable
from ._library import CData, StrPath
from ._resolve import resolve
from ._source import Source
from ._survey import as_it_stands, drawing, matching_paths, overview
from ._tree import ABSENT, Tree
from ._validation import Problems, validate
from ._write import save
from .cube import Cube
from .table import Table
from .wcs import WCS


def open(path: Openable, *, verify: bool = False) -> "File":
    """Opens an ASDF file. Changes stay in memory until `File.save`.

    It may be a path, an `http://`, `https://` or `s3://` URL, bytes, or a binary file object.
    With `verify`, an array whose block does not match its checksum cannot be read.
    """
    return File(path, verify=verify)


class File(MutableMapping[Any, Any]):
    """Maps paths such as `meta/exposure/0` to values and lazy arrays. Threads may share it."""

    def __init__(self, path: Openable, *, verify: bool = False) -> None:
        source = Source(path, verify)
        source.warn_of_versions(stacklevel=3)
        self.path = source.path
        self._tree: Tree | None = Tree(source)
        self._settled = self._tree.settled
        # Each save starts from the file as it was opened, and must not undo an earlier choice.
        self._compression: str | None = "input"

    def close(self) -> None:
        """Ends the use of the file. Values and arrays that were taken from it stay valid."""
        self._tree, self._settled = None, {}

    def __enter__(self) -> "File":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def closed(self) -> bool:
        return self._tree is None

    @property
    def tree(self) -> Any:
        """The whole tree."""
        return self._open_tree().root

    _whole_tree = tree

    @property
    def pointer(self) -> CData:
        """The `asdf_file_t *` for `libasdf.lib`, as it was opened. It lasts while referred to."""
        return self._open_tree().source.pointer

    def _open_source(self) -> Source:
        """The file with its unsaved changes."""
        return as_it_stands(self._open_tree())

    def _open_tree(self) -> Tree:
        tree = self._tree
        if tree is None:
            raise ValueError(f"{self.path}: the file is closed")
        return tree

    def __getitem__(self, path: Any) -> Any:
        value = self._settled.get(path, ABSENT)
        if value is ABSENT and (value := self._open_tree().get(path)) is ABSENT:
            raise self._open_tree().why_absent(path)
        return value

    def get(self, path: Any, default: Any = None) -> Any:
        value = self._settled.get(path, ABSENT)
        if value is ABSENT:
            value = self._open_tree().get(path)
        return default if value is ABSENT else value

    def __contains__(self, path: object) -> bool:
        return self.get(path, ABSENT) is not ABSENT

    def __setitem__(self, path: Any, value: Any) -> None:
        """Puts `value` at `path`, and makes the mappings that are missing on the way."""
        self._open_tree().set(path, value)

    def __delitem__(self, path: Any) -> None:
        place = self._open_tree().place(path)
        if place is None:
            raise self._open_tree().why_absent(path)
        del place[0][place[1]]

    def save(self, path: StrPath | None = None, compression: str | None = "input") -> None:
        """Writes the file with its changes, all or nothing; by default over itself.

        What was not changed stays as it is stored. `compression` is as for `libasdf.write`.
        """
        tree = self._open_tree()
        if path is None and not tree.source.is_local:
            raise ValueError(f"{self.path}: the file is not on a disk, so save() needs a path")
        chosen = self._compression if compression == "input" else compression
        save(self.path if path is None else path, tree.root, chosen, tree.source)
        if path is None:
            self._compression = chosen

    def convert(self, path: str = "") -> Any:
        """The value at `path` as the objects that Python asdf makes of it, which must be installed.

        Changes to the result are saved with the file.
        """
        return self._open_tree().convert(path)

    def info(self, path: str = "", depth: int | None = None) -> None:
        """Prints the tree under `path` as `asdf info` does, down to `depth` levels."""
        print(drawing(self._open_tree(), path, depth), end="")

    def search(
        self,
        pattern: str | None = None,
        *,
        key: str | None = None,
        value: str | None = None,
        tag: str | None = None,
        ignore_case: bool = False,
    ) -> dict[str, Any]:
        """The paths and values that match all regular expressions given, as `asdf search` finds.

        `pattern` may match the key, the value or the tag.
        """
        paths = matching_paths(self._open_tree(), [pattern, key, value, tag], ignore_case)
        return {path: self.get(path) for path in paths}

    def validate(
        self,
        schema: StrPath | None = None,
        *,
        schemas: Iterable[StrPath] | StrPath = (),
        strict: bool = False,
    ) -> Problems:
        """What is wrong with the file as it now is, by the schemas of its tags: nothing, if empty.

        `schema` is one more, for the whole tree: its file or its `id`. `schemas` are folders to
        look in before the installed packages. With `strict`, a tag without a schema is a problem.
        """
        return validate(self._open_source(), schema, schemas, strict)

    def table(self, path: str = "data") -> Table:
        """The table at `path`: a mapping from names to lazy columns."""
        return Table(self._open_source(), path)

    def resolve(self, path: str = "") -> Any:
        """A copy of the value at `path`, with its target in place of each `$ref`.

        A reference may name a file in the folder of its own file, or below that.
        """
        return resolve(self._open_source(), path)

    def cube(self, path: str = "data", axes: str | Sequence[str] | None = None) -> Cube:
        """The array at `path` as an image cube, which uses the data from `asdf cube build`.

        `axes` names the roles of its axes, as in `"z,stokes,y,x"`, in place of its header.
        """
        return Cube(self._open_source(), path, axes)

    def cutout(
        self,
        output: StrPath,
        ra: Angle,
        dec: Angle,
        size: Size,
        *,
        image: str | None = None,
        wcs: str | None = None,
    ) -> Window:
        """Writes a stamp of the file around the pixel nearest to a sky position.

        Every array of the image's shape is cut, and the WCS shifted. `image` and `wcs` are their
        paths, which are found if they are not given.
        """
        stamps = [(output, ra, dec)]
        (window,) = cut(self._open_source(), stamps, size, (image, wcs), may_miss=False)
        assert window
        return window

    def cutouts(
        self,
        stamps: Iterable[tuple[StrPath, Angle, Angle]],
        size: Size,
        *,
        image: str | None = None,
        wcs: str | None = None,
    ) -> list[Window | None]:
        """As `cutout` for each output, RA and Dec. One outside the image gives None and no file."""
        return cut(self._open_source(), stamps, size, (image, wcs), may_miss=True)

    def wcs(self, path: str | None = None) -> WCS:
        """The gwcs at `path`, or the file's only one."""
        return WCS(self._open_source(), path)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tree)

    def __len__(self) -> int:
        return len(self.tree)

    def items(self) -> Any:
        return self.tree.items()

    def values(self) -> Any:
        return self.tree.values()

    def clear(self) -> None:
        self.tree.clear()

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        title = f"<libasdf.File {self.path!r}{', closed' * self.closed}>"
        return title if self._tree is None else title + overview(self._tree)
