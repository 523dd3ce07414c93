# libFuzzer on what laisee parses itself. It has only the sources that it needs, so that it builds quickly.
file(GLOB FUZZED CONFIGURE_DEPENDS src/core/*.cpp)
list(FILTER FUZZED EXCLUDE REGEX "/(files|zones)\\.cpp$")
foreach(source
    api/boost_sources api/call api/http api/http_parser api/json_writer api/request_reader api/routes
    api/session_cookie api/shape api/validate access/signatures access/tokens codes/code_file codes/format
    grants/cells grants/grant_file store/table wallet/rewards)
  list(APPEND FUZZED src/${source}.cpp)
endforeach()

add_executable(laisee_fuzz EXCLUDE_FROM_ALL tests/fuzz/targets.cpp ${FUZZED} $<TARGET_OBJECTS:contract>)
embed_files(laisee_fuzz)
set(FUZZING -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(laisee_fuzz PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1 -g1 -ffunction-sections ${FUZZING}>)
target_link_options(laisee_fuzz PRIVATE ${FUZZING} -Wl,--gc-sections)
target_link_libraries(laisee_fuzz PRIVATE libraries)
target_precompile_headers(laisee_fuzz PRIVATE ${COMMON_HEADERS})

# clang-tidy would check each of the product's files once more. It gets the targets' own file from here instead.
set_target_properties(laisee_fuzz PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL tests/fuzz/targets.cpp)
target_link_libraries(fuzz_targets PRIVATE libraries)
