"""Runs a program on a terminal of its own, and types the lines of standard input into it.

A line that begins with "secret " is typed once the terminal has stopped echoing, as it has by the time a person types.
"""

import os
import pty
import sys
import termios
import threading
import time

pid, terminal = pty.fork()
if pid == 0:
    os.execv(sys.argv[1], sys.argv[1:])


def type_lines() -> None:
    while line := sys.stdin.readline():
        while line.startswith("secret ") and termios.tcgetattr(terminal)[3] & termios.ECHO:
            time.sleep(0.01)
        os.write(terminal, line.removeprefix("secret ").encode())


threading.Thread(target=type_lines, daemon=True).start()
try:
    while shown := os.read(terminal, 4096):
        os.write(1, shown)
except OSError:
    pass
os._exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
