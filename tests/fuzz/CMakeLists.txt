add_executable(krein_fuzz readers.cpp)
target_link_libraries(krein_fuzz PRIVATE krein krein_internal)
target_link_options(krein_fuzz PRIVATE -fsanitize=fuzzer)
