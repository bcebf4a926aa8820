/* Short names and kinds of the kernels of each library, as CUPTI and profilers spell them. */
#include "analysis/kernels/kernel_kind.h"
#include "analysis/kernels/kernel_label.h"
#include "analysis/kernels/short_names.h"
#include "base/display.h"
#include "base/distinct_names.h"
#include "base/text.h"
#include "tests/support/unit.h"

/* clang-format off */
static const struct {
    const char *label;
    enum kernel_kind kind;
    const char *name;
} KERNELS[] = {
    {"add bf16", KERNEL_ELEMENTWISE,
     "void at::native::vectorized_elementwise_kernel<8, at::native::CUDAFunctor_add<c10::BFloat1"
     "6>, std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<c10::BFloat16>, std::array<c"
     "har*, 3ul>)"},
    {"copy bf16 strided", KERNEL_COPY,
     "void at::native::elementwise_kernel<128, 4, at::native::gpu_kernel_impl_nocast<at::native:"
     ":direct_copy_kernel_cuda(at::TensorIteratorBase&)::{lambda()#3}::operator()() const::{lamb"
     "da()#12}::operator()() const::{lambda(c10::BFloat16)#1}>(at::TensorIteratorBase&, int cons"
     "t&)::{lambda(int)#1}>(int)"},
    {"clamp fp16", KERNEL_ELEMENTWISE,
     "void native::vectorized_elementwise_kernel<8, native::<unnamed>::launch_clamp_scalar(at::T"
     "ensorIteratorBase &, c10::Scalar)::[lambda() (instance 1)]::operator ()() const::[lambda(c"
     "10::Half) (instance 1)], std::array<char *, 2>>(int, T2, T3)"},
    {"fill", KERNEL_COPY,
     "_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_11FillFunctorIfEESt5arrayIPcLm1EEEEvi"
     "T0_T1_"},
    {"reduce mean fp32", KERNEL_REDUCTION,
     "void at::native::reduce_kernel<512, 1, at::native::ReduceOp<float, at::native::MeanOps<flo"
     "at, float, float, float>, unsigned int, float, 4, 4> >(int)"},
    {"layer_norm backward input bf16", KERNEL_REDUCTION,
     "void at::native::(anonymous namespace)::layer_norm_grad_input_kernel_vectorized<c10::BFloa"
     "t16, float, false>(c10::BFloat16 const*, int)"},
    {"foreach sqrt bf16", KERNEL_ELEMENTWISE,
     "void at::native::(anonymous namespace)::multi_tensor_apply_kernel<at::native::(anonymous n"
     "amespace)::TensorListMetadata<2>, at::native::(anonymous namespace)::UnaryOpFunctor<c10::B"
     "Float16, 2, 1, 1>, at::native::Sqrt<float> >(int)"},
    {"foreach add fp32", KERNEL_ELEMENTWISE,
     "void at::native::(anonymous namespace)::multi_tensor_apply_kernel<at::native::(anonymous n"
     "amespace)::TensorListMetadata<2>, at::native::(anonymous namespace)::BinaryOpListAlphaFunc"
     "tor<float, 2, 2, 0>, std::plus<float>, float>(int)"},
    {"bn backward 1c11_new fp32", KERNEL_REDUCTION,
     "void cudnn::bn_bw_1C11_kernel_new<float, float, float2, 128, true, 1>(float, float)"},
    {"dgrad_engine fp32", KERNEL_GEMM,
     "void cudnn::detail::dgrad_engine<float, 512, 6, 5, 3, 3, 3, false>(int, float const*)"},
    {"init_lock_arrays_cuda_kernel", KERNEL_OTHER,
     "desul::(anonymous namespace)::init_lock_arrays_cuda_kernel()"},
    {"solver::relax<3>", KERNEL_OTHER, "void solver::<unnamed>::relax<3>(double *, int)"},
    {"MatrixMulCUDA<32>", KERNEL_GEMM, "void MatrixMulCUDA<32>(float*, float*, float*, int, int)"},
    {"matrix_multiply", KERNEL_GEMM, "matrix_multiply(double const*, double const*, double*)"},
    {"sparse_mat_mul", KERNEL_OTHER, "sparse_mat_mul(int const*, double*)"},
    {"relax", KERNEL_OTHER, "(anonymous namespace)::relax(double*, int)"},
    {"gelu backward fp32", KERNEL_ELEMENTWISE,
     "void at::native::vectorized_elementwise_kernel<4, at::native::GeluBackwardCUDAKernelImpl(a"
     "t::TensorIteratorBase&, at::native::GeluType)::{lambda()#2}::operator()() const::{lambda(f"
     "loat, float)#1}, std::array<char*, 3ul> >(int)"},
    {"softmax fp32", KERNEL_REDUCTION,
     "void at::native::(anonymous namespace)::cunn_SoftMaxForward<4, float, float, float, at::na"
     "tive::(anonymous namespace)::SoftMaxForwardEpilogue>(float*, float const*, int)"},
    {"flash attention backward dq_dk_dv_loop_seqk_parallel bf16", KERNEL_ATTENTION,
     "void pytorch_flash::flash_bwd_dq_dk_dv_loop_seqk_parallel_kernel<Flash_bwd_kernel_traits<6"
     "4, 128, 128, 8, cutlass::bfloat16_t>, false>(pytorch_flash::Flash_bwd_params)"},
    {"flash attention fp16", KERNEL_ATTENTION,
     "void flash::flash_fwd_kernel<Flash_fwd_kernel_traits<128, 128, 64, 4, false, false, cutlas"
     "s::half_t>, true>(flash::Flash_fwd_params)"},
    {"attention", KERNEL_ATTENTION,
     "fmha_cutlassF_f32_aligned_64x64_rf_sm80(PyTorchMemEffAttention::AttentionKernel<float, cut"
     "lass::arch::Sm80, true, 64, 64, 64, true, true>::Params)"},
    {"flash attention backward", KERNEL_ATTENTION,
     "cudnn_generated_fort_native_sdpa_sm90_flash_bprop_wgmma_f16_knob_26_64x64x64_1x4x1_cga1x1x"
     "1_kernel0_0"},
    {"gemm bf16 256x128 TNT bias", KERNEL_GEMM,
     "nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_bias_TNT"},
    {"gemm tf32 256x128 nt", KERNEL_GEMM,
     "sm90_xmma_gemm_f32f32_tf32f32_f32_nt_n_tilesize256x128x32_warpgroupsize2x1x1_execute_segme"
     "nt_k_off_kernel__5x_cublas"},
    {"conv backward weights fp16 128x64", KERNEL_GEMM,
     "sm80_xmma_wgrad_implicit_gemm_f16f16_f16f32_f32_nhwckrsc_nhwc_tilesize128x64x32_stage5_exe"
     "cute_kernel__5x_cudnn"},
    {"gemm fp32 256x128 tt", KERNEL_GEMM,
     "void cutlass::Kernel2<cutlass_80_simt_sgemm_256x128_8x4_tt_align1>(cutlass_80_simt_sgemm_2"
     "56x128_8x4_tt_align1::Params)"},
    {"gemm_universal fp16", KERNEL_GEMM,
     "void cutlass::device_kernel<cutlass::gemm::kernel::GemmUniversal<cute::tuple<int, int, int"
     ">, cutlass::half_t> >(int)"},
    {"gemvx fp32", KERNEL_GEMM,
     "std::enable_if<!(false), void>::type internal::gemvx::kernel<int, int, float, float, float"
     ", false>(cublasGemvParams<float>)"},
    {"gemm bf16 128x256 TN", KERNEL_GEMM,
     "Cijk_Alik_Bljk_BBS_BH_MT128x256x32_MI32x32x8x1_SN_1LDSB1_APM1_ISA90a_WG64_4_1.kd"},
    {"regular_fft fp32", KERNEL_OTHER,
     "void regular_fft<256u, EPT<16u>, 4u, 4u, (padding_t)1, (twiddle_t)0, unsigned int, float>("
     "kernel_arguments_t<unsigned int>)"},
    {"csrmv fp64", KERNEL_OTHER,
     "void cusparse::csrmv_v3_kernel<std::integral_constant<bool, false>, int, int, double, doub"
     "le>(cusparse::KernelCoeffs<double>)"},
    {"reduce add fp64", KERNEL_REDUCTION,
     "void cub::CUB_300001_SM_900::detail::reduce::DeviceReduceKernel<cub::CUB_300001_SM_900::de"
     "tail::reduce::policy_hub<double, unsigned int, cuda::std::__4::plus<void> >::Policy1000, d"
     "ouble*, unsigned int, cuda::std::__4::plus<void>, double>(double*)"},
    {"radix_sort_onesweep", KERNEL_OTHER,
     "void cub::CUB_300001_SM_900::detail::radix_sort::DeviceRadixSortOnesweepKernel<cub::CUB_30"
     "0001_SM_900::detail::radix::policy_hub<int, int, long>::Policy1000, false, int>(int*)"},
    {"uninitialized_fill fp32", KERNEL_COPY,
     "void cub::CUB_300001_SM_900::detail::for_each::static_kernel<cub::CUB_300001_SM_900::detai"
     "l::for_each::policy_hub_t::policy_500_t, unsigned long, thrust::cuda_cub::__uninitialized_"
     "fill::functor<thrust::device_ptr<float>, float> >(unsigned long)"},
    {"move_particles", KERNEL_OTHER,
     "void thrust::cuda_cub::core::_kernel_agent<thrust::cuda_cub::__parallel_for::ParallelForAg"
     "ent<thrust::cuda_cub::for_each_f<int*, MoveParticles>, long>, long>(long)"},
    {"nccl AllReduce Sum bf16 RING LL", KERNEL_COMMUNICATION,
     "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)"},
    {"rccl_main_kernel", KERNEL_COMMUNICATION,
     "rccl_main_kernel(ncclDevComm*, unsigned long, ncclWork*)"},
    {"fused addmm_relu_3", KERNEL_ELEMENTWISE, "triton_poi_fused_addmm_relu_3"},
    {"fused native_layer_norm_0", KERNEL_REDUCTION, "triton_per_fused_native_layer_norm_0"},
    {"fused mm_7", KERNEL_GEMM, "triton_tem_fused_mm_7"},
    {"matmul_kernel", KERNEL_GEMM, "matmul_kernel"},
    {"loop_add_fusion_2", KERNEL_ELEMENTWISE, "loop_add_fusion_2"},
    {"input_reduce_fusion", KERNEL_REDUCTION, "input_reduce_fusion"},
    {"gemm_fusion_dot_12", KERNEL_GEMM, "gemm_fusion_dot_12"},
    {"fusion_7", KERNEL_OTHER, "fusion_7"},
    {"add float32", KERNEL_ELEMENTWISE, "cupy_add__float32_float32_float32"},
    {"Stencil", KERNEL_OTHER,
     "void Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<app::Stenci"
     "l<double>, Kokkos::RangePolicy<Kokkos::Cuda>, Kokkos::Cuda> >(int)"},
    {"main", KERNEL_REDUCTION,
     "void Kokkos::Impl::cuda_parallel_launch_constant_memory<Kokkos::Impl::ParallelReduce<Kokko"
     "s::Impl::CombinedFunctorReducer<main::{lambda(int, double&)#2}, void>, Kokkos::RangePolicy"
     "<>, Kokkos::Cuda> >()"},
    {"advect", KERNEL_OTHER,
     "void RAJA::policy::cuda::impl::forall_cuda_kernel<RAJA::policy::cuda::cuda_exec_explicit<R"
     "AJA::iteration_mapping::Direct, 256ul, true>, 1ul, RAJA::Iterators::numeric_iterator<long,"
     " long, long*>, hydro::advect(int)::{lambda(long)#1}, long>(long)"},
    {"smooth", KERNEL_OTHER, "_ZN8__main__6smoothB2v1B12cw51cXTLSUwvE5ArrayIfLi1E1C7mutableE"},
    {"depthwise conv fp16 1x4", KERNEL_OTHER,
     "sm90_xmma_depthwise_convolution_fprop_tiling_f16f16_f32f32_tilesize1x4x4_execute_kernel"},
    {"smooth", KERNEL_OTHER, "smooth[v1,cw51cXTLSUwv1sDUaKthrqNgqqmjgOR3W3](Array<float, 1, C>)"},
    {"jacobi:25", KERNEL_OTHER, "__omp_offloading_fd02_4a1b__Z6jacobiPdi_l25"},
    {"jacobi_48_gpu", KERNEL_OTHER, "jacobi_48_gpu"},
    {"horner<double, 128>", KERNEL_OTHER, "void horner<double, 128>(double*, int)"},
    {"add_forces", KERNEL_OTHER, "add_forces(Particle*, int)"},
    {"flash_hydro_step", KERNEL_OTHER, "flash_hydro_step(double*)"},
    {"my_fused_forward_kernel_for_long_sequences fp16", KERNEL_OTHER,
     "void my_fused_forward_kernel_for_long_sequences<c10::Half, 64>(at::PackedTensorAccessor<c1"
     "0::Half, 2>)"},
    {"solve (phase 2)", KERNEL_OTHER, "solve (phase 2)"},
};
/* clang-format on */

TEST(labels_and_kinds)
{
    for (size_t i = 0; i < COUNT_OF(KERNELS); i++) {
        assert_string_equal(kernel_label(KERNELS[i].name), KERNELS[i].label);
        assert_string_equal(kernel_kind_name(kernel_kind_of_name(KERNELS[i].name)),
                            kernel_kind_name(KERNELS[i].kind));
    }
}

TEST(a_name_that_is_cut_anywhere_still_gets_a_label)
{
    for (size_t i = 0; i < COUNT_OF(KERNELS); i++)
        for (size_t length = 1; length < strlen(KERNELS[i].name); length += 1 + length / 16) {
            const char *cut = text_intern_span(KERNELS[i].name, length);
            assert_false(text_empty(kernel_label(cut)));
            assert_int_not_equal(kernel_kind_of_name(cut), KERNEL_NONE);
        }
}

TEST(namesakes_get_the_words_in_which_they_differ)
{
    static const char *const NAMES[][2] = {
        {"scale(float*)", "scale <float>"},
        {"scale(double*)", "scale <double>"},
        {"nvjet_tst_256x128_64x4_1x2_h_TNT", "gemm bf16 256x128 TNT <1x2,h>"},
        {"nvjet_tst_256x128_64x4_1x2_v_TNT", "gemm bf16 256x128 TNT <1x2,v>"},
        {"nvjet_tst_256x128_64x4_2x1_v_TNT", "gemm bf16 256x128 TNT <2x1>"},
        {"step(int const*)", "step #1"},
        {"step(int*)", "step #2"},
    };
    struct profile profile = {0};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        assert_int_equal(profile_child(&profile, NO_REGION, NAMES[i][0], REGION_KERNEL, "gpu0"), i);
    int on_cpu = profile_child(&profile, NO_REGION, "scale(int*)", REGION_KERNEL, CPU_DEVICE);
    assert_true(set_short_names(&profile));
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        assert_string_equal(region_title(&profile.regions.items[i]), NAMES[i][1]);
    assert_string_equal(region_title(&profile.regions.items[on_cpu]), "scale(int*)");
    profile_free(&profile);
}

TEST(names_differ_at_any_width)
{
    for (size_t width = MIN_DISPLAY_WIDTH; width < 70; width++) {
        struct shown_name names[8];
        for (size_t i = 0; i < COUNT_OF(names); i++)
            names[i].whole = text_format("größer than the first %zu and then the second %zu and "
                                         "also the third %zu and a long ending",
                                         i / 4, i / 2 % 2, i % 2);
        assert_true(display_names(names, COUNT_OF(names), width));
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            assert_true(display_width(names[i].shown) <= width);
            for (size_t j = 0; j < i; j++)
                assert_string_not_equal(names[i].shown, names[j].shown);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_and_kinds),
        cmocka_unit_test(a_name_that_is_cut_anywhere_still_gets_a_label),
        cmocka_unit_test(namesakes_get_the_words_in_which_they_differ),
        cmocka_unit_test(names_differ_at_any_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
