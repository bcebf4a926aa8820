#include "analysis/kernels/operation.h"

#include <ctype.h>

#include "base/array.h"
#include "base/text.h"

/* clang-format off */
static const char LIBRARIES[] =
    "at native c10 at_cuda_detail pytorch_flash flash cub CUB_* thrust THRUST_* cuda_cub cuda std "
    "cutlass cutlass__* cutlass_cudnn* cask_* xmma xmma_* "
    "cute cudnn* cublas* cusparse* cusolver* curand* cufft* rocprim ROCPRIM_* hipcub ck "
    "ck_tile rocblas* rocsparse* Eigen tensorflow stream_executor xla vllm transformer_engine";

/* Some tools leave the namespaces out. */
static const char KNOWN_WITHOUT_NAMESPACE[] = "*elementwise_kernel* multi_tensor_apply_kernel";

/* Their kernels run functors that the user has named. */
static const char FRAMEWORKS[] = "Kokkos RAJA camp amrex alpaka sycl hipsycl";

static const char KEYWORDS[] =
    "void const unsigned enable_if signed lambda instance type operator T T[0-9] T[0-9][0-9] Impl impl "
    "detail details internal policy _GLOBAL__N* __[0-9] __cxx11 core system";

/* Words that say how a kernel is launched or built, and not what it does. */
static const char EMPTY_WORDS[] =
    "? kernel kernel[0-9] kernels kern cuda gpu hip device impl internal template templated launch "
    "launcher entry static global generic vectorized vec unrolled elementwise nocast functor "
    "function func fn op ops wrapper wrapped helper agent unary binary ternary aunary bunary "
    "pointwise scalar scalars list tensor tensors opmath opaque specialized forward fwd fw with "
    "on self other v[0-9] core base cu closure body tag nv dl hdl trampoline for each if alpha";

/* An identifier with one of these is a type of arguments or settings, as is all inside it. */
static const char SETTINGS_WORDS[] =
    "policy policy[0-9]* hub traits config params metadata calculator array tuple ptr pointer "
    "allocator layout shape info constant bounds space arch sm[0-9]* segment exec";

/* These may hold the operation, but are not it. */
static const char CARRIER_WORDS[] = "iterator iter parallel par forall default use combined then";

static const struct launcher_kernel LAUNCHERS[] = {
    {"elementwise_kernel", "", "strided", "elementwise"},
    {"unrolled_elementwise_kernel*", "", "unrolled", "elementwise"},
    {"distribution_elementwise*", "random", "", "elementwise"},
    {"index_elementwise_kernel _scatter_gather_elementwise_kernel", "", "", ""},
    {"*elementwise_kernel*", "", "", "elementwise"},
    {"multi_tensor_apply_kernel", "foreach", "", "elementwise"},
    {"reduce_kernel DeviceReduceKernel", "reduce", "", "reduce"},
    {"DeviceReduceSingleTileKernel", "reduce", "last tile", "reduce"},
    {"transform_kernel*", "transform", "", "elementwise"},
    {"cuda_parallel_launch_* hip_parallel_launch_* forall*_kernel CudaKernelLauncher* "
     "HipKernelLauncher* launch_global* launch_new_reduce_global*", "", "", ""},
};

static const char *const NUMBER_TYPES[][2] = {
    {"BFloat16 __nv_bfloat16 __nv_bfloat162 bfloat16_t bfloat16 *hip_bfloat16", "bf16"},
    {"Half __half __half2 half half_t _Float16", "fp16"},
    {"Float8_e* __nv_fp8_e* float_e4m3_t float_e5m2_t", "fp8"},
    {"tfloat32_t", "tf32"}, {"float", "fp32"}, {"double", "fp64"},
    {"complex Complex float2 double2 cuComplex cuDoubleComplex", "complex"},
    {"bool", "bool"}, {"char", "int8"}, {"short", "int16"}, {"int", "int32"}, {"long __int64", "int64"},
};
/* clang-format on */

const char *number_type_name(const char *identifier)
{
    for (size_t i = 0; i < COUNT_OF(NUMBER_TYPES); i++)
        if (any_word_matches(identifier, NUMBER_TYPES[i][0]))
            return NUMBER_TYPES[i][1];
    return NULL;
}

bool is_boilerplate(const char *identifier)
{
    return any_word_matches(identifier, KEYWORDS) || any_word_matches(identifier, LIBRARIES) ||
           any_word_matches(identifier, FRAMEWORKS);
}

static const char *telling_words(const char *identifier)
{
    const char *words = identifier_words(identifier);
    const char *kept = words_not_matching(words, EMPTY_WORDS);
    return text_starts_with(words, "binary search") ? join_texts("binary", " ", kept) : kept;
}

static bool is_telling(const char *identifier)
{
    return !isdigit((unsigned char)*identifier) && !is_boilerplate(identifier) &&
           !number_type_name(identifier) && !words_contain("true false", identifier) &&
           !any_word_matches(identifier_words(identifier), CARRIER_WORDS) &&
           *telling_words(identifier);
}

/* The identifier at that place, or else the namespace that it stands in, as in fill::functor. */
static const char *telling_at(const struct parsed_name *parsed, size_t at)
{
    const struct identifier *own = &parsed->items[at];
    if (is_telling(own->text))
        return own->text;
    bool has_scope = at && own[-1].is_scope && !number_type_name(own->text) &&
                     !any_word_matches(identifier_words(own->text), CARRIER_WORDS);
    return has_scope && is_telling(own[-1].text) ? own[-1].text : NULL;
}

/* One that only repeats the launcher's words, as ReduceOp does, is passed over. */
static const char *first_telling_argument(const struct parsed_name *parsed, const char *repeated)
{
    for (size_t at = parsed->function_at + 1; at < parsed->count; at++) {
        const struct identifier *own = &parsed->items[at];
        if (own->is_parameter)
            continue;
        if (any_word_matches(identifier_words(own->text), SETTINGS_WORDS) &&
            !is_boilerplate(own->text)) {
            while (at + 1 < parsed->count &&
                   (parsed->items[at + 1].depth > own->depth || parsed->items[at].is_scope))
                at++;
        } else if (!own->is_scope && telling_at(parsed, at) &&
                   !text_equal(telling_words(telling_at(parsed, at)), repeated)) {
            return telling_at(parsed, at);
        }
    }
    return NULL;
}

bool has_namespace_among(const struct parsed_name *parsed, const char *patterns)
{
    for (size_t at = parsed->function_at; at > 0 && parsed->items[at - 1].is_scope; at--)
        if (any_word_matches(parsed->items[at - 1].text, patterns))
            return true;
    return false;
}

static const struct launcher_kernel *launcher_named(const char *identifier)
{
    for (size_t i = 0; i < COUNT_OF(LAUNCHERS); i++)
        if (any_word_matches(identifier, LAUNCHERS[i].patterns))
            return &LAUNCHERS[i];
    return NULL;
}

struct kernel_operation kernel_operation_of(const struct parsed_name *parsed)
{
    bool is_framework = has_namespace_among(parsed, FRAMEWORKS);
    struct kernel_operation operation = {
        parsed->function,
        .is_library =
            !is_framework && (has_namespace_among(parsed, LIBRARIES) ||
                              any_word_matches(parsed->function, KNOWN_WITHOUT_NAMESPACE))};
    if (operation.is_library || is_framework)
        operation.launcher = launcher_named(parsed->function);
    if (operation.launcher || (parsed->count && !*telling_words(parsed->function))) {
        const char *found =
            first_telling_argument(parsed, operation.launcher ? operation.launcher->before : "");
        const char *scope = operation.launcher ? NULL : telling_at(parsed, parsed->function_at);
        operation.identifier = text_or(scope, text_or(found, parsed->function));
    }
    operation.words = telling_words(operation.identifier);
    return operation;
}
