"""The file that a document came from, and whether it is still as it was."""

import hashlib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Origin:
    """Told by content: clocks differ between machines, and syncing or a checkout sets times at will."""

    path: Path
    digest: str  # of the file when it was opened or last saved; empty if unknown

    @classmethod
    def now(cls, path: Path) -> "Origin":
        try:
            if not path.is_file():  # a pipe or a device would never end
                return cls(path, "")
            with path.open("rb") as file:
                return cls(path, hashlib.file_digest(file, "sha256").hexdigest())
        except OSError:
            return cls(path, "")

    def has_changed(self) -> bool:
        """Whether saving there would wipe out something that this document never saw."""
        return Origin.now(self.path).digest not in ("", self.digest)
