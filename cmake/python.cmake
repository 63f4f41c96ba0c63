# `./dev python`: pip builds a wheel around this build's program, and installs it in build/python.
set(XSIM_PYTHON /usr/bin/python3 CACHE FILEPATH "The interpreter that the target xsim_python is for")

# Without CONFIGURE_DEPENDS, which `./dev run` would pay for. `./dev python` always configures.
file(GLOB_RECURSE packaged python/*.py python/*.pyi python/*.cpp
  configs/* workloads/* traces/* schemas/* sweeps/* examples/*)
set(wheels ${PROJECT_BINARY_DIR}/wheel)
set(package ${PROJECT_BINARY_DIR}/python)
set(pip ${XSIM_PYTHON} -m pip --quiet --disable-pip-version-check)
add_custom_command(OUTPUT ${package}/xsim/_commands.py
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${wheels} ${package}
  COMMAND ${CMAKE_COMMAND} -E env XSIM_PROGRAM=$<TARGET_FILE:xsim>
    "CPPFLAGS=-Wextra $<$<BOOL:${XSIM_WERROR}>:-Werror>"
    ${pip} wheel --no-build-isolation --no-index --wheel-dir ${wheels} ${PROJECT_SOURCE_DIR}
  COMMAND ${pip} install --root-user-action=ignore --no-index --find-links ${wheels}
    --target ${package} xsim
  DEPENDS xsim ${packaged} setup.py pyproject.toml
  COMMENT "Building the Python package" VERBATIM)
add_custom_target(xsim_python DEPENDS ${package}/xsim/_commands.py)

# This target, never built, tells clang-tidy the module's flags.
pkg_check_modules(python3 QUIET IMPORTED_TARGET python3)
if(python3_FOUND)
  add_library(xsim_python_module OBJECT EXCLUDE_FROM_ALL python/module.cpp)
  set_target_properties(xsim_python_module PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(xsim_python_module PRIVATE xsim_options PkgConfig::python3)
endif()
