cmake_minimum_required(VERSION 3.24)
project(xsim VERSION 0.1.0 LANGUAGES CXX)

option(XSIM_WERROR "Treat compiler warnings as errors" OFF)
option(XSIM_TESTS "Build the tests and the benchmarks, if their libraries are there" ON)
option(XSIM_SANITIZE "Build with ASan and UBSan; needs clang" OFF)
option(XSIM_FUZZ "With XSIM_SANITIZE, count the parsers' branches for libFuzzer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(PkgConfig REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(cereal REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(cmake/optional.cmake)

if(XSIM_SANITIZE)
  include(cmake/sanitize.cmake)
endif()

add_library(xsim_options INTERFACE)
target_include_directories(xsim_options INTERFACE ${PROJECT_SOURCE_DIR})
# Fused multiply-adds would make results differ from one processor to another.
target_compile_options(xsim_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off
  # g++ 12 sees overlapping copies inside std::string that cannot happen.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
  # It takes the sources of a unity build for headers.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
  $<$<BOOL:${XSIM_WERROR}>:-Werror>)
target_link_libraries(xsim_options INTERFACE fmt::fmt)

# Debian builds SystemC as C++17, and its link-time check wants the same number from us.
add_library(xsim_systemc INTERFACE)
target_compile_definitions(xsim_systemc INTERFACE SC_CPLUSPLUS=201703L)
target_link_libraries(xsim_systemc INTERFACE PkgConfig::SystemC)

include(cmake/compile_time.cmake)

# One library from the sources under a folder that no earlier library has. HOT marks code that runs
# long, and what else follows goes to target_link_libraries.
function(xsim_library name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg HOT "" "")
  list(TRANSFORM folder APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder})
  get_property(taken GLOBAL PROPERTY xsim_sources)
  list(REMOVE_ITEM sources "" ${taken})
  set_property(GLOBAL APPEND PROPERTY xsim_sources ${sources})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC xsim_options ${arg_UNPARSED_ARGUMENTS})
  if(arg_HOT)
    xsim_compile(${name} hot)
  else()
    xsim_compile(${name} cold)
  endif()
  set_property(GLOBAL APPEND PROPERTY xsim_libraries ${name})
endfunction()

xsim_library(xsim_base sim/base HOT)
xsim_library(xsim_input sim/input xsim_base PRIVATE yaml-cpp Boost::headers ${CSV_LIBRARY})
target_compile_definitions(xsim_input PRIVATE XSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
xsim_library(xsim_component_types sim/machine/component HOT xsim_base)
xsim_library(xsim_machine sim/machine xsim_component_types xsim_input
  PRIVATE Boost::headers PkgConfig::inih)

xsim_library(xsim_tile sim/ir/tile HOT xsim_component_types PRIVATE cereal::cereal ZLIB::ZLIB)
xsim_library(xsim_graph sim/ir/graph xsim_component_types PRIVATE Boost::headers)

xsim_library(xsim_lowering sim/compile/lowering HOT xsim_machine xsim_graph xsim_tile)
xsim_library(xsim_ops sim/ops HOT xsim_lowering)
# Its folders are many and small.
set_target_properties(xsim_ops PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0)
# Ops register themselves, so nothing need refer to their objects by name.
xsim_library(xsim_backends sim/compile/backends HOT "$<LINK_LIBRARY:WHOLE_ARCHIVE,xsim_ops>")
xsim_library(xsim_compile sim/compile HOT xsim_backends)
xsim_library(xsim_frontend sim/frontend xsim_compile xsim_input PRIVATE Boost::headers)
set(onnx_folder sim/frontend/import/onnx)
xsim_optional(xsim_frontend ONNX "${onnx_folder}/reader.cpp;${onnx_folder}/library_shapes.cpp"
  ${onnx_folder}/library_absent.cpp ONNX::onnx)

xsim_library(xsim_components components HOT xsim_tile PRIVATE xsim_input xsim_systemc)
# The hot loops cross folders, so these gain a fifth from being optimised as one file.
set_target_properties(xsim_components PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0)
# clang would refuse the headers that were precompiled at -O2.
target_compile_options(xsim_components PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3>)

xsim_library(xsim_jobs sim/jobs xsim_base cereal::cereal nlohmann_json::nlohmann_json
  PRIVATE Boost::headers)
# Components register themselves, so nothing refers to their objects by name.
xsim_library(xsim_chip sim/chip HOT xsim_machine xsim_tile
  PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,xsim_components>" xsim_systemc)
xsim_library(xsim_sampling sim/sampling HOT xsim_chip xsim_jobs PRIVATE xsim_systemc)
xsim_library(xsim_runtime sim/runtime HOT xsim_sampling xsim_compile PRIVATE xsim_systemc)
if(XSIM_SANITIZE)
  # The tests spend most of their time here, so ASan's checks pay for being inlined.
  target_compile_options(xsim_components PRIVATE -fno-sanitize-address-outline-instrumentation)
  # The linker keeps the first copy of each template, which should be an optimised one.
  target_link_options(xsim_runtime INTERFACE
    "LINKER:--whole-archive,$<TARGET_FILE:xsim_runtime>,$<TARGET_FILE:xsim_sampling>"
    "LINKER:$<TARGET_FILE:xsim_chip>,$<TARGET_FILE:xsim_tile>"
    "LINKER:$<TARGET_FILE:xsim_lowering>,$<TARGET_FILE:xsim_compile>,$<TARGET_FILE:xsim_base>,--no-whole-archive")
endif()

xsim_library(xsim_serving_engine sim/serving/engine HOT xsim_base)
xsim_library(xsim_serving sim/serving HOT xsim_serving_engine xsim_runtime xsim_frontend)
# Its folders are small.
set_target_properties(xsim_serving PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0)

add_subdirectory(sim/report/page)
xsim_library(xsim_report sim/report xsim_base nlohmann_json::nlohmann_json)
add_subdirectory(sim/native)
add_subdirectory(sim/plugin)
add_subdirectory(sim/studies)
xsim_library(xsim_api sim/api xsim_run xsim_plugin)
target_compile_definitions(xsim_api PRIVATE XSIM_PROGRAM="${PROJECT_BINARY_DIR}/xsim")

file(GLOB cli_sources CONFIGURE_DEPENDS sim/cli/*.cpp)
add_library(xsim_cli OBJECT ${cli_sources})
xsim_compile(xsim_cli cold)
target_compile_definitions(xsim_cli PRIVATE XSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(xsim_cli PUBLIC xsim_studies xsim_page xsim_plugin CLI11::CLI11)

add_executable(xsim)
target_link_libraries(xsim PRIVATE xsim_cli)
# Plug-ins take xsim's functions from the program that loads them.
target_link_options(xsim PRIVATE -rdynamic)

include(cmake/install.cmake)
include(cmake/package.cmake)
include(cmake/python.cmake)

if(XSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
