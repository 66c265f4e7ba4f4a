include(GNUInstallDirs)
set(PROFQ_ZSH_COMPLETIONS ${CMAKE_INSTALL_DATADIR}/zsh/site-functions
    CACHE STRING "Where zsh looks for completions")

install(TARGETS profq)
install(FILES LICENSE packaging/NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES docs/agents.md DESTINATION ${CMAKE_INSTALL_DATADIR}/profq/skills/profq RENAME SKILL.md)
install(FILES examples/spark_merge.py DESTINATION ${CMAKE_INSTALL_DATADIR}/profq)

# The man page and the completions are written by a program that holds the option tables.
if(PROFQ_SANITIZE)
  return()
elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No man page or completions: they need CMAKE_CROSSCOMPILING_EMULATOR")
  return()
endif()

file(GLOB manual_sources CONFIGURE_DEPENDS packaging/manual/*.c)
add_executable(write-manual ${manual_sources})
target_compile_options(write-manual PRIVATE ${strict_warnings})
target_link_libraries(write-manual PRIVATE profq_core)

set(manual_folder ${PROJECT_BINARY_DIR}/manual)
set(manual_files "")

function(add_manual_file kind name destination)
  set(template ${PROJECT_SOURCE_DIR}/packaging/manual/${kind}.in)
  set(output ${manual_folder}/${name})
  add_custom_command(OUTPUT ${output} DEPENDS write-manual ${template} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${manual_folder}
                     COMMAND write-manual ${kind} ${template} ${output})
  install(FILES ${output} DESTINATION ${destination})
  set(manual_files ${manual_files} ${output} PARENT_SCOPE)
endfunction()

add_manual_file(man profq.1 ${CMAKE_INSTALL_MANDIR}/man1)
add_manual_file(bash profq ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
add_manual_file(zsh _profq ${PROFQ_ZSH_COMPLETIONS})
add_manual_file(fish profq.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
add_custom_target(manual_files ALL DEPENDS ${manual_files})
