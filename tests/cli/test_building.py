"""Configuring the build where libraries are laid out as on other systems."""

import json
import shutil
import subprocess

from harness import ROOT


def test_libiberty_is_found_where_fedora_puts_it(tmp_path):
    include = tmp_path / "prefix" / "include"
    shutil.copytree("/usr/include/libiberty", include)
    places = [f"-DCMAKE_PREFIX_PATH={include.parent}", "-DCMAKE_IGNORE_PATH=/usr/include/libiberty"]
    subprocess.run(["cmake", "-S", ROOT, "-B", tmp_path, *places], check=True, capture_output=True)
    commands = json.loads((tmp_path / "compile_commands.json").read_text())
    [command] = [each["command"] for each in commands if each["file"].endswith("names/demangle.c")]
    listing = command.replace(" -o ", " -M -MT ")
    headers = subprocess.check_output(listing, shell=True, cwd=tmp_path, text=True)
    assert f"{include}/demangle.h" in headers and "/libiberty/" not in headers
