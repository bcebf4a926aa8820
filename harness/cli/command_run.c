#include "cli/command.h"
#include "cli/messages.h"

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    return report_usage("no device can be measured by this build");
}

const struct command run_command = {"run", "[FLAG...]", "measure this machine", run};
