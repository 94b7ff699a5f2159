"""What the window remembers between starts."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from voxelgait.io.files import user_folder

VERSION = 1
MOST_PIXELS = 32_767


class Settings(QSettings):
    """The file may be cut short or edited by hand, so a value of the wrong sort counts as missing."""

    def text(self, key: str, default: str = "") -> str:
        stored = self.value(key)
        return stored if isinstance(stored, str) and stored else default

    def pixels(self, key: str, default: int) -> int:
        try:
            stored = int(str(self.value(key)))
        except ValueError:
            return default
        return stored if 0 <= stored <= MOST_PIXELS else default

    def paths(self, key: str) -> list[Path]:
        stored = self.value(key)
        names = stored if isinstance(stored, list) else [stored]
        return [Path(name) for name in names if isinstance(name, str) and name and "\0" not in name]

    def blob(self, key: str) -> QByteArray:
        stored = self.value(key)
        return stored if isinstance(stored, QByteArray) else QByteArray()


def settings() -> Settings:
    stored = Settings(str(user_folder() / "window.ini"), QSettings.Format.IniFormat)
    if not stored.contains("version"):
        stored.setValue("version", VERSION)
    return stored
