add_library(xsim_studies INTERFACE)

# The library xsim_NAME from the folder NAME. The rest goes to xsim_library.
function(xsim_study name)
  xsim_library(xsim_${name} ${name} ${ARGN})
  target_link_libraries(xsim_studies INTERFACE xsim_${name})
endfunction()

pkg_check_modules(NLopt REQUIRED IMPORTED_TARGET nlopt)

xsim_study(run xsim_runtime xsim_frontend xsim_report)
xsim_study(advise xsim_run)
xsim_study(calibrate xsim_validate PRIVATE PkgConfig::NLopt yaml-cpp)
xsim_study(capacity xsim_run)
xsim_study(crossover xsim_validate xsim_kernels)
xsim_study(kernels xsim_run xsim_native)
xsim_study(probe xsim_native)
xsim_study(sweep xsim_run PRIVATE Boost::headers)
xsim_study(validate xsim_run)
xsim_study(verify HOT xsim_run)
