# find_package(ert) gives the target ert::ert, and ert_FORTRAN_SOURCE, the source of `use ert`.
get_filename_component(_ert_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_ert_prefix "${_ert_prefix}/../../.." ABSOLUTE)
set(ert_FORTRAN_SOURCE "${_ert_prefix}/include/ert.f90")
if(NOT TARGET ert::ert)
  add_library(ert::ert SHARED IMPORTED)
  set_target_properties(ert::ert PROPERTIES
    IMPORTED_LOCATION "${_ert_prefix}/lib/libert.so.1"
    INTERFACE_INCLUDE_DIRECTORIES "${_ert_prefix}/include")
endif()
unset(_ert_prefix)
