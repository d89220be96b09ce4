"""From a source to a data set: the features, the rows that have enough, and what was done."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count, listing, naming, quoted
from tocluster.table.choosing import Choice, choose
from tocluster.table.dataset import Dataset
from tocluster.table.schema import MOST_LEVELS, Column, Role, are_whole, columns_of_numbers
from tocluster.table.source import Source
from tocluster.table.subjects import by_subject, find_subjects
from tocluster.table.variables import CONSTANT

# A group of a quarter of the rows may be the only one that was asked a question.
_LEAST_OF_COLUMN = 0.2
# Of the values that the usual row has. A row with few is kept, and its cluster is less certain.
_LEAST_OF_ROW = 0.1
_BLOCK = 4096  # rows that fit the processor's cache


def to_dataset(source: Source, name: str, path: str | None, notes: Sequence[str]) -> Dataset:
    """Decide about every column and row."""
    choice = choose(source)
    variables = choice.variables
    for j in choice.features if variables else ():
        if j in variables and (problem := variables[j].problem):
            raise problem
    _leave_out_sparse(source, choice)
    if not choice.features:
        raise _no_features(source, choice, name)
    subjects = find_subjects(source, choice)
    rows, notes = source.positions, [*notes, *choice.cautions]
    remarks = [(source.names[j], variables[j].remark) for j in choice.features if j in variables]
    measures = {}
    if subjects:
        found, note = by_subject(source, choice, subjects)
        values = side_by_side([each.values for each in found if each.values is not None])
        known = {i: each.column for i, each in enumerate(found) if not each.plain}
        names, rows = [each.column.name for each in found], rows[subjects.first]
        measures = {x.column.name: x for x in found if x.column.name not in source.names}
        notes.append(note)
    else:
        values, names = _values(source, choice), [source.names[j] for j in choice.features]
        typed = ((i, variables.get(j)) for i, j in enumerate(choice.features))
        known = {i: each.column for i, each in typed if each and not each.plain}
    if basis := source.sheet.basis:
        made = (i for i, j in enumerate(choice.features) if j not in source.sheet.annotations)
        known |= {i: Column(names[i], "continuous", basis=basis) for i in made}
    data = Dataset(
        values=values,
        features=_features(names, values, known),
        notes=tuple(notes),
        cautions=tuple(choice.cautions),
        rows=rows,
        left_out=tuple(choice.left_out[j] for j in sorted(choice.left_out)),
        source=name,
        path=path,
        origin=source,
        subjects=subjects,
        measures=measures,
    )
    if not variables:  # complete numbers, with nothing more to say
        return data
    data = _weighted(_with_enough(data), choice)
    if len(data) < len(rows) or subjects or data.frequencies is not None:
        data = _typed_again(data, known)
    if subjects or source.options.missing is not None:
        subject = source.names[choice.with_role("subject")[0]] if subjects else ""
        data = replace(data, features=tuple(source.as_read(x, subject) for x in data.features))
    if len(data.features) == 1 and data.features[0].kind == "nominal":
        raise InputError(
            f"{quoted(data.columns[0])} is the only feature, and the clusters of one category "
            "would only be its levels. Name more columns.",
            option="columns",
        )
    said = [remark.replace("{}", group, 1) for remark, group in _grouped(remarks)]
    data = replace(data, notes=(*notes, *why(data.left_out), *data.notes[len(notes) :], *said))
    return data.without(choice.later, keyword="exclude") if choice.later else data


def side_by_side(columns: Sequence[FloatArray]) -> FloatArray:
    """Columns as a matrix in C order."""
    values = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(values), _BLOCK):
        block = slice(start, start + _BLOCK)
        values[block] = np.array([column[block] for column in columns]).T
    return values


def why(columns: Iterable[Column]) -> list[str]:
    """A sentence for each reason why columns are no features."""
    reasons = _grouped((column.name, column.reason) for column in columns)
    return [f"Left out {group}: {reason}." for reason, group in reasons]


def _grouped(remarks: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Each remark once, with the names of all the columns that it is about."""
    groups = defaultdict(list)
    for name, remark in remarks:
        groups[remark].append(name)
    return [(remark, naming(names)) for remark, names in groups.items() if remark]


def _no_features(source: Source, choice: Choice, name: str) -> InputError:
    unused = [choice.left_out[j] for j in sorted(choice.left_out)]
    message = f"There is no column of measurements in {name}. {' '.join(why(unused))}"
    if len(unused) == 1 and source.sheet.style and unused[0].kind != "constant":
        message += f" If that is several columns, name the {option('separator')}."
    if any(column.reason == "categories" for column in unused):
        message += f" If categories are ordered answers, list them in {option('levels')}."
    return InputError(message)


def _values(source: Source, choice: Choice) -> FloatArray:
    """The features' values; those of a clean array are that array."""
    numbers, features = source.sheet.numbers, choice.features
    recoded = {
        j: x for j in features if (v := choice.variables.get(j)) and (x := v.values) is not None
    }
    if recoded or not numbers.flags.c_contiguous:
        whole = len(source.rows) == len(numbers)
        rows = slice(None) if whole else source.rows
        return side_by_side([recoded[j] if j in recoded else numbers[rows, j] for j in features])
    if len(source.rows) < len(numbers):
        numbers = numbers[source.rows]
    start, stop = features[0], features[-1] + 1
    if features == list(range(start, stop)):  # a slice copies faster, or not at all
        return np.ascontiguousarray(numbers[:, start:stop])
    return numbers.take(features, axis=1)


def _features(
    names: Sequence[str], values: FloatArray, known: dict[int, Column]
) -> tuple[Column, ...]:
    if not known:
        return columns_of_numbers(names, values)
    return tuple(
        known.get(i) or columns_of_numbers([name], values[:, i : i + 1])[0]
        for i, name in enumerate(names)
    )


def _leave_out_sparse(source: Source, choice: Choice) -> None:
    """Leave out the features that are mostly empty, unless they were named."""
    filled = dict.fromkeys(choice.features, len(source.rows)) if choice.variables else {}
    for j in filled.keys() & choice.variables.keys():
        if (values := choice.variables[j].values) is not None:
            filled[j] -= int(np.isnan(values).sum())
    least = _LEAST_OF_COLUMN * float(np.quantile([*filled.values()], 0.75)) if filled else 0
    for j in [j for j in filled if filled[j] < least and j not in choice.named]:
        reason = "values in fewer than a fifth of the rows"
        choice.left_out[j] = replace(choice.variables[j].column, role="descriptor", reason=reason)
        choice.features.remove(j)


def _with_enough(data: Dataset) -> Dataset:
    """Less the rows that have too little to go on, or that are incomplete if the user says so."""
    gaps = np.isnan(data.values)
    if not gaps.any():
        return data
    n_features, counts = gaps.shape[1], gaps.sum(axis=0)
    worst = [j for j in np.argsort(-counts, kind="stable").tolist() if counts[j]]
    where = listing([f"{quoted(data.columns[j])} ({counts[j]:,})" for j in worst], 6)
    filled = n_features - gaps.sum(axis=1)
    unused = _never_used(data.values, filled)
    if (options := data.origin.options).incomplete == "drop":
        keep = filled == n_features
        lost = f"{(~keep).sum():,} of {count(len(data), 'row')}"
        asked = n_features == 1  # there is no other column to give up for the sake of the rows
        if keep.sum() < 2 or (2 * keep.sum() < (~unused).sum() and not asked):
            culprits = [data.columns[j] for j in worst if 2 * counts[j] > counts[worst[0]]]
            example = culprits if len(culprits) < min(n_features, 7) else culprits[:1]
            raise InputError(
                f"{lost} have missing values, most of them in {where}. Leave out the worst "
                f"columns, as with {options.adding('exclude', *example)}, or keep the incomplete "
                f"rows with {option('incomplete', 'keep')}.",
                option="exclude",
            )
        return data.keeping(
            keep, "a missing value", f"Left out {lost} for missing values, in {where}."
        )
    keep = ~unused & (filled >= max(1, _LEAST_OF_ROW * np.median(filled)))
    if not keep.all():
        lost = f"{(~keep).sum():,} of {count(len(data), 'row')}"
        return _with_enough(
            data.keeping(keep, "too few values", f"Left out {lost} with too few values.")
        )
    incomplete = f"{(filled < n_features).sum():,} of {count(len(data), 'row')}"
    note = f"Values are missing in {incomplete}, in {where}."
    return replace(data, notes=(*data.notes, note))


def _never_used(values: FloatArray, filled: np.ndarray) -> BoolArray:
    """The last rows, if only prepared: with an identifier or a formula's 0, but no data."""
    unused = np.zeros(len(values), dtype=bool)
    for row in reversed(range(len(values))):
        if (filled[row] and 2 * filled[row] >= values.shape[1]) or np.nan_to_num(values[row]).any():
            break
        unused[row] = True
    return unused if unused.sum() > 2 else unused & (filled == 0)


def _weighted(data: Dataset, choice: Choice) -> Dataset:
    """With its case weights and frequencies, and without the rows that stand for no one."""
    options = data.origin.options
    roles: dict[Role, str] = {"weight": "case_weight", "frequency": "frequency"}
    for role, keyword in roles.items():
        typed, found = getattr(options, keyword), choice.with_role(role)
        found = [
            j
            for j in found
            if not typed or choice.left_out[j].name.casefold() == str(typed).casefold()
        ]
        if len(found) != 1:
            continue
        name = data.origin.names[found[0]]
        weights = data.variable(name, keyword=keyword)[1]
        seen = weights[~np.isnan(weights)]
        whole = role == "weight" or are_whole(seen)
        if (
            len(data.origin.word_rows(found[0]))
            or not whole
            or (seen < 0).any()
            or (seen > 0).sum() < 2
        ):
            what = "whole numbers" if role == "frequency" else "numbers"
            raise InputError(
                f"{option(keyword)} needs {what} from 0 up, and {quoted(name)} has other values.",
                option=keyword,
            )
        if role == "frequency":
            data = replace(data, frequencies=weights)
        else:
            undo = f"; {option(keyword, 'none')} turns that off" * (typed is None)
            note = f"The rows are weighted by {quoted(name)}{undo}."
            data = replace(data, weights=weights, notes=(*data.notes, note))
        if lost := int((~(weights > 0)).sum()):
            note = f"Left out {count(lost, 'row')} where {quoted(name)} is 0 or missing."
            data = data.keeping(weights > 0, f"no {role}", note)
    return data


def _typed_again(data: Dataset, known: dict[int, Column]) -> Dataset:
    """The kinds as the rows that remain show them, without the features that no longer vary."""
    values = data.values
    if len(values) < 2:
        raise InputError(f"There is only {count(len(values), 'usable row')} in {data.source}.")
    cases = values
    if data.frequencies is not None and len(values) < 2 * MOST_LEVELS:
        cases = np.repeat(values, np.minimum(data.frequencies, MOST_LEVELS).astype(int), axis=0)
    features = _features(data.columns, cases, known)
    varied = np.fmin.reduce(values) < np.fmax.reduce(values)
    reason = f"{CONSTANT.reason} that is used"
    flat = [
        Column(x.name, "constant", "unused", reason=reason)
        for x, v in zip(features, varied, strict=True)
        if not v
    ]
    if not varied.any():
        raise InputError(f"There is no column of measurements in {data.source}. {why(flat)[0]}")
    return replace(
        data,
        values=values.compress(varied, axis=1) if flat else values,
        features=tuple(x for x, v in zip(features, varied, strict=True) if v),
        left_out=(*data.left_out, *flat),
    )
