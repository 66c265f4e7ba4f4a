# The fuzz targets. The tests replay inputs through them; `./dev fuzz` links them with libFuzzer.
option(PROFQ_FUZZ "Build the libFuzzer binary, which takes clang" OFF)

set(fuzz_sources targets.c profiles.c invariants.c companions.c binaries.c requests.c)
list(TRANSFORM fuzz_sources PREPEND tests/fuzz/)
add_library(fuzz_targets OBJECT ${fuzz_sources})
target_link_libraries(fuzz_targets PUBLIC profq_core)
target_link_options(fuzz_targets INTERFACE LINKER:--wrap=file_open_regular)

add_executable(fuzz_replay tests/fuzz/replay.c)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets profq_core)

if(PROFQ_FUZZ)
  # Lowers the sizes from which work is split up.
  target_compile_definitions(profq_core PUBLIC FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  add_executable(fuzzer tests/fuzz/libfuzzer.c)
  target_link_libraries(fuzzer PRIVATE fuzz_targets profq_core -fsanitize=fuzzer)
endif()
