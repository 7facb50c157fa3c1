"""Makes a Roman level 2 product of noise, as roman_datamodels writes one."""

import argparse
from pathlib import Path
from typing import Any

import asdf
import numpy as np
from roman_datamodels.datamodels import ImageModel

SIZE = 4088
HALF_FLOATS = ("err", "var_poisson", "chisq", "dumo")
ARRAYS = ("data", "dq", *HALF_FLOATS)


def find_wcs(node: Any) -> Any:
    """The first value under a key `wcs`, at any depth, or None."""
    if not hasattr(node, "items"):
        return None
    found = (value if key == "wcs" else find_wcs(value) for key, value in node.items())
    return next((wcs for wcs in found if wcs is not None), None)


def product(wcs: Any, size: int = SIZE) -> Any:
    """An ImageModel of `size` pixels a side. The WCS is bounded to it."""
    random = np.random.default_rng(1)
    shape = (size, size)
    model = ImageModel.create_fake_data(shape=(8, 8))
    model.data = random.normal(1.0, 0.1, shape).astype(np.float32)
    model.dq = (random.random(shape) < 0.01).astype(np.uint32) << 2
    for name in HALF_FLOATS:
        model[name] = random.normal(1.0, 0.1, shape).astype(np.float16)
    wcs.bounding_box = ((-0.5, size - 0.5),) * 2
    model.meta.wcs = wcs
    corners = " ".join(f"{angle:.9f}" for angle in wcs.footprint().ravel())
    model.meta.wcsinfo.s_region = f"POLYGON ICRS {corners}"
    return model


def write(path: Path, wcs_file: Path, compression: str | None = None, size: int = SIZE) -> None:
    """Writes the product, with the WCS that `wcs_file` holds."""
    with asdf.open(wcs_file, lazy_load=False) as source:
        wcs = find_wcs(source.tree)
        if wcs is None:
            raise SystemExit(f"{wcs_file} has no key named wcs")
        product(wcs, size).save(path, all_array_compression=compression)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wcs", type=Path, help="an ASDF file with a gwcs under a key named wcs")
    parser.add_argument("output", type=Path)
    parser.add_argument("--compression", choices=["lz4", "zlib"])
    parser.add_argument("--size", type=int, default=SIZE, help="pixels on a side")
    args = parser.parse_args()
    write(args.output, args.wcs, args.compression, args.size)


if __name__ == "__main__":
    main()
