"""Parquet: a document in each row, in one or more of its columns."""

from collections.abc import Iterator
from itertools import chain, count, repeat
from typing import IO, TYPE_CHECKING, Any

from wordkin.corpus.formats import CorpusFormat, Document, choose_field, json_records
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile


def _documents(file: "OpenFile") -> Iterator[Document]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    wanted, name = file.settings.text_fields, file.source.name
    try:
        table = pq.ParquetFile(file.seekable(), buffer_size=1 << 20, pre_buffer=False)
        kinds = {
            f.name: f.type.value_type if pa.types.is_dictionary(f.type) else f.type
            for f in table.schema_arrow
        }
        textual = [
            n for n, kind in kinds.items() if kind in (pa.string(), pa.large_string(), pa.string_view())
        ]
        nested = [n for n, kind in kinds.items() if pa.types.is_nested(kind)]
        if nested and not set(wanted or ["text"]).issubset(textual):
            yield from _nested(table, file)
            return
        fields = [choose_field(kinds, textual, one, name) for one in wanted or [None]]
        for field in (field for field in fields if field not in textual):
            raise WordkinError(
                f"{name}: {field!r} holds {kinds[field]}, not text. Choose another --text-field."
            )
        file.text_fields = tuple(fields)
        columns = None if file.wants_fields else list(dict.fromkeys(fields))
        row = 1
        for batch in table.iter_batches(256, columns=columns, use_threads=False):
            texts = zip(*(batch[field].to_pylist() for field in fields), strict=True)
            others = batch.drop_columns(list(set(fields))).to_pylist() if file.wants_fields else []
            yield from zip(count(row), texts, others or repeat({}))
            row += len(batch)
    except pa.ArrowException as error:
        raise WordkinError(f"{name} is truncated, damaged or not Parquet: {str(error)[:100]}") from None


def _nested(table: Any, file: "OpenFile") -> Iterator[Document]:
    """Lists and structs are read as those of JSON are."""
    first = next(table.iter_batches(json_records.SAMPLE, use_threads=False), None)
    fields = json_records.text_fields(first.to_pylist() if first else [], file)
    needed = [n for n in table.schema_arrow.names if any(f"{field}.".startswith(f"{n}.") for field in fields)]
    batches = table.iter_batches(256, columns=None if file.wants_fields else needed, use_threads=False)
    records = chain.from_iterable(batch.to_pylist() for batch in batches)
    return json_records.documents(enumerate(records, 1), fields, file)


def _columns(file: IO[bytes]) -> list[str]:
    import pyarrow.parquet as pq

    return pq.read_schema(file).names


FORMATS = [
    CorpusFormat(
        name="parquet",
        extensions=(".parquet",),
        called="Parquet",
        documents=_documents,
        place="row",
        has_fields=True,
        compresses_itself=True,
        seeks=True,
        columns=_columns,
    )
]
