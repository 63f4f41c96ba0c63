find_package(Catch2 2.13 REQUIRED)

xsim_library(xsim_test_support support xsim_engine xsim_report)
target_compile_definitions(xsim_test_support PRIVATE
  XSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" XSIM_PROGRAM="$<TARGET_FILE:xsim>")

file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmarks/*.cpp)
add_executable(xsim_bench ${benchmark_sources})
target_link_libraries(xsim_bench PRIVATE xsim_test_support CLI11::CLI11)
add_dependencies(xsim_bench xsim)
