# Builds with Debian's gcc for CMAKE_SYSTEM_PROCESSOR, against the old glibc in CMAKE_SYSROOT and
# the folder PROFQ_DIST_LIBRARIES, which packaging/dist/libraries.sh makes.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu-gcc)
set(CMAKE_CROSSCOMPILING_EMULATOR
    qemu-${CMAKE_SYSTEM_PROCESSOR} -L ${CMAKE_SYSROOT} -E LD_LIBRARY_PATH=${CMAKE_SYSROOT}/lib64)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_SYSTEM_PROCESSOR PROFQ_DIST_LIBRARIES)

# Whatever the sysroot, gcc would look at the machine's own C library first.
set(CMAKE_C_FLAGS_INIT "-nostdinc -iwithprefix include")
set(CMAKE_EXE_LINKER_FLAGS_INIT "\"-B${CMAKE_SYSROOT}/usr/lib64\"")
# In this order, so that the kernel's headers are as new as in any other build.
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES
    ${PROFQ_DIST_LIBRARIES}/include ${CMAKE_SYSROOT}/usr/include)

set(CMAKE_FIND_ROOT_PATH ${PROFQ_DIST_LIBRARIES})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
