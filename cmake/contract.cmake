# The C++ classes of proto/, and its descriptors with their comments, for the OpenAPI document.
set(PROTO_ROOT ${PROJECT_SOURCE_DIR}/proto)
set(GENERATED ${CMAKE_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED})
file(GLOB PROTOS CONFIGURE_DEPENDS RELATIVE ${PROTO_ROOT} ${PROTO_ROOT}/laisee/v1/*.proto)

foreach(proto ${PROTOS})
  string(REGEX REPLACE "\\.proto$" "" stem ${GENERATED}/${proto})
  add_custom_command(OUTPUT ${stem}.pb.cc ${stem}.pb.h DEPENDS ${PROTO_ROOT}/${proto}
                     COMMAND protobuf::protoc -I${PROTO_ROOT} --cpp_out=${GENERATED} ${proto})
  list(APPEND CONTRACT_SOURCES ${stem}.pb.cc)
endforeach()

list(TRANSFORM PROTOS PREPEND ${PROTO_ROOT}/ OUTPUT_VARIABLE PROTO_PATHS)
add_custom_command(OUTPUT ${GENERATED}/contract.bin DEPENDS ${PROTO_PATHS}
                   COMMAND protobuf::protoc -I${PROTO_ROOT} --include_source_info -o${GENERATED}/contract.bin ${PROTOS})
add_custom_target(generated DEPENDS ${CONTRACT_SOURCES})

add_library(contract STATIC ${CONTRACT_SOURCES})
add_dependencies(contract generated)
target_include_directories(contract SYSTEM PUBLIC ${GENERATED})
target_link_libraries(contract PUBLIC protobuf::libprotobuf)
