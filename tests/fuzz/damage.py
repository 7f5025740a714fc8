"""Seeded damage to a sample. Most of it keeps the syntax whole, and so gets past the parser."""

import re

_NUMBERS = [
    *(-2, -1, 0, 1, 2, 3, 4, 5, 31, 32, 33, 63, 64, 255, 256, 257, 4096, 4097, 2**15, 2**16),
    *(2**30, 2**31 - 2, 2**31 - 1, 2**31, -(2**31) + 1, 2**63 - 1, 2**63, -(2**63), 10**30),
]
_ODD_VALUES = [b"null", b"true", b"1.5", b"1e300", b"nan", b"[]", b"{}", b'""', b"9" * 5000]
_TOKEN = re.compile(rb"-?[0-9][0-9.]*|[A-Za-z_][\w.-]*")
_NUMBER = re.compile(rb"(?<![\w.])-?[0-9][0-9.]*")
_VALUE = re.compile(rb'(?<=[=:,\[ ])(?:"[^"]*"(?!:)|true|false)')
_RECORD = re.compile(rb"<[^<>]*/>|\{[^{}]*\},|\[[^\[\]]*\],|(?m:^.*\n)")


def damaged(sample, rng):
    kinds = [_number, _word, _record, _odd_value, with_bytes_damaged]
    for _ in range(rng.choice([1, 1, 1, 2, 3, 6])):
        sample = rng.choices(kinds, weights=[12, 3, 3, 1, 1])[0](sample, rng)
    return sample


def _replace(pattern, sample, rng, change):
    matches = list(pattern.finditer(sample))
    if not matches:
        return sample
    match = rng.choice(matches)
    return sample[: match.start()] + change(match[0]) + sample[match.end() :]


def _number(sample, rng):
    number = rng.choice(_NUMBERS) if rng.random() < 0.6 else rng.randint(0, 6)
    return _replace(_NUMBER, sample, rng, lambda _: b"%d" % number)


def _word(sample, rng):
    """One name or value in another's place."""
    pattern = rng.choice([_TOKEN, _VALUE, _VALUE])
    return _replace(pattern, sample, rng, lambda _: rng.choice(pattern.findall(sample)))


def _record(sample, rng):
    return _replace(_RECORD, sample, rng, lambda record: record * rng.choice([0, 0, 2, 40]))


def _odd_value(sample, rng):
    pattern = rng.choice([_NUMBER, _VALUE])
    return _replace(pattern, sample, rng, lambda _: rng.choice(_ODD_VALUES))


def with_bytes_damaged(sample, rng):
    """Also for zip and gzip containers."""
    start = rng.randrange(len(sample) + 1)
    end = start + rng.choice([0, 1, 1, 8, len(sample)])
    junk = rng.choice([rng.randbytes(rng.randint(0, 3)), b"[" * 3000, b"<a>" * 3000])
    return sample[:start] + junk + sample[end:]
