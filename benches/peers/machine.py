"""The processor, and the peers that are installed."""

import platform
import re
import shutil
import subprocess
from importlib import metadata
from pathlib import Path


def _cpu_info(key: str) -> str:
    path = Path("/proc/cpuinfo")
    text = path.read_text() if path.exists() else ""
    found = re.search(rf"^{key}\s*: (.*)", text, re.MULTILINE)
    return found[1] if found else ""


def cpu() -> str:
    return _cpu_info("model name") or platform.machine()


def has_avx512() -> bool:
    return "avx512f" in _cpu_info("flags").split()


def package_version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def program_version(name: str, *arguments: str) -> str | None:
    if shutil.which(name) is None:
        return None
    # LS-GKM shows its version only in its usage message, so the status is ignored.
    done = subprocess.run(
        [name, *arguments], capture_output=True, text=True, check=False
    )
    found = re.search(
        r"\b(?:v|blastp: |HMMER )(\d+(\.\d+)+)", done.stdout + done.stderr
    )
    return found[1] if found else "unknown version"


def kernlab_version() -> str | None:
    if shutil.which("Rscript") is None:
        return None
    command = ["Rscript", "-e", "cat(format(packageVersion('kernlab')))"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout or None


def peer_versions() -> dict[str, str | None]:
    packages = ["gkmsvm-lite", "fastsk", "fasttext", "memelite", "scipy", "PyStemmer"]
    packages += ["scikit-learn", "scikit-learn-intelex"]
    return {
        "gkmtrain": program_version("gkmtrain"),
        "gkmpredict": program_version("gkmpredict"),
        "vsearch": program_version("vsearch", "--version"),
        "blastp": program_version("blastp", "-version"),
        "phmmer": program_version("phmmer", "-h"),
        "kernlab": kernlab_version(),
    } | {name: package_version(name) for name in packages}
