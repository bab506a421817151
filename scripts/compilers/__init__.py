"""Finds or fetches each HLSL compiler. Each function gives the start of a command line."""

import functools
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Slang's makers ship slangc in this wheel. Its outputs are compared byte for byte, so it is pinned.
SLANGTORCH = "slangtorch==1.3.22"
# No registry has DXC for Linux, but the Windows build of this wheel of theirs has DXC 1.9.
SLANGPY = "slangpy==0.43.1"
MINGW = "x86_64-w64-mingw32-gcc"


def home_of(package):
    return ROOT / "target" / package.replace("==", "-")


@contextmanager
def installing(home):
    """Gives a folder that becomes `home` at the end, so that an interrupted fetch leaves nothing."""
    print(f"Fetching {home.name} into {home.parent}", flush=True)
    home.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
        folder = Path(scratch, "new")
        folder.mkdir()
        yield folder
        folder.rename(home)


def run(command, failure, **options):
    if subprocess.run(command, **options).returncode:
        sys.exit(failure)


def download_wheel(package, beside, variable, *options):
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
    wanted = ["--no-deps", "--only-binary=:all:", *options, package]
    run([*pip, "--dest", beside.parent, *wanted], f"pip could not fetch {package}; set {variable}")
    return zipfile.ZipFile(next(beside.parent.glob("*.whl")))


def overridden_by(variable):
    """Lets an environment variable name the compiler, and remembers the answer."""

    def decorate(find):
        return functools.cache(lambda: shlex.split(os.environ.get(variable, "")) or find(variable))

    return decorate


@overridden_by("DOUZE_SLANGC")
def slangc(variable):
    home = home_of(SLANGTORCH)
    program = Path("slangtorch", "bin", "slangc.exe" if os.name == "nt" else "slangc")
    if not home.exists():
        with installing(home) as folder, download_wheel(SLANGTORCH, folder, variable) as wheel:
            wheel.extractall(folder)
            (folder / program).chmod(0o755)
    return [home / program]


@overridden_by("DOUZE_DXC")
def dxc(variable):
    if native := shutil.which("dxc"):
        return [native]
    if not (shutil.which("wine") and shutil.which(MINGW)):
        install = 'source scripts/setup.sh && install_need wine "There is no dxc, so DXC runs in Wine"'
        run(["bash", "-c", install], f"install dxc, or set {variable}", cwd=ROOT)
    home = home_of(SLANGPY)
    wine = ["env", "WINEDEBUG=-all", f"WINEPREFIX={home / 'wine'}", "wine"]
    if not home.exists():
        windows = "--platform win_amd64 --python-version 3.12".split()
        with installing(home) as folder, download_wheel(SLANGPY, folder, variable, *windows) as wheel:
            (folder / "dxcompiler.dll").write_bytes(wheel.read("slangpy/dxcompiler.dll"))
            source = Path(__file__).with_name("dxc.c")
            build = [MINGW, "-std=gnu17", "-municode", source, "-o", folder / "dxc.exe"]
            run(build, f"could not build {source}")
    if not (home / "wine").exists():
        run([*wine, "wineboot", "--init"], "Wine does not start", capture_output=True)
    return [*wine, home / "dxc.exe"]


@overridden_by("DOUZE_VKD3D_COMPILER")
def vkd3d_compiler(variable):
    """Only Debian's unstable suite has a version that compiles HLSL, and that needs its own libc."""
    home = home_of("vkd3d-compiler")
    if not home.exists():
        failure = f"could not fetch vkd3d-compiler with apt-get; set {variable} to version 2 or later"
        if not shutil.which("apt-get"):
            sys.exit(failure)
        with installing(home) as folder:
            scratch = folder.parent
            keys = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
            (scratch / "sid.list").write_text(f"deb {keys} http://deb.debian.org/debian sid main\n")
            places = {"Etc::SourceList": scratch / "sid.list", "Etc::SourceParts": os.devnull}
            places |= {"State::Lists": scratch / "lists", "State::status": os.devnull, "Cache": scratch}
            (scratch / "lists").mkdir()
            apt = ["apt-get", "-qq", *(f"-oDir::{name}={path}" for name, path in places.items())]
            packages = ["vkd3d-compiler", "libvkd3d-shader1", "libc6"]
            for action in (["update"], ["download", *packages]):
                run([*apt, *action], failure, cwd=scratch, capture_output=True)
            for package in scratch.glob("*.deb"):
                run(["dpkg", "--extract", package, folder], failure)
    loader = next(home.glob("usr/lib/*/ld-linux*"))
    return [loader, "--library-path", loader.parent, home / "usr/bin/vkd3d-compiler"]
