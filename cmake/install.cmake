# What `cmake --install` puts under the prefix. The program finds share/xsim from bin, and the CMake
# package finds the rest from lib/cmake, so the tree may be moved as a whole.
set(staged ${PROJECT_BINARY_DIR}/installables)
file(MAKE_DIRECTORY ${staged})

add_custom_command(OUTPUT ${staged}/xsim.1 ${staged}/xsim.bash
  COMMAND xsim --man-page > ${staged}/xsim.1
  COMMAND xsim --bash-completion > ${staged}/xsim.bash
  DEPENDS xsim COMMENT "Writing the manual page and the completion script" VERBATIM)

# The library is one object file, so a user's linker cannot drop the components and ops, which nothing
# refers to by name.
set(whole_libraries xsim_api xsim_components xsim_ops)
get_property(libraries GLOBAL PROPERTY xsim_libraries)
set(other_libraries ${libraries})
list(REMOVE_ITEM other_libraries ${whole_libraries})
list(TRANSFORM whole_libraries REPLACE ".+" "$<TARGET_FILE:\\0>")
list(TRANSFORM other_libraries REPLACE ".+" "$<TARGET_FILE:\\0>")
add_custom_command(OUTPUT ${staged}/libxsim.a
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -o ${staged}/xsim.o
    -Wl,--whole-archive ${whole_libraries} -Wl,--no-whole-archive
    -Wl,--start-group ${other_libraries} -Wl,--end-group
  COMMAND ${CMAKE_AR} rcsD ${staged}/libxsim.a ${staged}/xsim.o
  DEPENDS ${libraries} COMMENT "Linking libxsim.a" VERBATIM COMMAND_EXPAND_LISTS)

add_custom_target(xsim_installables ALL DEPENDS ${staged}/xsim.1 ${staged}/libxsim.a)

install(TARGETS xsim DESTINATION bin)
install(FILES ${staged}/xsim.1 DESTINATION share/man/man1)
install(FILES ${staged}/xsim.bash DESTINATION share/bash-completion/completions RENAME xsim)
install(DIRECTORY configs workloads traces schemas examples DESTINATION share/xsim)
install(PROGRAMS python/time_ops.py DESTINATION share/xsim/python)
install(DIRECTORY sweeps DESTINATION share/xsim OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/xsim)
install(FILES README.md DESTINATION share/doc/xsim)

install(FILES ${staged}/libxsim.a DESTINATION lib)
install(DIRECTORY include/xsim ${xsim_generated_headers}/xsim DESTINATION include)
# Only xsim::plugin puts these on the include path.
foreach(header IN LISTS xsim_plugin_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION include/xsim/plugin/${folder})
  # Plug-ins written for 0.1 may include a header by the path that it had then.
  string(REGEX REPLACE "^sim/(base|machine/component)$" sim/core released ${folder})
  string(REGEX REPLACE "^sim/ir/tile$" sim/trace released ${released})
  if(NOT released STREQUAL folder)
    cmake_path(GET header FILENAME name)
    string(REPLACE launch_sample thinning name ${name})
    file(CONFIGURE OUTPUT ${staged}/${released}/${name}
      CONTENT "#include \"${header}\"\n#include \"components/common/released_names.hpp\"\n")
    install(FILES ${staged}/${released}/${name} DESTINATION include/xsim/plugin/${released})
  endif()
endforeach()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${staged}/xsim-config-version.cmake COMPATIBILITY SameMinorVersion)
set(optional_libraries "")
if(ONNX_FOUND)
  set(optional_libraries onnx onnx_proto protobuf)
endif()
configure_file(cmake/xsim-config.cmake.in ${staged}/xsim-config.cmake @ONLY)
install(FILES ${staged}/xsim-config.cmake ${staged}/xsim-config-version.cmake
  DESTINATION lib/cmake/xsim)

# The examples are projects of their own. This target, never built, tells clang-tidy their flags.
file(GLOB_RECURSE example_sources CONFIGURE_DEPENDS examples/*.cpp)
add_library(xsim_examples OBJECT EXCLUDE_FROM_ALL ${example_sources})
set_target_properties(xsim_examples PROPERTIES UNITY_BUILD OFF)
target_link_libraries(xsim_examples PRIVATE xsim_options xsim_systemc)
target_include_directories(xsim_examples PRIVATE include ${xsim_generated_headers})
