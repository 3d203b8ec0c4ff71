// Lines of policy, for a person to paste.
#pragma once

#include <string>

#include "model/labels.h"

namespace perfstream {

// "[[KIND]]", and the lines that name the test, and the metric and machine where they are given.
std::string PolicyEntry(std::string_view kind, std::string_view test, std::string_view metric,
                        const Labels& machine);

// As a policy writes it, to four digits: 5 or "16.7 ms".
std::string PolicyQuantity(double value, std::string_view unit);

}  // namespace perfstream
