#include "libert/trace/other_clients.h"

#include <dlfcn.h>

#include "base/array.h"
#include "libert/trace/cupti_library.h"
#include "libert/trace/redirect.h"

static void (*leave_cupti)(void);
static int (*subscribe_v2)(void **subscriber, api_callback *callback, void *user, void *options);

static int on_subscribe(void **subscriber, api_callback *callback, void *user)
{
    leave_cupti();
    return cupti.subscribe(subscriber, callback, user);
}

static int on_subscribe_v2(void **subscriber, api_callback *callback, void *user, void *options)
{
    leave_cupti();
    return subscribe_v2(subscriber, callback, user, options);
}

static int on_register_buffers(buffer_request *request, buffer_return *give_back)
{
    leave_cupti();
    return cupti.register_buffers(request, give_back);
}

static int on_enable_records(uint32_t kind)
{
    leave_cupti();
    return cupti.enable_records(kind);
}

bool other_clients_check(struct error *error)
{
    return !executable_imports("cuptiActivityRegisterCallbacks") ||
           executable_imports("cuptiSubscribe") || executable_imports("cuptiSubscribe_v2") ||
           error_set(error, ERROR_FAILED, "the program takes CUPTI's records itself");
}

void other_clients_watch(void (*leave)(void))
{
    struct replaced_function redirections[] = {
        {"cuptiSubscribe", .replacement = (void *)on_subscribe},
        {"cuptiSubscribe_v2", .replacement = (void *)on_subscribe_v2},
        {"cuptiActivityEnable", .replacement = (void *)on_enable_records},
        {"cuptiActivityRegisterCallbacks", .replacement = (void *)on_register_buffers}};
    leave_cupti = leave;
    *(void **)&subscribe_v2 = dlsym(cupti.handle, "cuptiSubscribe_v2");
    redirect_functions(cupti.handle, NULL, redirections, COUNT_OF(redirections));
}
