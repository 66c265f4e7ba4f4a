# Builds for an Arm Mac with the zig that PROFQ_ZIG names, which has macOS's headers and the list of
# its C library's symbols. CMAKE_FIND_ROOT_PATH is a folder from packaging/macos_mock.sh.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER ${PROFQ_ZIG} cc -target aarch64-macos)
# zig would add its sanitizer to unoptimized code, and spend seconds on building a runtime library.
set(CMAKE_C_FLAGS_INIT "-O0 -g0 -fno-sanitize=undefined -rtlib=none -Werror")
set(CMAKE_INSTALL_NAME_TOOL false) # CMake insists on one, and nothing is installed
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PROFQ_ZIG)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
