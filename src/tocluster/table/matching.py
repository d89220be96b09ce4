"""New data, coded as the features of a model were."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError
from tocluster._core.prose import count, naming, quoted
from tocluster.files.cells import as_text, fold, is_non_answer, parse_number
from tocluster.files.options import missing_item, pairs
from tocluster.files.sheet import Text, as_cells
from tocluster.table.answers import TRUTH, key_of
from tocluster.table.building import side_by_side, to_dataset
from tocluster.table.choosing import REASONS, Choice
from tocluster.table.dataset import Dataset
from tocluster.table.loading import open_source
from tocluster.table.names import find_column, unique_names
from tocluster.table.options import ReadOptions
from tocluster.table.schema import Column
from tocluster.table.source import Source
from tocluster.table.subjects import by_subject, subjects_in, subjects_note
from tocluster.table.variables import CATEGORIES, examine, of_categories


def matched(data: Any, features: Sequence[Column], options: ReadOptions) -> Dataset:
    """`data` with exactly these features, and all of its rows."""
    if not isinstance(data, Dataset):
        data = _opened(data, features, options)
    source, columns, notes = data.origin, [], []
    _check_basis(source, features)
    names = _names_in(data, features)
    if source.sheet.components and not (source.sheet.basis or data.features):
        notes.append(
            "An embedding is taken as it is. It must be on the axes of the data that the model was "
            "fitted to, which an embedding made of other data alone is not."
        )
    for feature, name in zip(features, names, strict=True):
        if name not in source.names or (data.features and source.typed):
            values, unseen = _recoded(feature, *data.variable(name))
            absent = _with_codes(source, feature.missing, []).options.missing_codes(name)
            values[np.isin(values, absent)] = np.nan
        else:
            j = source.names.index(name)
            values, unseen = _coded(feature, _with_codes(source, feature.missing, [j]), j)
            if subjects := data.subjects:
                values = subjects.mode(values) if feature.categorical else subjects.mean(values)
            values = values[data.kept] if data.features else values
        columns.append(values)
        if unseen:
            notes.append(
                f"{quoted(name)} has {naming(sorted(unseen), 4)} in "
                f"{count(sum(unseen.values()), 'row')}, which the model has not seen and takes as "
                "missing."
            )
    codes = sorted({code for feature in features for code in feature.missing} - {"none"})
    recalled = [f"As when the model was fitted, these mark missing values: {naming(codes)}."]
    coded: Dataset = replace(
        data,
        values=side_by_side(columns),
        features=tuple(features),
        notes=(*data.notes, *notes, *recalled * bool(codes)),
        cautions=tuple(notes),
        left_out=tuple(column for column in data.left_out if column.name not in names),
    )
    return coded


def whole_table(
    features: Sequence[Column], source: Source, name: str, path: str | None, notes: list[str]
) -> Dataset:
    """As `read` gives it, but a fault in a column that the model does not use stops nothing."""
    shared = sorted(set.intersection(*({*feature.missing} for feature in features)))
    source = _with_codes(source, shared, source.parsed)
    try:
        return to_dataset(source, name, path, [*notes])
    except InputError:
        wanted = {fold(feature.name) for feature in features}
        if not (columns := [one for one in source.names if fold(one) in wanted]):
            raise
        chosen = replace(source, options=replace(source.options, columns=columns))
        return to_dataset(chosen, name, path, notes)


def _opened(given: Any, features: Sequence[Column], options: ReadOptions) -> Dataset:
    """A data set that has its rows, but no features unless they come in long format."""
    wanted = {feature.name for feature in features}
    if hasattr(given, "to_frame") and hasattr(given, "keys") and wanted <= {*given.keys()}:
        given = dict(given)  # a row of a frame
    if isinstance(given, Mapping) and not any(map(np.ndim, given.values())):
        given = [given]
    source, name, path, notes = open_source(given, options, every_row=True)
    fitted = features[0].subject if features[0].subject in source.names else None
    subject = None if options.subject == "none" else options.subject or fitted
    if (source.parsed or subject) and not wanted <= {*source.names}:
        long = replace(source, options=replace(options, subject=subject or options.subject))
        long = _with_codes(long, features[0].missing, source.parsed)
        with suppress(InputError):  # then the missing columns are what to report
            spread = to_dataset(long, name, path, notes)
            if not {*spread.columns} <= {*source.names}:
                return spread
        if subject in source.names and (spread_few := _of_few_subjects(long, subject, wanted)):
            return replace(spread_few, notes=(*notes, *spread_few.notes), source=name, path=path)
    rows, subjects, left_out = source.positions, None, []
    if subject:
        subject = find_column(subject, source.names, "subject")
        subjects = subjects_in(source, source.names.index(subject))
    if subject and subjects:
        rows = rows[subjects.first]
        left_out = [Column(subject, "identifier", "subject", reason=REASONS["subject"])]
        notes.append(subjects_note(subjects, subject))
    return Dataset(
        values=np.empty((len(rows), 0)),
        features=(),
        notes=tuple(notes),
        rows=rows,
        left_out=tuple(left_out),
        subjects=subjects,
        source=name,
        path=path,
        origin=source,
    )


def _of_few_subjects(source: Source, subject: str, wanted: set[str]) -> Dataset | None:
    """Long format that has too few subjects to be told by itself: its cells name the features."""
    who = source.names.index(subject)
    variables = {j: examine(source, j) for j in range(len(source.names)) if j != who}
    for j in variables.keys() & source.sheet.text.keys():
        levels, codes = source.categories(j)
        if any(name == x or name.endswith(f" {x}") for x in levels[:200] for name in wanted):
            variables[j] = of_categories(source.names[j], levels, codes)
    features = [j for j, x in variables.items() if x.values is not None and not x.problem]
    features = [j for j in features if variables[j].guess is not CATEGORIES]
    named = Column(subject, "identifier", "subject", reason=REASONS["subject"])
    choice = Choice(features, set(), {who: named}, variables, [])
    if (subjects := subjects_in(source, who)) is None:
        return None
    found, note = by_subject(source, choice, subjects)
    if not (measures := {x.column.name: x for x in found if x.column.name not in source.names}):
        return None
    return Dataset(
        values=side_by_side([x.values for x in found if x.values is not None]),
        features=tuple(Column(x.column.name, "continuous") if x.plain else x.column for x in found),
        notes=(note,),
        rows=source.positions[subjects.first],
        left_out=tuple(choice.left_out.values()),
        subjects=subjects,
        measures=measures,
        source="",
        path=None,
        origin=source,
    )


def _with_codes(source: Source, missing: Sequence[str], columns: Iterable[int]) -> Source:
    """With the codes for "missing" that a model was fitted with, for these `columns`."""
    if not missing:
        return source
    given = [] if source.options.missing is None else pairs("missing", source.options.missing)
    both = [*(missing_item(value, at) for at, value in given), *map(missing_item, missing)]
    options, parsed = replace(source.options, missing=both), dict(source.parsed)
    for j in (j for j in columns if j in parsed and parsed[j].is_word.any()):
        text = source.sheet.text[j]
        gone = np.array([options.is_missing(cell.strip(), source.names[j]) for cell in text.cells])
        parsed[j] = replace(parsed[j], is_word=parsed[j].is_word & ~gone[text.codes])
    return replace(source, options=options, parsed=parsed)


def _check_basis(source: Source, features: Sequence[Column]) -> None:
    """Refuse components that were made of other data than the model's were."""
    basis = max(feature.basis for feature in features)
    if basis and basis != source.sheet.basis and (source.sheet.computed or source.sheet.is_array):
        raise InputError(
            "The model was fitted to components that were made of one large matrix as it was read, "
            "and other rows cannot be put on them. Reduce the old and the new rows together "
            "yourself, and fit the model to those components."
        )
    if source.sheet.basis and not basis:
        raise InputError("The matrix is too large to be assigned at once. Pass its rows in parts.")


def _names_in(data: Dataset, features: Sequence[Column]) -> list[str]:
    """The name that each feature has in `data`."""
    wanted, have = [feature.name for feature in features], {*data.header, *data.columns}
    bare = not any(data.origin.sheet.names)
    numbered = wanted == [*unique_names([""] * len(wanted))[0]] and have.isdisjoint(wanted)
    if (bare or numbered) and len(data.header) == len(wanted):
        return list(data.header)
    folded = {fold(name): name for name in have}
    names = [name if name in have else folded.get(fold(name), "") for name in wanted]
    if lacking := [name for name, found in zip(wanted, names, strict=True) if not found]:
        if bare:
            raise InputError(
                f"The model has {count(len(wanted), 'feature')} ({naming(wanted)}), but "
                f"{data.source} has {count(len(data.header), 'column')}, without names."
            )
        raise InputError(
            f"The model needs {naming(lacking)}, which {data.source} does not have. Its "
            f"{'measures' if data.measures else 'columns'} are "
            f"{naming([*data.measures] or data.header, 12)}."
        )
    return names


def _coded(feature: Column, source: Source, j: int) -> tuple[FloatArray, dict[str, int]]:
    """A column's values as `feature` codes them, and how often each unseen category occurs."""
    if source.typed:
        return _recoded(feature, source.typed[j], source.numbers(j))
    worded = not all(map(parse_number, feature.levels))
    if not worded and feature.kind not in ("nominal", "binary"):
        numbers = source.numbers(j)
        if problem := source.problem(j, numbers):
            raise problem
        return numbers, {}
    if j in source.parsed and source.parsed[j].is_word.any():
        levels, values = source.categories(j)
    else:
        numbers, labels = source.numbers(j), source.declared(j).labels
        distinct = np.unique(numbers[~np.isnan(numbers)])
        values = np.where(np.isnan(numbers), np.nan, np.searchsorted(distinct, numbers))
        known = {code: label for code, label in labels.items() if label in feature.levels}
        levels = [known.get(code) or as_text(code) for code in distinct.tolist()]
    which = np.nan_to_num(values, nan=-1).astype(np.int64)
    return _looked_up(feature, Text(as_cells([*levels, ""]), which), source.sheet.is_array)


def _recoded(feature: Column, own: Column, values: FloatArray) -> tuple[FloatArray, dict[str, int]]:
    """The same for a column that has a coding of its `own`."""
    same = (own.levels, own.codes) == (feature.levels, feature.codes)
    if same or not (own.categorical and feature.categorical):
        return values, {}
    which = np.where(np.isnan(values), -1, np.searchsorted(own.codes, values))
    return _looked_up(feature, Text(as_cells([*own.levels, ""]), which), False)


def _looked_up(feature: Column, text: Text, bare: bool) -> tuple[FloatArray, dict[str, int]]:
    """In a `bare` array, words can only be given by their codes."""
    pairs = list(zip(feature.levels, feature.codes, strict=True))
    exact = {key_of(level): code for level, code in pairs}
    loose = {fold(level): code for level, code in pairs}
    yes_or_no = [TRUTH.get(fold(x), x) for x in feature.levels] in ([0, 1], ["0", "1"])
    if yes_or_no:
        loose |= {word: feature.codes[int(truth)] for word, truth in TRUTH.items()}
    numbers = {n.point: code for level, code in pairs if (n := parse_number(level))}
    numbers |= dict(zip(feature.stored, feature.codes, strict=False))
    if not numbers and (bare or feature.kind != "nominal"):
        numbers = {code: code for code in feature.codes}

    def code_of(cell: str) -> float:
        number = parse_number(cell)
        if key_of(cell) in exact or number is None:
            return exact.get(key_of(cell), loose.get(fold(cell), np.nan))
        unlisted = np.nan if feature.kind in ("nominal", "binary") else number.point
        return numbers.get(number.point, unlisted)

    codes = np.array([code_of(cell) if cell else np.nan for cell in text.cells])
    lost = [
        i for i, x in enumerate(text.cells) if x and np.isnan(codes[i]) and not is_non_answer(x)
    ]
    uses = np.bincount(text.codes + 1, minlength=len(codes) + 1)[1:] if lost else codes
    return codes[text.codes], {text.cells[i]: int(uses[i]) for i in lost if uses[i]}
