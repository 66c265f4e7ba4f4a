"""A file gives the same result however an editor, a shell or a JSON tool has saved it."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest
from fixtures import all_companions, all_samples, native, perf_data, sidecar
from fuzz.seeds import zstd
from harness import as_bytes, refusal, run, top, warning, weights
from tools import need

SAMPLES = all_samples()
# Source maps and scripts count in lines and columns, which a new layout would move.
COMPANIONS = {
    name: content for name, content in all_companions().items() if ".js" not in Path(name).suffixes
}
FILES = SAMPLES | COMPANIONS
JSON_FILES = [name for name in FILES if name.endswith(("json", "profile"))]
LINE_FILES = [
    name for name in FILES if name.endswith(("folded", "txt", "map", "asm", "svg", "xml"))
]


def halves(content, pack):
    return pack(content[: len(content) // 2]) + pack(content[len(content) // 2 :])


PACKINGS = {
    "gzip members": lambda content: halves(content, gzip.compress),
    "gzip twice": lambda content: gzip.compress(gzip.compress(content)),
    "gzip and padding": lambda content: gzip.compress(content) + bytes(512),
    "zstd frames": lambda content: halves(content, zstd),
}

TEXT_SAVES = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "UTF-16, unmarked": lambda text: text.encode("utf-16-le"),
    "UTF-16, packed": lambda text: gzip.compress(text.encode("utf-16")),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last newline": lambda text: text.rstrip("\n"),
    "blank lines around": lambda text: f"\n \n{text}\n\t\n\n",
    "trailing spaces": lambda text: text.replace("\n", " \t \n"),
}

DOUBLE_SPACING = {
    "CRLF twice": lambda text: text.replace("\n", "\r\r\n"),
    "blank lines between": lambda text: text.replace("\n", "\n\n"),
}


def spell(value, number=str, string=json.dumps, order=list):
    """JSON with a choice of how whole numbers and strings are spelled, and of the keys' order."""
    if isinstance(value, dict):
        members = (f"{string(k)}:{spell(value[k], number, string, order)}" for k in order(value))
        return "{" + ",".join(members) + "}"
    if isinstance(value, list):
        return "[" + ",".join(spell(item, number, string, order) for item in value) + "]"
    return {int: number, str: string}.get(type(value), json.dumps)(value)


def escaped(string):
    return '"' + "".join(f"\\u{ord(letter):04X}" for letter in string) + '"'


JSON_SAVES = {
    "spaces everywhere": lambda value: json.dumps(value, indent="\t", separators=(" , ", " : ")),
    "sorted keys": lambda value: spell(value, order=sorted),
    "reversed keys": lambda value: spell(value, order=reversed),
    "escapes": lambda value: spell(value, string=escaped),
    "escaped slashes": lambda value: json.dumps(value).replace("/", "\\/"),
    "no escapes": lambda value: json.dumps(value, ensure_ascii=False),
    "1.0": lambda value: spell(value, number="{}.0".format),
    "1e3": lambda value: spell(value, number="{:.15e}".format),
    "10E-1": lambda value: spell(value, number=lambda whole: f"{whole * 10}E-1"),
}


def use_of(name, folder):
    """The arguments and the input of a command whose result depends on the file `saved`."""
    if name in SAMPLES:
        return ["convert", "saved", "--to", "firefox"], b""
    if name.endswith(".syms.json"):
        profile = native.gecko_of("/no/such/app", sidecar.ADDRESSES, sidecar.BREAKPAD_ID)
        return ["stacks", "-", "--json", "--syms", "saved"], as_bytes(profile)
    if name == "kallsyms.txt":
        recording = perf_data.busy().sample(perf_data.KERNEL, 0xFFFFFFFFC0001008)
        recording.kernel_mmap("/lib/modules/snd-pcm.ko", 0xFFFFFFFFC0000000)
        return ["stacks", "-", "--json", "--kallsyms", "saved"], recording.file()
    stacks = b"0x1001;0x1040 2\n0x1080 3\n0x2000 4\n"
    if not name.endswith(".asm"):
        return ["stacks", "-", "--json", "--jit-map", "saved"], stacks
    (folder / "map").write_bytes(COMPANIONS["perf-7.map"])
    (folder / "stacks").write_bytes(stacks)
    return ["jitmap", "map", "stacks", "--asm", "saved"], b""


def result_of(name, content, folder):
    (folder / "saved").write_bytes(as_bytes(content))
    arguments, stdin = use_of(name, folder)
    done = run(*arguments, stdin=stdin, cwd=folder)
    listing = (folder / "saved_annotated").read_text() if "--asm" in arguments else ""
    return done.stdout, done.stderr, listing


def check_saves(name, original, saves, folder):
    clean = result_of(name, FILES[name], folder)
    for how, save in saves.items():
        assert result_of(name, save(original), folder) == clean, how


@pytest.mark.parametrize("name", FILES)
def test_packing(name, tmp_path):
    check_saves(name, FILES[name], PACKINGS, tmp_path)


@pytest.mark.parametrize("name", LINE_FILES + JSON_FILES)
def test_encodings_and_white_space(name, tmp_path):
    text = FILES[name].decode()
    if name in JSON_FILES:
        text = json.dumps(json.loads(text), indent=2, ensure_ascii=False) + "\n"
    has_chains = name in ("chains.script.txt", "waits.script.txt")
    saves = TEXT_SAVES if has_chains else TEXT_SAVES | DOUBLE_SPACING
    check_saves(name, text, saves, tmp_path)


def test_blank_lines_inside_a_sample_of_perf_script_are_not_guessed_at():
    result = top(SAMPLES["chains.script.txt"].replace(b"\n", b"\n\n"))
    assert result["total"] == 0 and "unchanged" in warning(result, "skipped-lines")


@pytest.mark.parametrize("name", JSON_FILES)
def test_spellings_of_json(name, tmp_path):
    check_saves(name, json.loads(FILES[name]), JSON_SAVES, tmp_path)


@pytest.mark.parametrize("name", [name for name in LINE_FILES if name in SAMPLES])
def test_tabs_turned_into_spaces(name, tmp_path):
    check_saves(name, FILES[name], {"spaces": bytes.expandtabs}, tmp_path)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_path_says_nothing_about_the_content(name, tmp_path):
    expected = weights(top(SAMPLES[name]))
    folder = tmp_path / "mes données 100%s"
    folder.mkdir()
    for wrong in ("café (1).json.gz", "perf.data", "l'été *.folded"):
        (folder / wrong).write_bytes(SAMPLES[name])
        assert weights(top(folder / wrong)) == expected


def test_a_locale_changes_nothing(tmp_path):
    need("locales")
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / "tr"], check=True)
    turkish = {"LOCPATH": str(tmp_path), "LC_ALL": "tr"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=turkish) == b"1,0"
    text = "main;Inişli (I.py:3) 1234567.5\nmain;item (i.py:4) 0.25\nmain;Zed 0.25\n".encode()
    for command in (
        "summary",
        "top --sort name",
        "top --format csv",
        "tree --json",
        "match - i -i",
    ):
        words = command.split() + ([] if " - " in command else ["-"])
        usual, other = (run(*words, stdin=text, env=env) for env in ({"LC_ALL": "C"}, turkish))
        assert usual.stdout == other.stdout and "Inişli" in usual.stdout


@pytest.mark.parametrize(
    "content, cause",
    [
        ("a;b 1\n".encode("utf-32"), "UTF-32"),
        ("a;b 1\n".encode("utf-16")[:-1], "UTF-16"),
        (SAMPLES["small.cpuprofile"] * 2, "expected the end of the file"),
        (SAMPLES["small.cpuprofile"].decode().replace('"', "'"), "JSON"),
        (b"<!DOCTYPE html><html><body>Sign in to download 1</body></html>\n", "a web page"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "LFS"),
        (b"```json\n" + SAMPLES["small.cpuprofile"] + b"\n```\n", "JSON that starts at line 2"),
        ("// note\n\n" + json.dumps(json.loads(SAMPLES["small.gecko.json"]), indent=1), "line 3"),
        (b"\n \n", "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_told_by_its_cause(content, cause):
    assert cause in refusal(content)
