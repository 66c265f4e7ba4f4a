# What `./dev dist` adds to a build whose libraries are all static.
set(dist_folder ${PROJECT_SOURCE_DIR}/packaging/dist)
set(static_folder ${PROFQ_DIST_LIBRARIES}/lib)

target_sources(profq_core PRIVATE ${dist_folder}/newer_glibc.c)
# elfutils needs both.
target_link_libraries(profq_core PUBLIC ${static_folder}/libz.a ${static_folder}/libbz2.a)

set_source_files_properties(src/symbols/disasm/disassembler.c
                            PROPERTIES COMPILE_DEFINITIONS PROFQ_HOLDS_CAPSTONE)
target_link_libraries(profq PRIVATE ${static_folder}/capstone.o)
target_link_options(profq PRIVATE LINKER:--export-dynamic-symbol=cs_*,-z,noexecstack)

# The means to link the program again with a changed library, which the LGPL asks for.
set(relink_object ${PROJECT_BINARY_DIR}/profq.o)
add_custom_command(TARGET profq POST_BUILD VERBATIM COMMAND_EXPAND_LISTS
                   COMMAND ${CMAKE_LINKER} -r -o ${relink_object}
                           $<TARGET_OBJECTS:profq> $<TARGET_OBJECTS:profq_core>)
set(relink_place DESTINATION . COMPONENT relink EXCLUDE_FROM_ALL)
install(FILES ${relink_object} ${relink_place})
install(DIRECTORY ${static_folder}/ ${relink_place})
install(PROGRAMS ${dist_folder}/relink.sh ${relink_place})

install(DIRECTORY ${PROFQ_DIST_LIBRARIES}/licences DESTINATION ${CMAKE_INSTALL_DOCDIR})
