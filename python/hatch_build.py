"""Builds the shared library and its declarations into the wheel."""

import os
import runpy
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildLibrary(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root, cargo = Path(self.root), os.environ.get("CARGO", "cargo")
        if not shutil.which(cargo):
            raise SystemExit("building libasdf needs Rust, but cargo is not on the PATH")
        target = root / os.environ.get("CARGO_TARGET_DIR", "target")
        options = ["--locked", "--release", "--lib", "--no-default-features", "--target-dir"]
        subprocess.run([cargo, "build", *options, target], cwd=root, check=True)
        library, declare = (
            target / "release/libasdf.so",
            runpy.run_path(f"{root}/python/declare.py"),
        )
        if version == "editable":
            (declare["PACKAGE"] / library.name).unlink(missing_ok=True)
            shutil.copy(library, declare["declare"](declare["PACKAGE"]).parent)
        else:
            for path in library, declare["declare"](target):
                build_data["force_include"][str(path)] = f"libasdf/{path.name}"
        # The library does not use Python's C interface, so one wheel serves every version.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(tag=f"py3-none-{platform}", pure_python=False)
