# What <xsim/plugin.hpp> includes, directly or not. A plug-in shares these types' layouts with the
# program, so it must have been built from the same text.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/components/common/*.hpp ${PROJECT_SOURCE_DIR}/components/tlm_memory/*.hpp
  ${PROJECT_SOURCE_DIR}/sim/base/*.hpp ${PROJECT_SOURCE_DIR}/sim/machine/component/*.hpp
  ${PROJECT_SOURCE_DIR}/sim/ir/tile/*.hpp)
set(digest "")
foreach(header IN LISTS headers)
  file(SHA256 ${PROJECT_SOURCE_DIR}/${header} of_header)
  string(SHA256 digest "${digest}${of_header}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
endforeach()
string(SUBSTRING ${digest} 0 12 digest)
set(generated ${PROJECT_BINARY_DIR}/include)
configure_file(version.hpp.in ${generated}/xsim/version.hpp @ONLY)
set(xsim_plugin_headers ${headers} PARENT_SCOPE)
set(xsim_generated_headers ${generated} PARENT_SCOPE)

xsim_library(xsim_plugin ${CMAKE_CURRENT_SOURCE_DIR} xsim_runtime
  PRIVATE xsim_systemc ${CMAKE_DL_LIBS})
target_include_directories(xsim_plugin PRIVATE ${generated})
