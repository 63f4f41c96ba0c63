"""Builds the Python package: the module, and the program with its bundled files.

XSIM_PROGRAM may name a program that was built from this checkout. Otherwise CMake builds one.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

LIBRARY = ["sim/api/program_call", "sim/api/server_process", "sim/jobs/sockets"]
SOURCES = ["python/module.cpp", *(name + ".cpp" for name in LIBRARY)]
HEADERS = ["sim/api/protocol.hpp", *(name + ".hpp" for name in LIBRARY)]
BUNDLED = ["configs", "workloads", "traces", "schemas", "sweeps", "examples"]


def built_program(folder: Path) -> Path:
    jobs = os.environ.get("XSIM_JOBS") or str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "-B", folder, "-DXSIM_TESTS=OFF"], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "xsim", "--parallel", jobs], check=True)
    return folder / "xsim"


class BuildWithProgram(build_ext):
    def run(self) -> None:
        super().run()
        program = os.environ.get("XSIM_PROGRAM") or built_program(Path(self.build_temp, "cmake"))
        package = Path(self.build_lib, "xsim")
        (package / "bin").mkdir(exist_ok=True)
        shutil.copy(program, package / "bin/xsim")
        (package / "_commands.py").write_bytes(
            subprocess.check_output([program, "--python-functions"]))
        # The program finds them in ../share/xsim.
        shutil.rmtree(package / "share", ignore_errors=True)
        for folder in BUNDLED:
            shutil.copytree(folder, package / "share/xsim" / folder)
        (package / "share/xsim/python").mkdir()
        shutil.copy("python/time_ops.py", package / "share/xsim/python")


setup(version=re.findall(r"project\(xsim VERSION (\S+)", Path("CMakeLists.txt").read_text())[0],
      ext_modules=[Extension("xsim._core", SOURCES, include_dirs=["."], depends=HEADERS,
                             extra_compile_args=["-std=c++20", "-O1", "-g0",
                                                 "-fvisibility=hidden"])],
      cmdclass={"build_ext": BuildWithProgram})
