add_library(xsim_studies INTERFACE)

# The library xsim_NAME from the folder NAME and those after WITH. Small studies share a library and
# its unity file, since each such file costs seconds. The rest goes to xsim_library.
function(xsim_study name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "WITH;LINK")
  set(folders ${name} ${arg_WITH})
  xsim_library(xsim_${name} "${folders}" ${arg_UNPARSED_ARGUMENTS} ${arg_LINK})
  get_target_property(sources xsim_${name} SOURCES)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  target_link_libraries(xsim_studies INTERFACE xsim_${name})
endfunction()

pkg_check_modules(NLopt REQUIRED IMPORTED_TARGET nlopt)

xsim_study(common LINK xsim_runtime xsim_frontend xsim_report)
xsim_study(run WITH capacity compare replay trace tune LINK xsim_common)
xsim_study(advise LINK xsim_common)
xsim_study(calibrate LINK xsim_validate PRIVATE PkgConfig::NLopt yaml-cpp)
xsim_study(crossover WITH dispatch policy LINK xsim_validate xsim_kernels xsim_serve)
xsim_study(describe LINK xsim_crossover xsim_sweep)
xsim_study(kernels WITH probe crosscheck LINK xsim_run xsim_calibrate xsim_native)
xsim_study(plan LINK xsim_sweep)
xsim_study(serve LINK xsim_common xsim_serving)
xsim_study(serving_tables WITH accuracy LINK xsim_serve xsim_calibrate)
xsim_study(sweep LINK xsim_serve)
xsim_study(validate LINK xsim_common)
xsim_study(verify HOT LINK xsim_common)
