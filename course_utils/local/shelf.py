"""Where downloaded models are kept, and finding one there without the network."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from course_utils.local.quantisations import choose_file
from course_utils.local.source import HubModel, folder_of_setting
from course_utils.saving import replacing
from course_utils.settings import setting

FOLDER_SETTING = "COURSE_LOCAL_FOLDER"


@dataclass(frozen=True)
class Shelf:
    """The files of one repository."""

    folder: Path

    def find(self, model: HubModel) -> Path | None:
        try:
            names = json.loads((self.folder / "files.json").read_bytes())
            path = self.path_of(choose_file(model, names))
        except (OSError, ValueError):  # the list is missing, cut short or out of date
            return None
        return path if path.is_file() else None

    def note_files(self, names: list[str]) -> None:
        """Keep the repository's list, so that the same file is chosen when offline."""
        with replacing(self.folder / "files.json") as draft:
            draft.write_text(json.dumps(names), encoding="utf-8")

    def path_of(self, name: str) -> Path:
        return self.folder / re.sub(r"[/\\:]", "--", name)

    def partial_of(self, name: str, *, version: str) -> Path:
        """The file to append to. What was fetched of another version is of no use, and goes."""
        start = f"{self.path_of(name).name}."
        partial = self.folder / f"{start}{hashlib.sha256(version.encode()).hexdigest()[:12]}.part"
        for other in self.folder.glob("*.part"):
            if other.name.startswith(start) and other != partial:
                other.unlink()
        partial.touch()
        return partial


def cache_folder() -> Path:
    return user_cache_path("memory-course", appauthor=False)


def shelf_for(model: HubModel) -> Shelf:
    root = cache_folder() / "models"
    if chosen := setting(FOLDER_SETTING):
        root = folder_of_setting(FOLDER_SETTING) / os.path.expanduser(chosen)
    return Shelf(root / model.repo.lower())  # the hub ignores case


def model_file(source: Path | HubModel) -> Path:
    """The model's file, which is downloaded first if need be."""
    if isinstance(source, Path):
        return source
    if path := shelf_for(source).find(source):
        return path

    from course_utils.local.download import download

    return download(source)
