find_package(OpenMP REQUIRED COMPONENTS CXX)

xsim_library(xsim_native ${CMAKE_CURRENT_SOURCE_DIR} HOT xsim_graph xsim_input xsim_report
  PRIVATE $<LINK_ONLY:OpenMP::OpenMP_CXX>)
xsim_optional(xsim_native hwloc host.cpp host_absent.cpp PkgConfig::PC_hwloc)
xsim_optional(xsim_native oneDNN library.cpp library_absent.cpp oneDNN::headers ${CMAKE_DL_LIBS})

target_compile_options(xsim_native PRIVATE -fopenmp-simd)
# The precompiled headers do not fit a file that is compiled with OpenMP; for clang, not even its simd.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set_target_properties(xsim_native PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
set_property(SOURCE threads.cpp PROPERTY COMPILE_FLAGS ${OpenMP_CXX_FLAGS})
xsim_compile_alone(threads.cpp)
# Its loops count cycles, which they cannot do from variables in memory.
set_property(SOURCE probe/probe.cpp PROPERTY COMPILE_OPTIONS -O2)
xsim_compile_alone(probe/probe.cpp)

# Optimised in every build type: a standard function that was not inlined could be linked, with
# its wide instructions, into code that runs on any processor.
set_property(SOURCE simd/portable.cpp simd/avx2.cpp simd/avx512.cpp
  PROPERTY COMPILE_OPTIONS -O2 -ffp-contract=fast)
xsim_compile_alone(simd/portable.cpp simd/avx2.cpp simd/avx512.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_property(SOURCE simd/avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx2 -mfma -mf16c)
  set_property(SOURCE simd/avx512.cpp APPEND PROPERTY COMPILE_OPTIONS
    -mfma -mf16c -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mavx512bf16
    # g++ 12 warns of the undefined vectors in its own intrinsics.
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
endif()
