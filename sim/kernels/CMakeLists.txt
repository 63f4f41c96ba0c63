find_package(OpenMP REQUIRED COMPONENTS CXX)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
# Only oneDNN's header is needed here: library.cpp loads it when it is first used.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.h REQUIRED)

xsim_library(xsim_kernels ${CMAKE_CURRENT_SOURCE_DIR} xsim_analysis
  PRIVATE OpenMP::OpenMP_CXX PkgConfig::hwloc ${CMAKE_DL_LIBS})
target_include_directories(xsim_kernels SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
target_link_libraries(xsim_tools INTERFACE xsim_kernels)

# Optimised in every build type: a standard function that was not inlined could be linked, with
# its wide instructions, into code that runs on any processor.
set_property(SOURCE simd/portable.cpp simd/avx2.cpp simd/avx512.cpp
  PROPERTY COMPILE_OPTIONS -O2 -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_property(SOURCE simd/avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx2 -mfma -mf16c)
  set_property(SOURCE simd/avx512.cpp APPEND PROPERTY COMPILE_OPTIONS
    -mfma -mf16c -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mavx512bf16
    # g++ 12 warns of the undefined vectors in its own intrinsics.
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
endif()
