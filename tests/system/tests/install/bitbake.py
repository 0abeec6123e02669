"""Runs the tasks of Teasel's layer with BitBake's own parser and fetcher, but without Yocto.

Usage: bitbake.py LAYER FILE WORKDIR [NAME=VALUE | TASK]...

The classes that a recipe inherits are empty here. The variables below, and those given, stand for
what OpenEmbedded would set. The task `unpack` takes the sources from DL_DIR, without a network.
"""

import logging
import os
import sys
from pathlib import Path
from types import ModuleType

# BitBake's package on PyPI lacks the hash server, which nothing here uses.
for missing in ("hashserv", "hashserv.client"):
    sys.modules[missing] = ModuleType(missing)

import bb.build
import bb.data
import bb.fetch2
import bb.parse
from bb.data_smart import DataSmart
from bb.parse.parse_py import BBHandler

VARIABLES = {
    "B": "${WORKDIR}/build",
    "BB_GLOBAL_PYMODULES": "os sys time",
    "BB_NO_NETWORK": "1",
    "BB_STRICT_CHECKSUM": "1",
    "CARGO_HOME": "${UNPACKDIR}/cargo_home",
    "D": "${WORKDIR}/image",
    "DEBIAN_MIRROR": "https://mirror.invalid/debian/pool",
    "FILESPATH": "${FILESEXTRAPATHS}",
    "FILESEXTRAPATHS": "",
    "OVERRIDES": "class-target",
    "PACKAGES": "${PN}",
    "PERSISTENT_DIR": "${WORKDIR}/persistent",
    "T": "${WORKDIR}/temp",
    "UNPACKDIR": "${WORKDIR}/sources",
    "bindir": "/usr/bin",
    "datadir": "/usr/share",
    "libexecdir": "/usr/libexec",
    "nonarch_base_libdir": "/usr/lib",
    "sbindir": "/usr/sbin",
    "sysconfdir": "/etc",
    "systemd_system_unitdir": "/usr/lib/systemd/system",
}

CARGO_CONFIG = """
[source.crates-io]
replace-with = "bitbake"
[source.bitbake]
directory = "${CARGO_HOME}/bitbake"
"""


def parse(layer: Path, file: Path, work: Path, settings: dict[str, str]) -> DataSmart:
    classes = work / "classes"
    classes.mkdir(parents=True, exist_ok=True)
    for name in ("cargo", "features_check", "python3native"):
        (classes / f"{name}.bbclass").touch()

    data = bb.data.init()
    places = {"WORKDIR": str(work), "TOPDIR": str(work), "BBPATH": str(work)}
    name = {"PN": file.name.split("_")[0], "LAYERDIR": str(layer), "__bbclasstype": "recipe"}
    for variable, value in (VARIABLES | places | name | settings).items():
        data.setVar(variable, value)
    for variable in ("PATH", "CARGO_HOME", "LDFLAGS"):
        data.setVarFlag(variable, "export", "1")
    data.setVar("PATH", os.environ["PATH"])
    bb.utils._context["os"] = os
    bb.parse.init_parser(data)
    data = bb.parse.handle(str(layer / "conf/layer.conf"), data, True)
    if file.suffix == ".bbappend":
        # It stands for the function of the recipe that is appended to.
        data.setVar("do_install", "    true\n")
        data.setVarFlag("do_install", "func", "1")
        return BBHandler.handle(str(file), data, True)
    return bb.parse.handle(str(file), data)[""]


def unpack(data: DataSmart) -> None:
    fetcher = bb.fetch2.Fetch(data.getVar("SRC_URI").split(), data)
    fetcher.download()
    os.makedirs(data.getVar("UNPACKDIR"), exist_ok=True)
    fetcher.unpack(data.getVar("UNPACKDIR"))
    Path(data.getVar("CARGO_HOME"), "config.toml").write_text(data.expand(CARGO_CONFIG))


def main(layer: str, file: str, work: str, *words: str) -> None:
    logging.getLogger("BitBake").addHandler(logging.StreamHandler())
    settings = dict(word.split("=", 1) for word in words if "=" in word)
    data = parse(Path(layer), Path(layer, file), Path(work), settings)
    for task in (word for word in words if "=" not in word):
        if task == "unpack":
            unpack(data)
        elif task.startswith("show:"):
            print(data.expand("${" + task.removeprefix("show:") + "}"))
        else:
            after = (data.getVarFlag(task, "postfuncs") or "").split()
            for function in [task, *after]:
                if data.getVar(function):
                    bb.build.exec_func(function, data, [data.getVar("D"), data.getVar("B")])


if __name__ == "__main__":
    main(*sys.argv[1:])
