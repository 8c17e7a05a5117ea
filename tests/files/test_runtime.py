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
    assert "wrong checksum" in warned[0] and not list(tmp_path.iterdir())
    (tmp_path / "python.js").touch()
    assert runtime.find_runtime(said.append, warned.append) and len(said) == len(warned) == 1
