import resource

from engine.compiler.records import as_numpy
from engine.kernels.world import World


def page_faults():
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt


def test_a_new_record_is_zero_after_a_used_one_is_dropped():
    for _ in range(3):
        tiles = as_numpy(World.new().tiles)
        assert not tiles.any()
        tiles[:] = 1


def test_new_records_touch_no_memory_after_others_are_dropped():
    for _ in range(3):
        World.new()
    before = page_faults()
    worlds = [World.new() for _ in range(20)]
    assert (page_faults() - before) / len(worlds) < 10
