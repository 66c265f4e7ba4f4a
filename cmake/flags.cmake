set(CMAKE_C_FLAGS_RELEASE "-O2 -ftree-vectorize")

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 PROFQ_VERSION="${PROJECT_VERSION}"
                        $<$<BOOL:${PROFQ_PORTABLE}>:PROFQ_PORTABLE>)
# Without contraction, sums come out the same on every processor.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno -fstack-protector-strong
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(APPLE)
  add_compile_definitions(NCURSES_WIDECHAR=1) # which _GNU_SOURCE implies only with glibc
else()
  add_link_options(LINKER:--as-needed)
endif()

set(strict_warnings
    -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wcast-qual -Wformat=2 -Wvla -Wundef
    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
    -Wimplicit-fallthrough -Wenum-conversion -Wenum-compare)
if(CMAKE_C_COMPILER_ID MATCHES Clang) # whose newer versions object to sums with constants in enums
  list(APPEND strict_warnings -Wno-enum-float-conversion -Wno-enum-enum-conversion)
endif()

if(PROFQ_DEVELOPER)
  add_compile_options(-g -Werror)
endif()

if(PROFQ_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${PROFQ_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PROFQ_SANITIZE})
  if(PROFQ_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    # Most of a test's time is the program's start, which these shorten by a third.
    add_link_options(-no-pie -static-libasan -static-libubsan)
  endif()
endif()
