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


def damaged(sample, dice):
    kinds = [_number, _word, _record, _odd_value, with_bytes_damaged]
    for _ in range(dice.choice([1, 1, 1, 2, 3, 6])):
        sample = dice.choices(kinds, weights=[12, 3, 3, 1, 1])[0](sample, dice)
    return sample


def _replace(pattern, sample, dice, change):
    matches = list(pattern.finditer(sample))
    if not matches:
        return sample
    match = dice.choice(matches)
    return sample[: match.start()] + change(match[0]) + sample[match.end() :]


def _number(sample, dice):
    number = dice.choice(_NUMBERS) if dice.random() < 0.6 else dice.randint(0, 6)
    return _replace(_NUMBER, sample, dice, lambda _: b"%d" % number)


def _word(sample, dice):
    """One name or value in another's place."""
    pattern = dice.choice([_TOKEN, _VALUE, _VALUE])
    return _replace(pattern, sample, dice, lambda _: dice.choice(pattern.findall(sample)))


def _record(sample, dice):
    return _replace(_RECORD, sample, dice, lambda record: record * dice.choice([0, 0, 2, 40]))


def _odd_value(sample, dice):
    pattern = dice.choice([_NUMBER, _VALUE])
    return _replace(pattern, sample, dice, lambda _: dice.choice(_ODD_VALUES))


def with_bytes_damaged(sample, dice):
    """Also for zip and gzip containers."""
    start = dice.randrange(len(sample) + 1)
    end = start + dice.choice([0, 1, 1, 8, len(sample)])
    junk = dice.choice([dice.randbytes(dice.randint(0, 3)), b"[" * 3000, b"<a>" * 3000])
    return sample[:start] + junk + sample[end:]
