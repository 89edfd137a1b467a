# Fails unless the symbols that LIBRARY exports, as NM lists them, are those of the list EXPECTED.
if(LIBRARY MATCHES "\\.so[.0-9]*$")
    set(table -D)
endif()
execute_process(COMMAND "${NM}" -g --defined-only ${table} "${LIBRARY}"
    OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)

# A symbol's line is its address, a letter and its name. On Apple's systems the name has a leading underscore.
string(REGEX MATCHALL "[0-9a-f]+ [A-Za-z] [^\n]+" exported "${listing}")
list(TRANSFORM exported REPLACE "^[0-9a-f]+ . _?" "")
list(SORT exported)
list(SORT EXPECTED)
if(NOT exported OR NOT exported STREQUAL EXPECTED)
    message(FATAL_ERROR "${LIBRARY} exports\n${exported}\nbut the header declares\n${EXPECTED}")
endif()
