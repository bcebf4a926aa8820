#include "analysis/kernels/kernel_kind.h"

#include "analysis/kernels/operation.h"
#include "base/hash.h"
#include "base/text.h"

struct kind_rule {
    const char *patterns;
    enum kernel_kind kind;
};

/* clang-format off */
/* Of whole identifiers. A compiler's prefix says more than the operators that it lists after it. */
static const struct kind_rule BY_IDENTIFIER[] = {
    {"nccl* rccl* msccl* nvshmem* rocshmem* *cross_device_reduce*", KERNEL_COMMUNICATION},
    {"triton_poi_* triton_for_* cupy_copy_*_where", KERNEL_ELEMENTWISE},
    {"triton_red_* triton_per_* input_reduce_* loop_reduce_* *splitKreduce*", KERNEL_REDUCTION},
    {"*_transpose_fusion* loop_copy_fusion* *_concatenate_fusion* cupy_copy_* __amd_rocclr_copy* "
     "__amd_rocclr_fill* memcpy[0-9]* memset[0-9]* *CatArrayBatchedCopy* *[nN][hc][wh][cw]To*N[hc]* "
     "transpose_readWrite*",
     KERNEL_COPY},
    {"*_gather_fusion* *_scatter_fusion* *_slice_fusion*", KERNEL_OTHER},
    {"loop_*fusion* cupy_*__*", KERNEL_ELEMENTWISE},
    {"*winograd* *depthwise*", KERNEL_OTHER},
    {"*ary_transform_f", KERNEL_ELEMENTWISE},
    {"Cijk_A* nvjet_* gemm_fusion* *[a-z0-9]cudnn_*[0-9]x[0-9]*", KERNEL_GEMM},
    {"compute_dot_do_o* convert_dq_to_16bits", KERNEL_ATTENTION},
    {"GammaBetaBackward* RowwiseMoments* cuComputeGrad* cuComputePartGrad*", KERNEL_REDUCTION},
};

/* Of any one word. The first rule that matches decides. */
static const struct kind_rule BY_WORD[] = {
    {"allreduce allgather alltoall reducescatter sendrecv", KERNEL_COMMUNICATION},
    {"attention attn fmha sdpa flashattention", KERNEL_ATTENTION},
    {"sort* scan *fft* sparse sp[mg]* csr* coo* bsr* histogram partition unique key tr[sm][mv] "
     "init setup prepare precompute* offsets indices workspace ptrs gemvi reverse", KERNEL_OTHER},
    {"*gemm *gemm[0-9]* gemm* *gemv gemv* matmul mm bmm addmm", KERNEL_GEMM},
    {"reduce reduction softmax layernorm rmsnorm batchnorm logsumexp argmax argmin nrm2 asum",
     KERNEL_REDUCTION},
};

/* These say what a kernel does only if it has no other words than they and FILLERS. */
static const struct kind_rule BY_ALL_WORDS[] = {
    {"copy memcpy memset fill transpose cast convert concatenate broadcast", KERNEL_COPY},
    {"sum dot mean norm", KERNEL_REDUCTION},
    {"add sub subtract mul multiply div divide scale scal axpy [sdcz]axpy axpby triad relu gelu "
     "silu tanh sigmoid exp log sqrt dropout vecadd bias act", KERNEL_ELEMENTWISE},
};
static const char FILLERS[] = "vector array matrix direct uninitialized fused and val ref backward "
                              "view cupy stream *float* bf16 fp[0-9]* f[0-9]* half double [0-9]*";
/* clang-format on */

const char *kernel_kind_name(enum kernel_kind kind)
{
    static const char *const NAMES[KERNEL_KIND_COUNT] = {
        "", "gemm", "attention", "elementwise", "reduction", "copy", "communication", "other"};
    return NAMES[kind];
}

static enum kernel_kind first_match(const char *words, const struct kind_rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (any_word_matches(words, rules[i].patterns))
            return rules[i].kind;
    return KERNEL_NONE;
}

static enum kernel_kind by_all_words(const char *words)
{
    words = words_not_matching(words, FILLERS);
    for (size_t i = 0; *words && i < COUNT_OF(BY_ALL_WORDS); i++)
        if (!*words_not_matching(words, BY_ALL_WORDS[i].patterns))
            return BY_ALL_WORDS[i].kind;
    return KERNEL_NONE;
}

static bool has_both(const char *words, const char *first, const char *second)
{
    return any_word_matches(words, first) && any_word_matches(words, second);
}

static enum kernel_kind by_word_pairs(const char *words)
{
    if (has_both(words, "flash", "fwd bwd fprop bprop"))
        return KERNEL_ATTENTION;
    if (strstr(words, "all reduce ") == words || strstr(words, " all reduce") ||
        strstr(words, "reduce scatter") || has_both(words, "all", "gather"))
        return KERNEL_COMMUNICATION;
    if (has_both(words, "batch bn", "elemt transform inf") || has_both(words, "apply", "bias"))
        return KERNEL_ELEMENTWISE;
    if (has_both(words, "layer rms batch group", "norm") || has_both(words, "soft", "max") ||
        has_both(words, "bn", "fw bw"))
        return KERNEL_REDUCTION;
    if (has_both(words, "xmma tensorop wmma simt", "*fprop *dgrad *wgrad") ||
        has_both(words, "dgrad* wgrad*", "engine alg[0-9]*") ||
        (has_both(words, "matrix mat", "mul mult multiply multiplication") &&
         !any_word_matches(words, "sparse csr coo ell scalar element* hadamard")))
        return KERNEL_GEMM;
    return KERNEL_NONE;
}

static enum kernel_kind by_launcher(const struct parsed_name *parsed,
                                    const struct kernel_operation *operation)
{
    if (!operation->launcher)
        return KERNEL_NONE;
    const char *word = operation->launcher->kind_word;
    if (text_equal(word, "elementwise")) {
        if (any_word_matches(operation->words, "norm lpnorm"))
            return text_equal(operation->launcher->before, "foreach") ? KERNEL_REDUCTION
                                                                      : KERNEL_ELEMENTWISE;
        return by_all_words(operation->words) == KERNEL_COPY ? KERNEL_COPY : KERNEL_ELEMENTWISE;
    }
    for (size_t i = 0; i < parsed->count; i++)
        if (parsed->items[i].depth == 1 && text_equal(parsed->items[i].text, "ParallelReduce"))
            return KERNEL_REDUCTION;
    return *word ? KERNEL_REDUCTION : KERNEL_NONE;
}

static enum kernel_kind classify(const char *name)
{
    struct parsed_name parsed;
    parse_kernel_name(name, &parsed);
    if (has_namespace_among(&parsed, "cusparse* rocsparse*"))
        return KERNEL_OTHER;
    struct kernel_operation operation = kernel_operation_of(&parsed);
    const char *words = identifier_words(operation.identifier);
    enum kernel_kind kind = by_launcher(&parsed, &operation);
    kind = kind ? kind : first_match(operation.identifier, BY_IDENTIFIER, COUNT_OF(BY_IDENTIFIER));
    kind = kind ? kind : by_word_pairs(words);
    kind = kind ? kind : first_match(words, BY_WORD, COUNT_OF(BY_WORD));
    kind = kind ? kind : by_all_words(operation.words);
    return kind ? kind : KERNEL_OTHER;
}

/* A profile has the same few names under thousands of ranges. */
enum kernel_kind kernel_kind_of_name(const char *name)
{
    static _Thread_local struct {
        const char *name;
        enum kernel_kind kind;
    } recent[512];
    name = text_intern(name);
    size_t slot = hash_bytes((const char *)&name, sizeof name) % COUNT_OF(recent);
    if (recent[slot].name != name) {
        recent[slot].name = name;
        recent[slot].kind = classify(name);
    }
    return recent[slot].kind;
}

bool region_is_gpu_work(const struct region *region)
{
    return device_is_gpu(region->device) && !region->descendants &&
           (region_is_kernel(region) || text_equal(region->kind, REGION_COPY));
}

enum kernel_kind kernel_kind_of(const struct region *region)
{
    if (!region_is_gpu_work(region))
        return KERNEL_NONE;
    enum kernel_kind kind =
        region_is_kernel(region) ? kernel_kind_of_name(region->name) : KERNEL_COPY;
    /* A name such as "multiply" may mean either. */
    return kind == KERNEL_ELEMENTWISE && region->flops_tensor > 0 ? KERNEL_GEMM : kind;
}
