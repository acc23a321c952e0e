// Calls every function of the header, which CALLS lists, with nothing but nulls and zeros. Each must refuse.
#include <lucerna.h>

#include <cstdio>

template <class... Argument> int accepts(const char *name, LucStatus (*function)(Argument...)) {
    LucStatus status = function(Argument{}...);
    if (status != LUC_STATUS_OK && status != LUC_STATUS_INTERNAL && *luc_error_message()) return 0;
    std::fprintf(stderr, "%s gave status %d for nulls\n", name, status);
    return 1;
}

#define CALL(name) +accepts(#name, name)

int main() { return (CALLS) != 0; }
