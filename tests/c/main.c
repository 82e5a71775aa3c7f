#include <stdio.h>
#include <stdlib.h>

#include "check.h"

static long checks = 0;

void check_true(int holds, const char* condition, const char* file, int line) {
    ++checks;
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\nThe last error was %d: %s\n", file, line, condition, (int)kith_error_status(),
            kith_error_message());
    exit(EXIT_FAILURE);
}

void check_status(kith_status status, kith_status expected, const char* words, const char* file, int line) {
    check_true(status == expected, status == KITH_OK ? "the call should fail" : "the status", file, line);
    if (status == KITH_OK) return;
    check_true(kith_error_status() == status && *kith_error_message(), "the failure is remembered", file, line);
    check_true(strstr(kith_error_message(), words) != NULL, words, file, line);
}

void check_text(const char* text, const char* expected, const char* file, int line) {
    check_true(text && strcmp(text, expected) == 0, text ? text : "(null)", file, line);
}

int main(void) {
    test_worlds();
    test_queries();
    test_commands_and_observers();
    test_changes();
    test_misuse();
    test_memory();
    test_api_0_2();
    printf("kith %s: %ld checks passed\n", kith_version(), checks);
    return EXIT_SUCCESS;
}
