"""A table's columns as features: numbers as they are, and categories and text through scikit-learn.

What was fitted is plain data, from which the transformers are made anew. So it can be stored as JSON, and reading a
run executes nothing, whichever version of scikit-learn wrote it.
"""

from typing import Any

import numpy as np

from ._core import Error
from ._ids import Array, as_array
from ._ranks import Ranks
from ._tables import Table, as_numbers, cells, holds_numbers, is_blank, texts

Column = dict[str, Any]  # its name, its kind, and what was fitted

MOST_WORDS = 50_000
MOST_CATEGORIES = 10_000
SAMPLE = 1000  # cells that tell what a column holds


def is_categorical(values: Any) -> bool:
    return (
        str(getattr(values, "dtype", getattr(values, "type", ""))).lower().startswith(("categor", "enum", "dictionary"))
    )


def kind_of(values: Any) -> str | None:
    """None if all cells are empty. Text is what has three words to a cell, and is mostly not repeated."""
    if is_categorical(values):
        return "category"
    array = as_array(values)
    if array.dtype.kind in "biufmM":
        return "number" if len(array) > 0 else None
    sample = [cell for _, cell in zip(range(SAMPLE), (cell for cell in array if not is_blank(cell)), strict=False)]
    if not sample:
        return None
    if isinstance(sample[0], list | tuple | np.ndarray):
        return "number" if all(holds_numbers(as_array(cell)) for cell in sample) else "tags"
    if holds_numbers(as_array(sample)) or hasattr(sample[0], "isoformat"):
        return "number"
    words = np.mean([len(str(cell).split()) for cell in sample])
    return "text" if words >= 3 and 2 * len(set(sample)) > len(sample) else "category"


def numbers(values: Any, name: str) -> Array:
    """A matrix; a column of lists gives as many columns."""
    array = as_array(values)
    widths = (
        {len(cell) for cell in array if isinstance(cell, list | tuple | np.ndarray)} if array.dtype == object else set()
    )
    if len(widths) > 1:
        raise Error(f"the lists in the column '{name}' have from {min(widths)} to {max(widths)} numbers")
    if widths:
        blank = np.full(widths.pop(), np.nan)
        array = np.array([blank if is_blank(cell) else cell for cell in array])
    matrix = as_numbers(array, f"the cells of the column '{name}'")
    return matrix if matrix.ndim == 2 else matrix[:, None]


def tokens(column: Column, values: Any) -> list[Any]:
    """A document for each row: its text, or the list of its categories."""
    if column["kind"] == "text":
        return texts(values)
    if column["kind"] == "tags":
        return [[] if is_blank(cell) else texts(cell) for cell in cells(values)]
    return [[text] if text else [] for text in texts(values)]


def vectorizer(column: Column) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

    options = {"vocabulary": column.get("vocabulary"), "dtype": np.float32}
    if column["kind"] != "text":
        return CountVectorizer(analyzer=list, binary=True, max_features=MOST_CATEGORIES, **options)
    words = TfidfVectorizer(sublinear_tf=True, max_features=MOST_WORDS, **options)
    if "idf" in column:
        words.idf_ = np.array(column["idf"], np.float32)
    return words


def fit_vocabulary(column: Column, documents: list[Any]) -> Column:
    try:
        fitted = vectorizer(column).fit(documents)
    except ValueError as error:
        raise Error(f"the column '{column['name']}' of the features has no words or categories") from error
    weights = {"idf": fitted.idf_.tolist()} if column["kind"] == "text" else {}
    return column | {"vocabulary": fitted.get_feature_names_out().tolist()} | weights


def fit_scale(column: Column, matrix: Array) -> Column:
    from sklearn.preprocessing import StandardScaler

    fitted = StandardScaler().fit(matrix)
    return column | {
        "mean": np.nan_to_num(fitted.mean_).tolist(),
        "scale": np.nan_to_num(fitted.scale_, nan=1).tolist(),
    }


def fit(table: Table, names: list[str], ranks: Ranks) -> list[Column]:
    """Over the rows of all ranks. Numbers alone are left to `data.scaling`, and standardised among sparse columns."""
    kinds = zip(*ranks.gather(ranks.agree(lambda: [kind_of(table[name]) for name in names])), strict=True)
    columns = [
        {"name": name, "kind": next(filter(None, found), None)} for name, found in zip(names, kinds, strict=True)
    ]
    columns = [column for column in columns if column["kind"]]
    if not columns:
        raise Error(f"the table of features has no values but its ids and labels; its columns are {table.names}")
    if all(column["kind"] == "number" for column in columns):
        return columns

    def fit_one(column: Column) -> Column:
        values, name = table[column["name"]], column["name"]
        if column["kind"] == "number":
            matrices = ranks.gather(ranks.agree(lambda: numbers(values, name)))
            return ranks.on_root(lambda: fit_scale(column, np.concatenate([each for each in matrices if len(each)])))
        parts = ranks.gather(ranks.agree(lambda: tokens(column, values)))
        return ranks.on_root(lambda: fit_vocabulary(column, [document for part in parts for document in part]))

    return list(map(fit_one, columns))


def transform(table: Table, columns: list[Column]) -> tuple[Any, list[str]]:
    """The matrix, and the names of its columns if they are the table's own. Unknown words count for nothing."""
    if all(column["kind"] == "number" for column in columns):
        matrix = np.hstack([numbers(table[column["name"]], column["name"]) for column in columns])
        return matrix, [column["name"] for column in columns] if matrix.shape[1] == len(columns) else []
    from scipy import sparse

    def block(column: Column) -> Any:
        values = table[column["name"]]
        if len(values) == 0:
            return sparse.csr_matrix((0, len(column.get("vocabulary") or column["mean"])))
        if column["kind"] != "number":
            return vectorizer(column).transform(tokens(column, values))
        scaled = (numbers(values, column["name"]) - column["mean"]) / column["scale"]
        return sparse.csr_matrix(np.where(np.isnan(scaled), 0, scaled))

    return sparse.hstack(list(map(block, columns)), "csr"), []
