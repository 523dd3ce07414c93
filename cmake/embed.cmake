# Links FILE into TARGET, between the symbols NAME_start and NAME_end.
function(embed TARGET NAME FILE)
  set(source ${CMAKE_BINARY_DIR}/embedded/${NAME}.s)
  file(CONFIGURE OUTPUT ${source} CONTENT [[
.section .rodata
.global ${NAME}_start, ${NAME}_end
${NAME}_start: .incbin "${FILE}"
${NAME}_end:
.section .note.GNU-stack, "", %progbits
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${FILE})
  target_sources(${TARGET} PRIVATE ${source})
endfunction()
