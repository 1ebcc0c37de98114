enable_language(C) # FindHDF5 probes with the C compiler.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/decant-targets.cmake)
