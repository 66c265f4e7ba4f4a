set(profq_libraries "")

# Adds a library to profq_libraries, or stops and names the Debian package that has it. Any
# further arguments are files to prefer.
function(require_library name header package)
  find_library(${name}_LIBRARY NAMES ${ARGN} ${name})
  find_path(${name}_INCLUDE ${header})
  if(NOT ${name}_LIBRARY OR NOT ${name}_INCLUDE)
    message(FATAL_ERROR "lib${name} is missing: install ${package}, or run ./dev build")
  endif()
  include_directories(SYSTEM ${${name}_INCLUDE})
  set(profq_libraries ${profq_libraries} ${${name}_LIBRARY} PARENT_SCOPE)
endfunction()

if(PROFQ_ELFUTILS)
  require_library(dw elfutils/libdw.h "libdw-dev (or set -DPROFQ_ELFUTILS=OFF)")
  require_library(elf libelf.h libelf-dev)
endif()
require_library(isal isa-l/igzip_lib.h libisal-dev)
require_library(zstd zstd.h libzstd-dev)
require_library(lzma lzma.h liblzma-dev)
require_library(pcre2-8 pcre2.h libpcre2-dev)
require_library(expat expat.h libexpat1-dev)
if(APPLE) # where tinfo is part of ncurses
  require_library(ncursesw curses.h libncurses-dev)
else()
  # Only `view` needs these two, and loading them makes every start a tenth longer.
  require_library(ncursesw curses.h libncurses-dev libncursesw.a)
  require_library(tinfo term.h libncurses-dev libtinfo.a)
endif()

# Debian keeps the headers in include/libiberty/, and Fedora in include/ itself.
find_library(iberty_LIBRARY iberty)
find_path(demangle_INCLUDE demangle.h PATH_SUFFIXES libiberty)
if(NOT iberty_LIBRARY OR NOT demangle_INCLUDE)
  message(FATAL_ERROR "libiberty is missing: install libiberty-dev (Fedora: binutils-devel), or "
                      "run ./dev build")
endif()
list(APPEND profq_libraries ${iberty_LIBRARY})
set_source_files_properties(src/names/demangle.c PROPERTIES
                            COMPILE_OPTIONS "-idirafter;${demangle_INCLUDE}")

find_package(Threads REQUIRED)
list(APPEND profq_libraries Threads::Threads ${CMAKE_DL_LIBS} m)
