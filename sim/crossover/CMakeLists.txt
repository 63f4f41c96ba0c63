xsim_library(xsim_crossover ${CMAKE_CURRENT_SOURCE_DIR} xsim_analysis xsim_kernels PRIVATE cereal::cereal)
target_link_libraries(xsim_tools INTERFACE xsim_crossover)
