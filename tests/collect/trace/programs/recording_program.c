/* A program that takes CUPTI's records itself, and asks for them before CUDA starts. */
#include <cuda.h>
#include <stdio.h>

#include "tests/collect/trace/programs/double.h"

int main(void)
{
    client_record();
    printf("init %d\n", cuInit(0));
    double_work(&(struct scripted_work){"kernel", "k", 1, 0, 1000, 2000, {1, 1}});
    printf("client_has_records %d\n", client_has_records());
}
