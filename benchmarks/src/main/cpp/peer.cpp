// The micro-benchmarks on Boost.Fiber. Arguments: the work, the threads, the warm-up rounds, the measured rounds.
#include <boost/fiber/all.hpp>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace fibers = boost::fibers;

constexpr long operations = 1'000'000;

// Small stacks, as in Boost's own benchmarks: the default of 128 KB would make this a test of mmap.
template <typename Body>
fibers::fiber start(fibers::launch launch, Body body) {
    return {launch, std::allocator_arg, fibers::fixedsize_stack{16 * 1024}, body};
}

template <typename Body>
void together(int tasks, Body body) {
    std::vector<fibers::fiber> all;
    all.reserve(tasks);
    for (int i = 0; i < tasks; i++) all.push_back(start(fibers::launch::post, [=] { body(i); }));
    for (auto& fiber : all) fiber.join();
}

void yield() {
    together(100, [](int) {
        for (int i = 0; i < operations / 100; i++) boost::this_fiber::yield();
    });
}

void wake() {
    fibers::buffered_channel<int> turns[]{fibers::buffered_channel<int>{2}, fibers::buffered_channel<int>{2}};
    turns[0].push(0);
    together(2, [&](int self) {
        for (int i = 0; i < operations / 2; i++) turns[1 - self].push(turns[self].value_pop());
    });
}

long sum(long first, long leaves) {
    if (leaves == 1) return first;
    std::array<long, 10> sums;
    std::array<fibers::fiber, 10> children;
    for (int i = 0; i < 10; i++) {
        children[i] = start(fibers::launch::dispatch, [&, i] { sums[i] = sum(first + i * leaves / 10, leaves / 10); });
    }
    for (auto& child : children) child.join();
    return std::accumulate(sums.begin(), sums.end(), 0L);
}

void skynet() {
    if (sum(0, operations) != operations * (operations - 1) / 2) throw std::logic_error{"The sum is wrong"};
}

void steal_work_on(int threads) {
    for (int i = 1; i < threads; i++) {
        std::thread{[=] {
            fibers::use_scheduling_algorithm<fibers::algo::work_stealing>(threads);
            boost::this_fiber::sleep_for(std::chrono::hours{1});
        }}.detach();
    }
    fibers::use_scheduling_algorithm<fibers::algo::work_stealing>(threads);
}

int main(int, char** arguments) {
    auto work = std::map<std::string, void (*)()>{{"yield", yield}, {"wake", wake}, {"skynet", skynet}}.at(arguments[1]);
    if (int threads = std::stoi(arguments[2]); threads > 1) steal_work_on(threads);
    auto millis_per_round = [=](int rounds) {
        auto begin = std::chrono::steady_clock::now();
        for (int i = 0; i < rounds; i++) work();
        return std::chrono::duration<double, std::milli>{std::chrono::steady_clock::now() - begin}.count() / rounds;
    };
    millis_per_round(std::stoi(arguments[3]));
    double millis = millis_per_round(std::stoi(arguments[4]));
    std::printf("MILLIS=%f\nNANOS=%f\n", millis, millis * 1e6 / operations);
    std::fflush(stdout);
    // The other threads still steal from this one's scheduler, so it must not be destroyed.
    std::_Exit(0);
}
