import subprocess
import sys

KERNEL = "from league_base.jit import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"
PROGRAM = "from caller import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


def test_the_disk_cache_sees_an_edit_to_a_callee_in_another_file(tmp_path):
    def result_and_cache_hits(constant):
        (tmp_path / "callee.py").write_text(KERNEL.format("", "inner", constant))
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    caller = KERNEL.format("from callee import inner", "outer", "inner()")
    (tmp_path / "caller.py").write_text(caller)
    assert [result_and_cache_hits(n) for n in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def run_alone(folder, prelude):
    """The kernel's result and its cache hits, and what was said on standard error."""
    (folder / "caller.py").write_text(KERNEL.format("", "outer", 7))
    command = [sys.executable, "-B", "-c", f"{prelude}\n{PROGRAM}"]
    done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split(), done.stderr


def test_the_cache_is_off_if_numba_has_renamed_what_keeps_it_fresh(tmp_path):
    renamed = (
        "from numba.core import caching; caching.IndexDataCacheFile.__init__ = lambda *a, **k: None"
    )
    printed, said = run_alone(tmp_path, renamed)
    assert printed == ["7", "0"] and said.count("every start compiles") == 1
    assert not list(tmp_path.rglob("*.nbi"))


def test_a_lock_that_cannot_be_opened_costs_only_the_cache(tmp_path):
    """As another user's would be. A folder in its place stops root too."""
    (tmp_path / "__pycache__" / "numba.lock").mkdir(parents=True)
    assert run_alone(tmp_path, "") == (["7", "0"], "")


def test_any_user_may_take_the_lock(tmp_path):
    report = "import atexit, os; atexit.register(lambda: print(*{oct(m) for m in modes}))"
    watch = "modes = []; unlock = __import__('fcntl').flock; __import__('fcntl').flock = "
    watch += "lambda fd, how: modes.append(os.fstat(fd).st_mode & 0o777) or unlock(fd, how)"
    assert "0o666" in run_alone(tmp_path, f"{report}\n{watch}")[0]
