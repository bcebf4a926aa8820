/* Prints the nanoseconds that a tiny kernel takes on real Kokkos, in the fastest of many batches.
 */
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>

#include <Kokkos_Core.hpp>

constexpr int BATCHES = 100, LAUNCHES = 5000;

int main(int count, char **words)
{
    Kokkos::ScopeGuard kokkos(count, words);
    using policy = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
    const std::string labels[] = {"solver::update_residual", "solver::apply_stencil"};
    volatile int sink = 0;
    double best_ns = 1e9;
    for (int batch = 0; batch < BATCHES; batch++) {
        auto start = std::chrono::steady_clock::now();
        for (int launch = 0; launch < LAUNCHES; launch++)
            Kokkos::parallel_for(labels[launch % 2], policy(0, 1), [&](int i) { sink = i; });
        std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
        best_ns = std::min(best_ns, taken.count() / LAUNCHES);
    }
    std::printf("%.1f\n", best_ns);
}
