# Turns the flame graph page's sources into a C file. Included, it adds the rule; the rule runs this
# same file as a script.
set(page_folder ${CMAKE_CURRENT_LIST_DIR}/../src/output/flame/page)
# They become one module, in this order.
set(page_scripts data later stacks mine callers format dom selection frames view zoom describe
                 search matches painter graph columns source calls table lanes strip command heading
                 model controls page keys main)
list(TRANSFORM page_scripts REPLACE ".+" "${page_folder}/\\0.js")

if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(page_source ${PROJECT_BINARY_DIR}/flame_assets.c)
  add_custom_command(
    OUTPUT ${page_source}
    COMMAND ${CMAKE_COMMAND} -Dpage_source=${page_source} -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${page_scripts} ${page_folder}/page.html ${page_folder}/page.css
            ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Embedding the flame graph page"
    VERBATIM)
  target_sources(profq_core PRIVATE ${page_source})
  return()
endif()

# An array, since C does not promise string literals of this length.
function(append_asset name hex)
  string(REGEX REPLACE "................................" "\\0\n" hex "${hex}")
  string(REGEX REPLACE "[0-9a-f][0-9a-f]" "0x\\0," bytes "${hex}")
  string(APPEND code "static const unsigned char ${name}[] = {\n${bytes}};\n"
         "const struct text flame_asset_${name} = {(const char *)${name}, sizeof ${name}};\n")
  set(code "${code}" PARENT_SCOPE)
endfunction()

# Writes each character beyond ASCII as four hexadecimal digits between `before` and `after`. A single
# one would make Chromium widen megabytes of the page, which delays the picture by 30 ms.
function(escape_beyond_ascii variable before after)
  # UTF-8's first bytes up to U+FFFF, and its further bytes, as ranges: 45 is a hyphen.
  string(ASCII 194 45 239 leading)
  string(ASCII 128 45 191 continuing)
  set(text "${${variable}}")
  while(text MATCHES "[${leading}][${continuing}]+")
    set(character "${CMAKE_MATCH_0}")
    string(HEX "${character}" hex)
    string(REGEX MATCHALL ".." bytes "${hex}")
    list(LENGTH bytes length)
    list(POP_FRONT bytes first)
    math(EXPR number "0x${first} & (127 >> ${length})")
    foreach(byte IN LISTS bytes)
      math(EXPR number "${number} << 6 | (0x${byte} & 63)")
    endforeach()
    math(EXPR padded "0x10000 + ${number}" OUTPUT_FORMAT HEXADECIMAL)
    string(SUBSTRING ${padded} 3 4 digits)
    string(REPLACE "${character}" "${before}${digits}${after}" text "${text}")
  endwhile()
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

set(script "")
foreach(path IN LISTS page_scripts)
  file(READ ${path} text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
  string(APPEND script "${text}")
endforeach()
file(READ ${page_folder}/page.html template)
file(READ ${page_folder}/page.css style)
escape_beyond_ascii(script "\\u" "")
escape_beyond_ascii(template "&#x" ";")
escape_beyond_ascii(style "\\" " ")
string(HEX "${script}" script_hex)
string(HEX "${template}" template_hex)
string(HEX "${style}" style_hex)
string(SHA256 script_hash "${script}")

set(code "#include \"output/flame/assets.h\"\n")
append_asset(template ${template_hex})
append_asset(style ${style_hex})
append_asset(script ${script_hex})
append_asset(script_hash ${script_hash})
file(WRITE ${page_source} "${code}")
