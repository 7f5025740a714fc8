from dataclasses import replace

from engine.compiled_state import CompiledState
from engine.kernels.distances import Distances, update_distances
from engine.kernels.regions import Regions, label_regions, region_of, update_regions
from engine.maps import from_drawing


def test_digging_joins_regions_and_an_earlier_world_parts_them_again():
    state = from_drawing("w $ $ W # W")
    compiled, distances, regions = CompiledState(state), Distances.new(), Regions.new()
    update_distances(distances, compiled.world)
    label_regions(regions, distances, compiled.world)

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
