find_package(Catch2 2.13 REQUIRED)
include(Catch)

xsim_library(xsim_test_support support xsim_tools xsim_engine xsim_report
  PRIVATE ZLIB::ZLIB)
target_compile_definitions(xsim_test_support PRIVATE
  XSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" XSIM_PROGRAM="$<TARGET_FILE:xsim>")
# Slow, obvious models that the components are held against.
xsim_library(xsim_test_models models xsim_test_support)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(xsim_tests ${test_sources})
target_link_libraries(xsim_tests PRIVATE xsim_test_models Catch2::Catch2WithMain)
# Optimising Catch2's macros would take longer than it saves.
target_compile_options(xsim_tests PRIVATE -O0)
add_dependencies(xsim_tests xsim)
if(XSIM_SANITIZE)
  set(chosen_tests TEST_SPEC "~[long]~[no-sanitizers]")
else()
  add_dependencies(xsim_tests xsim_installables)
endif()
set_property(SOURCE components/tlm_memory_test.cpp PROPERTY COMPILE_DEFINITIONS
  $<TARGET_PROPERTY:xsim_systemc,INTERFACE_COMPILE_DEFINITIONS>)
set_property(SOURCE install/install_test.cpp PROPERTY COMPILE_DEFINITIONS
  XSIM_BUILD_DIR="${PROJECT_BINARY_DIR}")
catch_discover_tests(xsim_tests ${chosen_tests}
  PROPERTIES SKIP_REGULAR_EXPRESSION "reference data is absent")

file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmarks/*.cpp)
add_executable(xsim_bench ${benchmark_sources})
target_link_libraries(xsim_bench PRIVATE xsim_test_support xsim_systemc CLI11::CLI11)
add_dependencies(xsim_bench xsim)

# Only the sanitizers' build can link the fuzzer. In the others, this tells clang-tidy its flags.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
list(REMOVE_ITEM fuzz_sources ${test_sources})
add_executable(xsim_fuzz EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(xsim_fuzz PRIVATE xsim_test_support)
target_link_options(xsim_fuzz PRIVATE -fsanitize=fuzzer)
