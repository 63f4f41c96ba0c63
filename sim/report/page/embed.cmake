# Writes OUTPUT, which defines page_assets() from the files CHART_JS and ASSETS.
set(arrays "")
set(entries "")
set(index 0)
foreach(path IN LISTS CHART_JS ASSETS)
  if(path STREQUAL CHART_JS)
    set(name chart.js)
  else()
    file(RELATIVE_PATH name ${CMAKE_CURRENT_LIST_DIR} ${path})
  endif()
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  string(APPEND arrays "const char text${index}[] = {${bytes}0};\n")
  string(APPEND entries "{\"${name}\", {text${index}, sizeof text${index} - 1}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"sim/report/page/assets.hpp\"
namespace xsim {
namespace {
${arrays}constexpr PageAsset assets[] = {${entries}};
}
std::span<const PageAsset> page_assets() { return assets; }
}
")
