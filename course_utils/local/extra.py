"""Say what to install before a module that needs the `local` extra is imported."""

from importlib.util import find_spec

from course_utils.installing import missing_extra

PACKAGES = ("filelock", "gguf", "huggingface_hub", "platformdirs", "tqdm", "xllamacpp")


def require_extra() -> None:
    if not all(map(find_spec, PACKAGES)):
        raise missing_extra("A local model", "local")
