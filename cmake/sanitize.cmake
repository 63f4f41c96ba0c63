# The build of `./dev sanitize` and `./dev fuzz`: clang with ASan and UBSan, in which any finding
# ends the program. It is included before the first target.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "XSIM_SANITIZE needs clang, for libFuzzer")
endif()

add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
  -fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/tests/fuzz/guided_sources.txt
  -gline-tables-only -fno-omit-frame-pointer
  # The release build and the lint give the warnings.
  -w)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined -fuse-ld=lld)

# Most of the compiler's time would go to reading these again for every file.
function(xsim_share_headers name optimisation)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "HEADERS;TARGETS")
  set(empty ${PROJECT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${empty} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${empty})
  target_link_libraries(${name} PRIVATE xsim_options)
  target_compile_options(${name} PRIVATE ${optimisation})
  target_precompile_headers(${name} PRIVATE <algorithm> <cmath> <deque> <filesystem> <fstream>
    <functional> <iostream> <map> <memory> <numeric> <optional> <set> <span> <sstream> <variant>
    <vector> <fmt/format.h> ${arg_HEADERS})
  foreach(target IN LISTS arg_TARGETS)
    target_compile_options(${target} PRIVATE ${optimisation})
    target_precompile_headers(${target} REUSE_FROM ${name})
  endforeach()
endfunction()

# Only the code that runs long is optimised, since the rest takes longer to compile than to run.
function(xsim_shorten_build)
  set(hot xsim_core xsim_config xsim_workload xsim_trace xsim_mapping xsim_components
    xsim_engine xsim_verify xsim_test_models)
  get_property(cold GLOBAL PROPERTY xsim_libraries)
  # The native kernels have flags of their own.
  list(REMOVE_ITEM cold ${hot} xsim_kernels xsim_probe)
  xsim_share_headers(xsim_hot_headers -O1 TARGETS ${hot})
  xsim_share_headers(xsim_cold_headers -O0 HEADERS <nlohmann/json.hpp> TARGETS ${cold} xsim_fuzz)
  xsim_share_headers(xsim_cli_headers -O0 HEADERS <nlohmann/json.hpp> <CLI/CLI.hpp> TARGETS xsim)
  xsim_share_headers(xsim_test_headers -O0 HEADERS <nlohmann/json.hpp> <catch2/catch.hpp>
    TARGETS xsim_tests)
endfunction()
cmake_language(DEFER CALL xsim_shorten_build)
