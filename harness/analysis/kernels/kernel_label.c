#include "analysis/kernels/kernel_label.h"

#include "analysis/kernels/encoded_names.h"
#include "analysis/kernels/operation.h"
#include "base/array.h"
#include "base/text.h"

enum { READABLE_LENGTH = 32 };

/* clang-format off */
/* Identifiers whose words do not say which operator they are a part of. */
static const char *const ALIASES[][2] = {
    {"GammaBetaBackward*", "layer_norm backward weights"},
    {"RowwiseMomentsCUDAKernel", "norm moments"},
    {"compute_dot_do_o*", "attention backward dot_do_o"},
    {"convert_dq_to_16bits", "attention backward convert_dq"},
    {"splitKreduce_kernel", "gemm split-K reduce"},
    {"CatArrayBatchedCopy*", "cat"},
    {"direct_copy_kernel*", "copy"},
    {"multiplies", "mul"}, {"divides", "div"}, {"plus", "add"}, {"minus", "sub"},
};
/* clang-format on */

static const char BACKWARD_WORDS[] = "backward bwd bw bprop grad";

/* Words are joined as in the operator's name, and its direction stands apart. */
static const char *spelt(const char *words)
{
    const char *label = "";
    const char *separator = "";
    bool is_backward = false;
    for (const char *word = words_next(&words); word; word = words_next(&words)) {
        if (words_contain(BACKWARD_WORDS, word) && *label) {
            label = is_backward ? label : text_format("%s backward", label);
            is_backward = true;
            separator = " ";
        } else if (text_equal(word, "flash") && !*label) {
            label = "flash attention";
            separator = " ";
        } else if (!words_contain("attn attention", word) || !strstr(label, "attention")) {
            label = join_texts(label, separator, word);
            separator = text_equal(word, "soft") ? "" : "_";
        }
    }
    return label;
}

static const char *operation_name(const struct kernel_operation *operation)
{
    for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
        if (any_word_matches(operation->identifier, ALIASES[i][0]))
            return ALIASES[i][1];
    if (!operation->is_library)
        return operation->identifier;
    return text_or(spelt(words_not_matching(operation->words, "cunn")), operation->identifier);
}

/* Integers are mostly indexes, and a wider type beside a narrow one is that of sums and scalars. */
static const char *type_of_numbers(const struct parsed_name *parsed)
{
    const char *best = "";
    int best_score = 0;
    for (size_t at = parsed->function_at + 1; at < parsed->count; at++) {
        const struct identifier *own = &parsed->items[at];
        const char *type = own->depth ? number_type_name(own->text) : NULL;
        if (!type || text_starts_with(type, "int") || text_equal(type, "bool"))
            continue;
        bool is_operand = !own->is_parameter || text_equal(own[-1].text, "lambda");
        /* A float2 may as well be a position, or a pair of sums. */
        bool is_pair = words_contain("float2 double2", own->text);
        int score = is_operand ? 2 : is_pair ? 0 : 1;
        if (!is_pair && !words_contain("fp32 fp64", type))
            score = 3;
        if (score > best_score) {
            best = type;
            best_score = score;
        }
    }
    return best;
}

static const char *without(const char *name, const char *part)
{
    for (const char *at; (at = strstr(name, part));)
        name = text_format("%.*s%s", (int)(at - name), name, at + strlen(part));
    return name;
}

static const char *without_signature(const char *name)
{
    name = without(without(name, "(anonymous namespace)::"), "<unnamed>::");
    const char *start = text_starts_with(name, "void ") ? name + strlen("void ") : name;
    const char *end = strchrnul(start, '(');
    bool is_signature = !*end || (end > start && end[-1] != ' ' && end[strlen(end) - 1] == ')');
    size_t open = 0;
    for (const char *at = start; at < end; at++)
        open += (size_t)(*at == '<') - (size_t)(*at == '>');
    return is_signature && !open ? text_intern_span(start, (size_t)(end - start)) : name;
}

/* Such as a Kokkos label: "solve (phase 2)". */
static bool is_prose(const char *name)
{
    const char *bracket = strpbrk(name, "<(");
    return !bracket || (bracket > name && bracket[-1] == ' ' && !strstr(name, "(anonymous") &&
                        !strstr(name, "<unnamed>"));
}

const char *kernel_label(const char *name)
{
    name = text_or(name, "");
    struct parsed_name parsed;
    parse_kernel_name(name, &parsed);
    struct kernel_operation operation = kernel_operation_of(&parsed);
    const char *decoded = decoded_kernel_name(operation.identifier);
    if (decoded)
        return decoded;
    bool is_mangled = text_starts_with(name, "_Z");
    if (!*parsed.function || (!is_mangled && is_prose(name)))
        return name;
    const char *head = without_signature(name);
    if (!is_mangled && !operation.is_library && !operation.launcher &&
        strlen(head) <= READABLE_LENGTH)
        return head;
    const char *label = operation_name(&operation);
    const struct launcher_kernel *launcher = operation.launcher;
    if (launcher && operation.identifier == parsed.function && *launcher->before)
        label = launcher->before;
    else if (launcher)
        label = join_texts(launcher->before, " ", label);
    const char *type = operation.is_library || !launcher ? type_of_numbers(&parsed) : "";
    return join_texts(join_texts(label, " ", type), " ", launcher ? launcher->after : "");
}

bool kernel_is_of_library(const char *name)
{
    struct parsed_name parsed;
    parse_kernel_name(name, &parsed);
    struct kernel_operation operation = kernel_operation_of(&parsed);
    for (size_t i = 0; i < parsed.count; i++)
        if (any_word_matches(parsed.items[i].text,
                             "cublas?* cudnn?* cusparse?* cusolver?* rocblas?*"))
            return true;
    return operation.is_library ||
           (decoded_kernel_name(operation.identifier) && !text_starts_with(name, "__omp"));
}
