from dataclasses import replace

from engine.kernels.distances import Distances, survey
from engine.kernels.regions import Regions, follow_piles, label_regions, region_of
from engine.maps import from_drawing
from engine.mirror import Mirror


def test_digging_joins_regions_and_an_earlier_world_parts_them_again():
    state = from_drawing("w $ $ W # W")
    mirror, distances, regions = Mirror(state), Distances.new(), Regions.new()
    survey(distances, mirror.world)
    label_regions(regions, distances, mirror.world)

    def regions_without(*ids):
        mirror.load(replace(state, units=tuple(unit for unit in state.units if unit.id not in ids)))
        follow_piles(regions, mirror.world)
        return len({region_of(regions, state.width + 2 + x) for x in (0, 3, 5)})

    assert [regions_without(), regions_without(1), regions_without(1, 2), regions_without()] == [
        3,
        3,
        2,
        3,
    ]
