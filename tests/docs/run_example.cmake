# Runs PROGRAM, and compares what it prints with expected.txt if there is one.
execute_process(COMMAND ${PROGRAM} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
if(EXISTS ${CMAKE_CURRENT_BINARY_DIR}/expected.txt)
    file(READ ${CMAKE_CURRENT_BINARY_DIR}/expected.txt expected)
    if(NOT printed STREQUAL expected)
        message(FATAL_ERROR "The manual says:\n${expected}\nbut the program printed:\n${printed}")
    endif()
endif()
