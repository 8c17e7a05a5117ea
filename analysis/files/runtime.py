"""Python for the page: Pyodide and numpy, fetched once into the user's cache, as one script.

A page that is opened from a file cannot fetch its neighbours, but it can load one as a script.
"""

import base64
import gzip
import hashlib
import io
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from analysis.errors import RenderError
from analysis.files.quarto import find_quarto

PYODIDE, NUMPY = "314.0.8", "2.6.0"
PLATFORM, PYTHON = "pyemscripten_2026_0_wasm32", "3.14"  # which that Pyodide takes wheels for
WHEEL = f"numpy-{NUMPY}-cp314-cp314-{PLATFORM}.whl"
SHA256 = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
    "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
    WHEEL: "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
}
PATIENCE = 300  # seconds for each of the two downloads, which is enough for a slow line
NOTICE = f"""/* Python for report.html, which loads this file when a reader first presses Run.
It holds Pyodide {PYODIDE}, unchanged, under the Mozilla Public License 2.0
(https://mozilla.org/MPL/2.0/). Its source is at https://github.com/pyodide/pyodide.
Pyodide includes CPython, under the PSF License (https://docs.python.org/3/license.html).
It also holds numpy {NUMPY} without its tests, under the BSD licence, whose text is in numpy.zip. */
"""
# Quarto's own Deno fetches the package, so the user needs no Node.
_FETCH = f"""import "npm:pyodide@{PYODIDE}";
const folder = import.meta.resolve("npm:pyodide@{PYODIDE}");
for (const name of Deno.args) await Deno.copyFile(new URL(name, folder), name);
"""


def cached_runtime() -> Path:
    name = f"python-{PYODIDE}-numpy-{NUMPY}.js"
    return platformdirs.user_cache_path("price-report", appauthor=False) / name


def find_runtime(say: Callable[[str], None], warn: Callable[[str], None]) -> Path | None:
    """None if it is not in the cache, and cannot be had."""
    runtime = cached_runtime()
    if runtime.is_file():
        return runtime
    say(f"Fetching Python for the page, once: Pyodide {PYODIDE} and numpy, into {runtime.parent}")
    try:
        runtime.parent.mkdir(parents=True, exist_ok=True)
        # Two first renders at once would each spoil what Quarto unpacks for the other.
        with FileLock(runtime.with_suffix(".lock")):
            if not runtime.is_file():
                _fetch(runtime)
    except (OSError, RenderError, subprocess.SubprocessError) as error:
        cause = "the download failed" if isinstance(error, subprocess.SubprocessError) else error
        warn(
            f"report.html cannot run its listings or mark its exercises, since {cause}; "
            "render again with a network, and Python will be fetched for it"
        )
        return None
    return runtime


def _fetch(runtime: Path) -> None:
    with tempfile.TemporaryDirectory(dir=runtime.parent) as folder:
        draft = Path(folder, runtime.name)
        draft.write_text(_as_script(_checked(_download(Path(folder)))), encoding="ascii")
        draft.replace(runtime)


def _download(folder: Path) -> Path:
    (folder / "fetch.ts").write_text(_FETCH, encoding="utf-8")
    pyodide = find_quarto(), "run", "fetch.ts", *(name for name in SHA256 if name != WHEEL)
    numpy = sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"
    options = "--platform", PLATFORM, "--python-version", PYTHON, "--retries", "1"
    for command in (pyodide, (*numpy, *options, f"numpy=={NUMPY}")):
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=PATIENCE)
    return folder


def _checked(folder: Path) -> dict[str, bytes]:
    files = {name: (folder / name).read_bytes() for name in SHA256}
    for name, content in files.items():
        if hashlib.sha256(content).hexdigest() != SHA256[name]:
            raise RenderError(f"the download of {name} has the wrong checksum")
    return files


def _as_script(files: dict[str, bytes]) -> str:
    files = dict(files)
    files["numpy.zip"] = _without_tests(files.pop(WHEEL))
    packed = {
        name: base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()
        for name, content in files.items()
    }
    return f"{NOTICE}globalThis.priceReportRuntime = {json.dumps(packed)};\n"


def _without_tests(wheel: bytes) -> bytes:
    """Not compressed, since the browser unpacks the whole far faster than Python would."""
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(wheel)) as whole, zipfile.ZipFile(content, "w") as slim:
        for name in whole.namelist():
            if "/tests/" not in name and not name.endswith((".pyi", ".h", ".a")):
                slim.writestr(zipfile.ZipInfo(name), whole.read(name))
    return content.getvalue()
