"""Each primitive of engine.compiler, in a tiny kernel, compiled and interpreted."""

import time

import numpy as np
import pytest
from numba import config
from numba.core.errors import TypingError
from scipy import ndimage

from engine.compiler import bitboards, jit, vectors
from engine.compiler.jit import entry, inline, kernel
from engine.compiler.records import (
    Array,
    Record,
    array,
    as_numpy,
    copy_bytes,
    either,
    widen,
)
from engine.compiler.vectors import multiply

NARROW = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32]


class Scalars(Record):
    flag: bool
    whole: int
    fraction: float
    other: int


class Nested(Record):
    flag: bool
    one: Scalars
    many: Array[Scalars] = array(Scalars, 3)
    numbers: Array[int] = array(int, 5)
    truths: Array[bool] = array(bool, 3)
    fractions: Array[float] = array(float, 2)


def record_of(**arrays):
    fields = {name: array(*item_and_length) for name, item_and_length in arrays.items()}
    return type("Arrays", (Record,), fields | {"__annotations__": dict.fromkeys(fields)}).new()


def build(monkeypatch, folder, mode):
    monkeypatch.setattr(config, "BOUNDSCHECK", mode == "checked")
    monkeypatch.setattr(jit, "INTERPRETED", mode == "interpreted")
    monkeypatch.setattr(jit, "kernel_folder", lambda *_, **__: folder)
    # Numba reads its settings again before each compile, if the environment has changed.
    monkeypatch.setattr(config, "reload_config", lambda: None)
    if config.DISABLE_JIT and mode != "interpreted":
        pytest.skip("nothing is compiled")
    return entry


@pytest.fixture(params=["compiled", "interpreted"])
def run(request, monkeypatch, tmp_path):
    return build(monkeypatch, tmp_path, request.param)


@pytest.fixture(params=["checked", "interpreted"])
def checked(request, monkeypatch, tmp_path):
    return build(monkeypatch, tmp_path, request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_scalar_fields_keep_their_values(run, rng):
    @run
    def exchange(record, flag, whole, fraction):
        before = record.flag, record.whole, record.fraction
        record.flag, record.whole, record.fraction = flag, whole, fraction
        return before

    record, before = Scalars.new(), (False, 0, 0.0)
    for whole in [-(2**63), 2**63 - 1, *rng.integers(-(2**63), 2**63, 100).tolist()]:
        values = whole % 2 == 0, whole, rng.normal()
        assert exchange(record, *values) == before
        assert (record.flag, record.whole, record.fraction, record.other) == (*values, 0)
        before = values


def test_nested_records_and_arrays_are_written_in_place(run, rng):
    @run
    def write(record, index, number):
        inner = record.many[index % 3]
        inner.whole += number
        record.one.other = inner.whole
        record.numbers[index] -= number
        record.truths[index % 3] = number > 0
        record.fractions[index % 2] += number

    record, expected = Nested.new(), np.zeros(1, Nested.DTYPE)
    for index, number in rng.integers([0, -999], [5, 999], (100, 2)).tolist():
        write(record, index, number)
        expected["many"]["whole"][0, index % 3] += number
        expected["one"]["other"] = expected["many"]["whole"][0, index % 3]
        expected["numbers"][0, index] -= number
        expected["truths"][0, index % 3] = number > 0
        expected["fractions"][0, index % 2] += number
        assert record == expected[0]


@pytest.mark.parametrize("narrow", NARROW)
def test_narrow_items_widen_and_leave_their_neighbours_alone(run, rng, narrow):
    @run
    def exchange(record, index, number):
        before = widen(record.values[index]) * 1000 - 1
        record.values[index] = number
        return before

    record, expected, limits = record_of(values=(narrow, 3)), [0, 0, 0], np.iinfo(narrow)
    for number in [limits.min, limits.max, *rng.integers(limits.min, limits.max, 50).tolist()]:
        index = int(rng.integers(3))
        assert exchange(record, index, number) == expected[index] * 1000 - 1
        expected[index] = number
        assert record.values.tolist() == expected


def test_one_field_reached_by_two_routes_is_one_place(run):
    @run
    def overwrite(outer, inner, numbers_of, index):
        outer.many[1].whole, outer.numbers[2] = 1, 10
        inner.whole, inner.other, numbers_of.numbers[index] = 2, 3, 20
        return outer.many[1].whole + outer.numbers[2]

    record = Nested.new()
    assert overwrite(record, record.many[1], record, 2) == 22
    assert overwrite(record, record.many[0], record, 3) == 11


def copy_prefix(target, source, count):
    copy_bytes(target, source, count)


def test_copy_bytes_copies_a_prefix_and_no_more(run, rng):
    copy = run(copy_prefix)
    for count in range(38):
        target, source = record_of(values=(np.uint8, 37)), record_of(values=(np.uint8, 37))
        source.values = rng.integers(1, 256, 37)
        copy(target, source, count)
        assert target.values.tolist() == source.values[:count].tolist() + [0] * (37 - count)


def test_fields_are_read_anew_after_a_copy(run):
    @run
    def overwrite(target, source, count):
        target.whole, source.whole = 1, 2
        copy_bytes(target, source, count)
        return target.whole

    assert overwrite(Scalars.new(), Scalars.new(), Scalars.DTYPE.itemsize) == 2


def test_a_copy_must_fit_both_records(checked):
    copy, small, large = checked(copy_prefix), Scalars.new(), Nested.new()
    for records in (small, large), (large, small):
        copy(*records, Scalars.DTYPE.itemsize)
        for count in -1, Scalars.DTYPE.itemsize + 1:
            with pytest.raises(IndexError):
                copy(*records, count)


def test_indices_are_checked_in_inner_kernels(checked):
    @kernel
    def move(record, source, target):
        record.numbers[target] = record.numbers[source]

    @checked
    def call(record, source, target):
        move(record, source, target)

    call(Nested.new(), 0, 4)
    for indices in [(5, 0), (0, 5)] + ([] if jit.INTERPRETED else [(-1, 0), (0, -1)]):
        with pytest.raises(IndexError):
            call(Nested.new(), *indices)


def test_either_chooses(run, rng):
    @run
    def larger(first, second):
        return either(first > second, first, second), either(first > 0, 1, -1)

    for first, second in rng.integers(-(2**63), 2**63, (100, 2)).tolist():
        assert larger(first, second) == (max(first, second), np.sign(first))


def multiply_fields(record):
    multiply(record.product, record.vector, record.matrix)


@pytest.mark.parametrize(("height", "width"), [(17, 32), (5, 3), (20, 1), (3, 12), (150, 8)])
def test_multiply_adds_in_order_to_the_bit(run, rng, height, width):
    lengths = {"product": width, "vector": height, "matrix": height * width}
    record = record_of(**{name: (np.float32, length) for name, length in lengths.items()})
    compiled = run(multiply_fields)
    for _ in range(10):
        record.vector = rng.normal(size=height) * rng.integers(2, size=height)
        record.matrix = rng.normal(size=height * width)
        expected = np.zeros(width, np.float32)
        for row, column in np.ndindex(height, width):
            expected[column] += record.vector[row] * record.matrix[row * width + column]
        compiled(record)
        assert as_numpy(record.product).tobytes() == expected.tobytes()


@pytest.mark.parametrize("length", [7, 9])
def test_multiply_refuses_a_matrix_of_another_size(run, length):
    record = record_of(product=(np.float32, 4), vector=(np.float32, 2), matrix=(np.float32, length))
    with pytest.raises((TypingError, ValueError), match=r"lengths n, m and m \* n|reshape"):
        run(multiply_fields)(record)


def test_multiply_compiles_for_float32_only(monkeypatch, tmp_path):
    record = record_of(product=(np.float32, 4), vector=(float, 2), matrix=(np.float32, 8))
    with pytest.raises(TypingError, match="float32 arrays"):
        build(monkeypatch, tmp_path, "compiled")(multiply_fields)(record)


def test_kernels_read_the_clock_that_python_does(run):
    @run
    def read_twice():
        return time.perf_counter(), time.perf_counter()

    for _ in range(3):
        readings = [time.perf_counter(), *read_twice(), time.perf_counter()]
        assert readings == sorted(readings)


def test_kernels_call_each_other_and_python_calls_each_kind(run):
    @inline
    def add(record, number):
        record.whole += number
        return record.whole

    @kernel
    def add_twice(record, number):
        return add(record, number) * add(record, 1)

    @run
    def add_thrice(record, number):
        return add_twice(record, number) + add(record, 2)

    record = Scalars.new()
    assert [add_thrice(record, 5), add_twice(record, 2), add(record, 3)] == [38, 110, 14]


def use_vectors(record):
    one, other = vectors.load(record.one), vectors.load(record.other)
    mixed = vectors.larger(one * other - record.one[0], 0) + abs(one)
    vectors.store(record.mixed, vectors.only_where(one > other, mixed))
    record.folded[0], record.folded[1] = vectors.total(mixed), vectors.least(one)
    lanes = vectors.bits_of(one <= other)
    while lanes != 0:
        lane = vectors.lowest_bit(lanes)
        lanes ^= 1 << lane
        record.marks[lane] += 1


@pytest.mark.parametrize("length", [2, 8, 64])
def test_vectors_compute_as_numpy_does(run, rng, length):
    record = record_of(
        **dict.fromkeys(("one", "other", "mixed"), (np.float32, length)),
        folded=(np.float32, 2),
        marks=(int, length),
    )
    one, other = rng.normal(size=(2, length)).astype(np.float32)
    one[-1] = other[-1]
    record.one, record.other = one, other
    run(use_vectors)(record)
    mixed = np.maximum(one * other - one[0], 0) + abs(one)
    assert record.mixed.tolist() == np.where(one > other, mixed, 0).tolist()
    assert record.marks.tolist() == (one <= other).tolist()
    while len(mixed) > 1:
        mixed = np.add(*np.split(mixed, 2))
    assert record.folded.tolist() == [mixed[0], one.min()]


def clip_and_count(record, number):
    lanes = vectors.vector_of((record.one[0], number, number > 0, 0.5))
    vectors.store(record.clipped, vectors.smaller(lanes / 3, vectors.load(record.one)))
    vectors.store(record.counts, vectors.ones(lanes < 1) + vectors.ones(lanes >= 1) * 2)


@pytest.mark.parametrize("number", [-7, 2])
def test_vectors_are_made_of_any_numbers(run, number):
    record = record_of(**dict.fromkeys(("one", "clipped", "counts"), (np.float32, 4)))
    record.one = [3, 0, 1, 1]
    run(clip_and_count)(record, number)
    lanes = np.array([3, number, number > 0, 0.5], np.float32)
    assert record.clipped.tolist() == np.minimum(lanes / 3, record.one).tolist()
    assert record.counts.tolist() == (1 + (lanes >= 1)).tolist()


def list_grown_cells(record, first, stride):
    low = bitboards.cells_up_to(record.short, first, stride, -20)
    marked = bitboards.cells_with(record.long, first, stride, 0x102)
    cells = bitboards.grown(low & marked | bitboards.only(15, 0) | bitboards.only(3, -1))
    for place in range(256):
        cell = bitboards.only(place % 16, place // 16)
        record.found[place] = not bitboards.is_empty(cells & cell)


@pytest.mark.parametrize(("first", "stride"), [(0, 16), (3, 5), (7, 31)])
def test_bitboards_hold_the_cells_of_a_window(run, rng, first, stride):
    record = record_of(short=(np.int16, 500), long=(np.int32, 500), found=(bool, 256))
    record.short, record.long = rng.integers(-30, 60, 500), rng.integers(2**20, size=500)
    run(list_grown_cells)(record, first, stride)
    places = first + np.add.outer(stride * np.arange(16), np.arange(16))
    cells = (record.short[places] <= -20) & (record.long[places] & 0x102 != 0)
    cells[0, 15] = True
    assert record.found.tolist() == ndimage.binary_dilation(cells).ravel().tolist()


def test_a_window_past_the_end_of_its_array_is_out_of_bounds(checked):
    record = record_of(short=(np.int16, 256), long=(np.int32, 256), found=(bool, 256))
    with pytest.raises(IndexError):
        checked(list_grown_cells)(record, 1, 16)


def test_nested_records_and_vectors_are_aligned():
    class Lanes(Record):
        values: Array[float] = array(np.float32, 32)

    class Mixed(Record):
        flag: bool
        scalars: Scalars
        lanes: Lanes
        last: bool

    assert (Mixed.offset_of("scalars"), Mixed.offset_of("lanes")) == (8, 64)
    assert Mixed.DTYPE.itemsize == 256
