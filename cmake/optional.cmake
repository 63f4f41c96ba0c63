# Libraries that only some commands need. CMAKE_DISABLE_FIND_PACKAGE_NAME=ON leaves one out.

# ONNX's package needs Protobuf's to be found first.
find_package(Protobuf QUIET)
if(Protobuf_FOUND)
  find_package(ONNX QUIET)
endif()
# Debian 12's has no namespace.
if(TARGET onnx AND NOT TARGET ONNX::onnx)
  add_library(ONNX::onnx ALIAS onnx)
endif()
find_package(hwloc QUIET)
find_package(oneDNN QUIET)

# Of sources that define the same functions, `target` gets those of `present` if the package was found.
# `absent` tells the user what to install.
function(xsim_optional target package present absent)
  if(${package}_FOUND)
    target_link_libraries(${target} PRIVATE ${ARGN})
    set_source_files_properties(${absent} PROPERTIES HEADER_FILE_ONLY ON)
  else()
    message(NOTICE "xsim: building without ${package}; docs/install.md says what needs it")
    set_source_files_properties(${present} PROPERTIES HEADER_FILE_ONLY ON)
  endif()
  # An object of its own, in whose place the tests can link the other.
  set_source_files_properties(${present} ${absent} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
