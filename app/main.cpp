#include "app/command_line.h"

#include <iostream>

int main(int argc, char** argv)
{
    std::ios::sync_with_stdio(false);
    return graft::runCommandLine({argv + 1, argv + argc}, {std::cout, std::cerr});
}
