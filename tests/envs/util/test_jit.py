import subprocess
import sys

KERNEL = "from league_envs._util.jit import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"
PROGRAM = "from caller import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


def test_the_disk_cache_sees_an_edit_to_a_callee_in_another_file(tmp_path):
    def result_and_cache_hits(constant):
        (tmp_path / "callee.py").write_text(KERNEL.format("", "inner", constant))
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    caller = KERNEL.format("from callee import inner", "outer", "inner()")
    (tmp_path / "caller.py").write_text(caller)
    assert [result_and_cache_hits(n) for n in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
