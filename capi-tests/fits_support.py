"""What the tests of `asdf from-fits` and `asdf to-fits` share."""

import sys
import warnings
from contextlib import contextmanager

import asdf
import numpy as np
from astropy.io import fits


def records(*cards, data=b"", filler=b"\0"):
    """An HDU with exactly these cards and bytes."""
    header = "".join(card.ljust(80) for card in [*cards, "END"]).encode("latin-1")
    return header + b" " * (-len(header) % 2880) + data + filler * (-len(data) % 2880)


def image(raw, *cards, **keywords):
    """A primary HDU that stores `raw` as it is, whatever the keywords say."""
    bitpix = 8 * raw.itemsize * (-1 if raw.dtype.kind == "f" else 1)
    axes = {f"NAXIS{number}": length for number, length in enumerate(raw.shape[::-1], 1)}
    values = {"SIMPLE": True, "BITPIX": bitpix, "NAXIS": raw.ndim} | axes | keywords
    made = [fits.Card(*item).image for item in values.items()]
    return records(*made, *cards, data=raw.astype(raw.dtype.newbyteorder(">")).tobytes())


def noise(dtype, shape=(37, 53)):
    """Random bits, with the ends of an integer type's range among them."""
    dtype = np.dtype(dtype)
    bits = np.random.default_rng(1).bytes(int(np.prod(shape)) * dtype.itemsize)
    values = np.frombuffer(bits, dtype).reshape(shape).copy()
    if dtype.kind in "iu":
        values.flat[:3] = np.iinfo(dtype).min, np.iinfo(dtype).max, 0
    return values


def assert_same(actual, expected):
    assert (actual.dtype.name, actual.shape) == (expected.dtype.name, expected.shape)
    np.testing.assert_array_equal(actual, expected)


def peak_memory(run, *command):
    """The most resident bytes of a command on two threads."""
    # A child starts with its parent's peak, so a small parent stands in between.
    peak = "import os, sys; print(os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)[2][2])"
    return 1024 * int(run(sys.executable, "-c", peak, *command, env={"ASDF_NUM_THREADS": 2}).stdout)


class Converter:
    """Converts in.fits to in.asdf, and that to out.fits."""

    def __init__(self, run, program, folder):
        self.run, self.program, self.folder = run, program, folder
        self.fits, self.asdf, self.out = (folder / n for n in ("in.fits", "in.asdf", "out.fits"))

    def __call__(self, *arguments, **options):
        return self.run(self.program, *arguments, cwd=self.folder, **options)

    def load(self, content):
        """Imports bytes or HDUs, checks that they come back, and gives the warnings."""
        if isinstance(content, bytes):
            self.fits.write_bytes(content)
        else:
            content.writeto(self.fits, overwrite=True)
        said = self("from-fits", self.fits, self.asdf).stderr
        self.assert_comes_back()
        return said

    def assert_comes_back(self):
        assert self("to-fits", self.asdf, self.out).stderr == ""
        assert self.out.read_bytes() == self.fits.read_bytes()

    @contextmanager
    def tree(self):
        """The file as Python asdf sees it with no plug-in, which must give no warning."""
        with asdf.config_context() as config, warnings.catch_warnings():
            warnings.simplefilter("error")
            for extension in list(config.extensions):
                if extension.package_name != "asdf":
                    config.remove_extension(extension)
            with asdf.open(self.asdf, lazy_load=False, validate_checksums=True) as file:
                file.validate()
                yield file

    @contextmanager
    def editing(self, **options):
        edited = self.folder / "edited.asdf"
        with self.tree() as file:
            yield file
            file.write_to(edited, **options)
        edited.replace(self.asdf)

    def export(self, *options, says=None):
        """The HDUs of the export, which astropy must find flawless."""
        said = self("to-fits", self.asdf, self.out, *options).stderr
        assert says in said if says else said == ""
        assert self.out.stat().st_size % 2880 == 0
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            with fits.open(self.out, checksum=True, memmap=False, lazy_load_hdus=False) as hdus:
                hdus.verify("exception")
                for hdu in hdus:
                    hdu.stored, hdu.values = hdu.header.copy(), hdu.data
                return list(hdus)

    def refusal(self, command, *options):
        """The error of a command that must fail and leave its output alone."""
        output = self.folder / "precious"
        output.write_text("precious")
        before = set(self.folder.iterdir())
        source = self.fits if command == "from-fits" else self.asdf
        done = self(command, source, output, "--force", *options, check=False)
        assert done.returncode == 1, done.stderr
        assert (output.read_text(), set(self.folder.iterdir())) == ("precious", before)
        return done.stderr
