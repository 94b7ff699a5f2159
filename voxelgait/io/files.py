"""Reading with limits, and saving so that the old file stays whole until the new one is."""

import json
import os
import secrets
import shutil
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from voxelgait.errors import FileError
from voxelgait.physics.model import explain

PathLike = str | os.PathLike[str]
M = TypeVar("M", bound=BaseModel)
MAX_FILE_BYTES = 256 * 2**20
MAX_JSON_VALUES = 20_000_000
LINE_WIDTH = 100
RETRY_PAUSES = (0.01, 0.05, 0.2, 0.7)  # s


def read_bytes(path: PathLike, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            data = b"" if size > limit else file.read((size or limit) + 1)
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror or error}.") from None
    if max(size, len(data)) > limit:
        raise FileError(path, f"is larger than the limit of {limit / 2**20:g} MB.")
    return data


def read_text(path: PathLike, limit: int = MAX_FILE_BYTES) -> str:
    """Decoded, with every line end as a newline."""
    return decode(read_bytes(path, limit)).replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 with a byte-order mark, or else Latin-1."""
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        return data.removeprefix(b"\xef\xbb\xbf").decode("latin-1")


def same_file(one: PathLike, other: PathLike) -> bool:
    """Through links and other spellings, and also for files that do not exist yet."""
    try:
        return Path(one).samefile(other)
    except OSError:
        return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


def saves_back(output: PathLike, origin: PathLike) -> bool:
    """Whether an output is the file that its content came from, in the same format."""
    return same_file(output, origin) and Path(output).suffix.lower() == Path(origin).suffix.lower()


def require_apart(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuses a job whose outputs would replace its inputs or each other. Entries of None are skipped."""
    taken = [(path, "input") for path in inputs if path is not None]
    for output in (path for path in outputs if path is not None):
        for other, role in taken:
            if same_file(output, other):
                article = "an" if role == "input" else "another"
                what = f"also {article} {role}" if Path(other) == Path(output) else f"the {role} {other}"
                raise FileError(output, f"is {what}, which would be lost. Choose another name.")
        taken.append((output, "output"))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a temporary path with the same suffix, which takes the file's place once it is written."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(6)}.part{target.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise FileError(path, "cannot be written: it is a folder or a device.")
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        _move(draft, target)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _move(draft: Path, target: Path) -> None:
    """Windows refuses while anything has either file open, as virus scanners and sync clients briefly do."""
    for pause in RETRY_PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def make_folder(folder: PathLike) -> Path:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(folder, f"cannot be made a folder: {error.strerror or error}.") from None
    return Path(folder)


def user_folder() -> Path:
    """Where libraries, rig profiles, settings and autosaves live. VOXELGAIT_HOME moves it."""
    from platformdirs import user_data_path

    return Path(os.environ.get("VOXELGAIT_HOME") or user_data_path("voxelgait", appauthor=False))


def parse_json(text: str, path: PathLike) -> Any:
    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries = dict(pairs)
        if len(entries) < len(pairs):
            repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise ValueError(f"the key '{repeated}' stands twice")
        return entries

    check_json_size(text, path)
    try:
        return json.loads(text, object_pairs_hook=table)
    except json.JSONDecodeError as error:
        raise FileError(
            path, f"not valid JSON: {error.msg}.", f"line {error.lineno}, column {error.colno}"
        ) from None
    except RecursionError:
        raise FileError(path, "is nested too deeply.") from None
    except ValueError as error:
        raise FileError(path, f"{error}.") from None


def check_json_size(text: str, path: PathLike) -> None:
    """Parsed, each value takes tens of bytes, so the size of the file alone is no bound on memory."""
    if len(text) > MAX_FILE_BYTES or sum(map(text.count, ",[{")) > MAX_JSON_VALUES:
        limit = f"{MAX_JSON_VALUES:,} values or {MAX_FILE_BYTES // 2**20} MB"
        raise FileError(path, f"is past the limit of {limit} for a JSON file.")


def versioned(sort: str, version: int, content: dict[str, Any]) -> dict[str, Any]:
    """Every format of ours starts with its name and version."""
    return {"format": f"voxelgait {sort}", "version": version} | content


def unversioned(data: Any, sort: str, newest: int, path: PathLike) -> dict[str, Any]:
    """The content of versioned data, after checking that this release can read it."""
    if not isinstance(data, dict) or data.get("format") != f"voxelgait {sort}":
        raise FileError(path, f"is not a voxelgait {sort} file.")
    version = data.get("version")
    if type(version) is not int or version < 1:
        raise FileError(path, f"should be a whole number from 1, not {version!r:.40}.", "version")
    if version > newest:
        cause = f"was saved by a newer voxelgait (format version {version}; this one reads up to {newest})."
        raise FileError(path, f"{cause} Update voxelgait to open it.")
    return {key: value for key, value in data.items() if key not in ("format", "version")}


def validated(model: type[M], content: Any, path: PathLike) -> M:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise FileError(path, explain(error)) from None


def read_record(path: PathLike, sort: str, newest: int, model: type[M]) -> M:
    return validated(model, unversioned(parse_json(read_text(path), path), sort, newest, path), path)


def write_record(path: PathLike, sort: str, version: int, record: BaseModel) -> None:
    write_text(path, readable_json(versioned(sort, version, record.model_dump(mode="json"))) + "\n")


def readable_json(value: Any, indent: str = "") -> str:
    """Indented, but with short tables and all lists of plain values on one line."""
    line = json.dumps(value, ensure_ascii=False, allow_nan=False)
    inner = indent + "  "
    if isinstance(value, dict) and len(line) + len(indent) > LINE_WIDTH:
        entries = (
            f"{inner}{json.dumps(k, ensure_ascii=False)}: {readable_json(v, inner)}" for k, v in value.items()
        )
        return "{\n" + ",\n".join(entries) + f"\n{indent}}}"
    if isinstance(value, list) and len(line) > LINE_WIDTH and isinstance(value[0], list | dict):
        return "[\n" + ",\n".join(inner + readable_json(item, inner) for item in value) + f"\n{indent}]"
    return line
