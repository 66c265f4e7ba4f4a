"""A shell in a tmux of its own, to run `profq view` in and to read the screen of."""

import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from harness import PROFQ, environment
from tools import need

PATIENCE_SECONDS = 60
PROMPT = "ready>"
STATUS = re.compile(r"status=(\d+)\.")


def wait_until(read, is_done):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_done(value := read()):
        assert time.monotonic() < deadline, f"gave up waiting, at:\n{value}"
        time.sleep(0.01)
    return value


def squeezed(screen):
    """The lines that are not empty, with each run of spaces as one."""
    return [" ".join(line.split()) for line in screen.splitlines() if line.strip()]


class Terminal:
    def __init__(self, folder, width=90, height=24):
        need("tmux")
        self.folder = folder
        # A socket's path must be short.
        self.home = tempfile.TemporaryDirectory(prefix="profq-")
        (Path(self.home.name) / "profq").symlink_to(PROFQ)
        self.env = environment(LC_ALL="C.UTF-8")
        self.env["PATH"] = f"{self.home.name}:{self.env['PATH']}"
        self.env.pop("TMUX", None)
        # Unlike bash, this shell does not mend the terminal's modes after a command.
        shell = ["env", "-u", "ENV", "TERM=screen-256color", f"PS1={PROMPT} ", "dash", "-i"]
        self.tmux("new-session", "-d", "-x", width, "-y", height, "-c", folder, *shell)
        self.wait(PROMPT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")
        self.home.cleanup()

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self.home.name}/socket"]
        command += map(str, words)
        return subprocess.run(
            command, env=self.env, capture_output=True, check=True
        ).stdout.decode()

    def ask(self, question):
        return self.tmux("display-message", "-p", question).strip()

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def keys(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text, ";", "send-keys", "Enter")

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def wait(self, *texts, without=None):
        """Until the screen has every text, with runs of spaces as one."""

        def is_done(screen):
            flat = "\n".join(squeezed(screen))
            return all(text in flat for text in texts) and not (without and without in flat)

        return wait_until(self.screen, is_done)

    def expect(self, lines, part=slice(None)):
        """Until that part of the screen's lines is exactly this."""
        wanted = squeezed(lines)
        wait_until(lambda: "\n".join(squeezed(self.screen())[part]), "\n".join(wanted).__eq__)

    def view(self, *words, before=""):
        """Starts it, and waits for its first screen. `before` is shell text."""
        command = shlex.join(
            ["sh", "-c", 'ulimit -c 0; echo $$ >pid; exec profq view "$@"', "-", *words]
        )
        (self.folder / "start").write_text(f"{before} {command}")
        self.type(". ./start")
        self.wait("? keys", "Enter calls")

    def pid(self):
        return int((self.folder / "pid").read_text())

    def status(self):
        """Waits for the shell, and gives the last command's exit status."""
        wait_until(self.screen, lambda text: text.rstrip().endswith(PROMPT))
        self.type('echo "status=$?."')
        return int(STATUS.search(wait_until(self.screen, STATUS.search))[1])

    def modes(self):
        command = ["stty", "-g", "-F", self.ask("#{pane_tty}")]
        flags = self.ask("#{alternate_on} #{cursor_flag} #{keypad_cursor_flag} #{keypad_flag}")
        return subprocess.run(command, capture_output=True, check=True).stdout, flags

    def clear(self):
        self.type("clear")
        self.expect(PROMPT)

    def quit(self):
        """The command that `view` prints as it ends."""
        self.keys("q")
        assert self.status() == 0
        printed = [line for line in self.screen("-J").splitlines() if line.startswith("profq ")]
        self.clear()
        return printed[-1].rstrip()

    def shell(self, command):
        """Runs a command line beside the terminal, and gives its output."""
        how = {"cwd": self.folder, "env": self.env, "capture_output": True, "check": True}
        return subprocess.run(["sh", "-c", command], **how).stdout.decode()
