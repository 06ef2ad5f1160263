"""Wall-clock timing of function calls and of the `glyphspot` command."""

import subprocess
import time

from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND


def time_call_ms(function, *arguments, **options):
    start_time = time.perf_counter()
    function(*arguments, **options)
    return 1000 * (time.perf_counter() - start_time)


def time_command_ms(*arguments, monitor=None):
    """Time `glyphspot *arguments`, including startup. The command must succeed.

    By default its output is discarded. `monitor` is instead called with the running process, for a
    long command whose output should stay visible.
    """

    def run_command():
        command = [*GLYPHSPOT_COMMAND, *arguments]
        streams = {} if monitor else {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, env=ENVIRONMENT, text=True, **streams) as process:
            if monitor:
                monitor(process)
            _, stderr = process.communicate()
        assert process.returncode == 0, f"{command} exited with {process.returncode}: {stderr}"

    return time_call_ms(run_command)
