find_file(CHART_JS chart.min.js PATHS /usr/share /usr/local/share PATH_SUFFIXES javascript/chart.js
  DOC "Chart.js 3, from the package libjs-chart.js" REQUIRED)
file(GLOB assets CONFIGURE_DEPENDS kit/*.css kit/*.js kinds/*.js)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DCHART_JS=${CHART_JS}" "-DASSETS=${assets}" "-DOUTPUT=${embedded}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${CHART_JS} ${assets} embed.cmake
  VERBATIM)

xsim_library(xsim_page ${CMAKE_CURRENT_SOURCE_DIR} xsim_machine PRIVATE xsim_report)
target_sources(xsim_page PRIVATE ${embedded})
