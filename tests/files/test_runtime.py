import time
from concurrent.futures import ThreadPoolExecutor

from analysis.files import runtime


def test_a_download_with_a_wrong_checksum_is_never_kept(tmp_path, monkeypatch):
    def download(folder):
        for name in runtime.SHA256:
            (folder / name).write_text("something else")
        return folder

    monkeypatch.setattr(runtime, "cached_runtime", lambda: tmp_path / "python.js")
    monkeypatch.setattr(runtime, "_download", download)
    said, warned = [], []
    assert runtime.find_runtime(said.append, warned.append) is None
    assert "wrong checksum" in warned[0]
    assert {file.name for file in tmp_path.iterdir()} <= {"python.lock"}
    (tmp_path / "python.js").touch()
    assert runtime.find_runtime(said.append, warned.append) and len(said) == len(warned) == 1


def test_two_first_renders_at_once_fetch_it_once(tmp_path, monkeypatch):
    fetched = []

    def fetch(file):
        fetched.append(file)
        time.sleep(0.2)  # long enough for the other to find that it is missing
        file.touch()

    monkeypatch.setattr(runtime, "cached_runtime", lambda: tmp_path / "python.js")
    monkeypatch.setattr(runtime, "_fetch", fetch)
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(runtime.find_runtime, [print] * 2, [print] * 2, timeout=10))
    assert found == 2 * fetched == 2 * [tmp_path / "python.js"]
