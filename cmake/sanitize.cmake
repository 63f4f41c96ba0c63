# The builds of `./dev sanitize` and `./dev fuzz`: clang with ASan and UBSan, in which any finding
# ends the program. It is included before the first target.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "XSIM_SANITIZE needs clang")
endif()

add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
  # ASan finds these too. Without them, and with its checks as calls, the build takes a third less.
  -fno-sanitize=null,object-size -fsanitize-address-outline-instrumentation
  -gline-tables-only -fno-omit-frame-pointer
  # The release build and the lint give the warnings.
  -w)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined -fuse-ld=lld
  # The checks' tables would else take a million relocations whenever a program starts.
  $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)

if(XSIM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link
    -fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/tests/fuzz/guided_sources.txt)
endif()
