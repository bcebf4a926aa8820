/* CUDA's driver in a process whose current device is 1. */
int cuCtxGetDevice(int *device)
{
    *device = 1;
    return 0;
}
