from dataclasses import replace

from engine.compiled_state import CompiledState, regions_of
from engine.kernels.regions import Regions, label_regions, region_of, update_regions
from engine.maps import from_drawing


def test_digging_joins_regions_and_an_earlier_world_parts_them_again():
    state = from_drawing("w $ $ W # W")
    compiled, regions = CompiledState(state), Regions.new()
    label_regions(regions, compiled.world)

    def regions_without(*ids):
        compiled.load(
            replace(state, units=tuple(unit for unit in state.units if unit.id not in ids))
        )
        update_regions(regions, compiled.world)
        return len({region_of(regions, state.width + 2 + x) for x in (0, 3, 5)})

    assert [regions_without(), regions_without(1), regions_without(1, 2), regions_without()] == [
        3,
        3,
        2,
        3,
    ]


def test_regions_are_parted_by_walls_and_by_the_piles_that_are_named():
    state = from_drawing("w $ . # W\n# # # # .")
    assert regions_of(state).tolist() == [[1, 1, 1, 0, 2], [0, 0, 0, 0, 2]]
    assert regions_of(state, state.units[1:2]).tolist() == [[1, 0, 3, 0, 4], [0, 0, 0, 0, 4]]
