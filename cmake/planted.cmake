# For each patch in tests/planted, the server and the unit tests with that fault in them. The patched file
# is linked first, so the library's own copy is left out.
file(GLOB FAULTS CONFIGURE_DEPENDS tests/planted/*.patch)
foreach(patch ${FAULTS})
  get_filename_component(fault ${patch} NAME_WE)
  file(STRINGS ${patch} original REGEX "^--- ")
  string(REPLACE "--- " "${PROJECT_SOURCE_DIR}/" original ${original})
  set(patched ${CMAKE_BINARY_DIR}/${fault}.cpp)
  add_custom_command(OUTPUT ${patched} DEPENDS ${original} ${patch} COMMAND patch -s -o ${patched} ${original} ${patch})
  add_library(${fault} OBJECT EXCLUDE_FROM_ALL ${patched})
  target_link_libraries(${fault} PRIVATE libraries)
  set_target_properties(${fault} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  foreach(program laisee laisee_tests)
    add_executable(${program}_${fault} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${fault}> $<TARGET_OBJECTS:${program}>)
    get_target_property(linked ${program} LINK_LIBRARIES)
    target_link_libraries(${program}_${fault} PRIVATE ${linked})
  endforeach()
endforeach()
