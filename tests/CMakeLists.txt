find_package(Catch2 QUIET)
find_path(SIMDe_INCLUDE_DIR simde/x86/avx512.h)
set(SIMDe_FOUND ${SIMDe_INCLUDE_DIR})
foreach(package Catch2 SIMDe ONNX hwloc oneDNN)
  if(NOT ${package}_FOUND)
    message(STATUS "Not building the tests, which need ${package}")
    return()
  endif()
endforeach()
include(Catch)

xsim_library(xsim_test_support support xsim_studies xsim_page xsim_api
  PRIVATE ZLIB::ZLIB)
target_compile_definitions(xsim_test_support PRIVATE
  XSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" XSIM_PROGRAM="$<TARGET_FILE:xsim>")
# Slow, obvious models that the components are held against.
xsim_library(xsim_test_models models HOT xsim_test_support)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(xsim_tests ${test_sources})
target_link_libraries(xsim_tests PRIVATE xsim_test_models xsim_systemc Catch2::Catch2WithMain)
# Optimising Catch2's macros would take longer than it saves.
xsim_tier(test FLAGS -O0 HEADERS <nlohmann/json.hpp> support/catch.hpp)
xsim_compile(xsim_tests test)
# g++ 14 takes a reference into a list for one into the key that it was looked up by.
target_compile_options(xsim_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference>)
xsim_compile_alone(native/emulated_avx512_test.cpp)
add_dependencies(xsim_tests xsim xsim_minimal xsim_without_onednn)
if(XSIM_SANITIZE)
  set(chosen_tests TEST_SPEC "~[long]~[no-sanitizers]")
else()
  add_dependencies(xsim_tests xsim_installables)
  add_test(NAME "time_ops.py writes the times that validate reads"
    COMMAND ${CMAKE_COMMAND} -E env XSIM_PROGRAM=$<TARGET_FILE:xsim>
      /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/python/time_ops_test.py)
  # These need the target xsim_python, which `./dev test` builds.
  foreach(part commands inputs processes notebooks)
    add_test(NAME "python: ${part}" COMMAND ${XSIM_PYTHON} -m pytest -q -p no:cacheprovider
      ${CMAKE_CURRENT_SOURCE_DIR}/python/${part}_test.py)
    set_tests_properties("python: ${part}" PROPERTIES ENVIRONMENT
      "PYTHONPATH=${PROJECT_BINARY_DIR}/python;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
  endforeach()
endif()
target_compile_definitions(xsim_tests PRIVATE XSIM_BUILD_DIR="${PROJECT_BINARY_DIR}")
catch_discover_tests(xsim_tests ${chosen_tests}
  PROPERTIES SKIP_REGULAR_EXPRESSION "reference data is absent"
  ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)

# The program as it is without the optional libraries.
file(GLOB_RECURSE absent_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sim/*_absent.cpp)
add_executable(xsim_minimal ${absent_sources})
xsim_compile(xsim_minimal cold)
target_link_libraries(xsim_minimal PRIVATE xsim_cli)
# Every command that calls oneDNN asks for hwloc first.
add_executable(xsim_without_onednn ${PROJECT_SOURCE_DIR}/sim/native/library_absent.cpp)
xsim_compile(xsim_without_onednn cold)
target_link_libraries(xsim_without_onednn PRIVATE xsim_cli)

file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmarks/*.cpp)
add_executable(xsim_bench ${benchmark_sources})
xsim_compile(xsim_bench cold)
target_link_libraries(xsim_bench PRIVATE xsim_test_support xsim_systemc CLI11::CLI11)
add_dependencies(xsim_bench xsim)

# Only the build of `./dev fuzz` can link the fuzzer. In the others, this tells clang-tidy its flags.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
list(REMOVE_ITEM fuzz_sources ${test_sources})
add_executable(xsim_fuzz EXCLUDE_FROM_ALL ${fuzz_sources})
xsim_compile(xsim_fuzz cold)
target_link_libraries(xsim_fuzz PRIVATE xsim_test_support)
target_link_options(xsim_fuzz PRIVATE -fsanitize=fuzzer)
