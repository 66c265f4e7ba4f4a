"""The fuzz targets on fixed inputs. A target aborts on an unsound result; see tests/fuzz."""

import pytest
from fuzz.seeds import BINARY_TARGETS, FINDINGS, replay, write_seeds

pytestmark = pytest.mark.one_thread

TARGETS = replay()
SMALLEST = ("stripped.so", "pe.exe", "dwarf32bit.so")


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    return write_seeds(tmp_path_factory.mktemp("seeds"))


@pytest.mark.parametrize("target", TARGETS)
def test_every_fixture_cut_at_every_length(target, seeds):
    assert seeds[target] and len(replay("cut", target, *seeds[target])) == len(seeds[target])


@pytest.mark.parametrize("target", sorted(set(TARGETS) - {"detection"}))
def test_a_huge_count_anywhere_allocates_nothing(target, seeds):
    files = [
        path for path in seeds[target] if target not in BINARY_TARGETS or path.name in SMALLEST
    ]
    assert files and len(replay("inflate", target, *files)) == len(files)


@pytest.mark.parametrize("folder", sorted(FINDINGS.iterdir()), ids=lambda folder: folder.name)
def test_what_fuzzing_has_found(folder):
    replay("whole", folder.name, *folder.iterdir())
