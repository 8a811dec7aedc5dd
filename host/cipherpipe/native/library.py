"""Finding and compiling the shared library. Its name holds a hash of its sources.

Installing compiles it, through tools/build_hook.py, which runs this file by itself. So it imports
nothing of the package. A checkout whose C files have changed compiles it again on import.
"""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
FLAGS = (
    *("-std=gnu11", "-O2", "-Wall", "-fPIC", "-shared"),
    *("-fvisibility=hidden", "-fstack-protector-strong"),
)


class NotCompiled(ImportError):
    pass


def file_name() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(FOLDER.glob("*.[ch]")))
    return f"{os.uname().machine}-{zlib.crc32(sources + ' '.join(FLAGS).encode()):08x}.so"


def find() -> Path:
    if not (FOLDER / file_name()).exists():
        try:
            compile_into(FOLDER, system_compiler())
        except NotCompiled as error:
            raise NotCompiled(
                f"cipherpipe's C files have changed since it was installed, and {error}\n"
                "Install it again, with pip or `make setup`: that needs no compiler."
            ) from None
    return FOLDER / file_name()


def system_compiler() -> list[str]:
    return os.environ.get("CC", "").split() or ["cc"]


def compile_into(folder: Path, compiler: Sequence[str]) -> Path:
    """It appears whole, however many processes do this at once, and replaces any older one."""
    import subprocess  # only a first import pays for these
    import tempfile

    library = folder / file_name()
    try:
        with tempfile.TemporaryDirectory(prefix=".compiling-", dir=folder) as scratch:
            draft, sources = Path(scratch, library.name), sorted(FOLDER.glob("*.c"))
            command = [*compiler, *FLAGS, f"-I{FOLDER}", *map(str, sources), "-o", str(draft)]
            subprocess.run(command, check=True, capture_output=True, text=True, errors="replace")
            draft.chmod(0o755)  # whatever the umask, no other user may change it
            draft.replace(library)
    except subprocess.CalledProcessError as error:
        raise NotCompiled(f"{compiler[0]} failed on them:\n{error.stderr.strip()}") from None
    except OSError as error:
        raise NotCompiled(f"they cannot be compiled: {error}") from None
    for older in set(folder.glob(f"{os.uname().machine}-*.so")) - {library}:
        older.unlink(missing_ok=True)
    return library
